// A question about one layout that the user wrote out, and its answer.
#pragma once

#include "analysis/layouts/types.h"

typedef struct {
  Str name; // its alias, such as "#blocked"; may be empty
  Str text; // in canonical spelling
  const LayoutAttr *attr;
  Layout layout;
} NamedLayout;

typedef struct {
  const NamedLayout *shared, *to; // either may be NULL
  unsigned element_bits;          // as in Transfer
  BankModel banks;
  Release release; // 0 unless it was asked for
  bool has_target, is_store;
  Figure element; // who holds it?
  Figure thread;  // what does it hold? Its warp times the lanes, plus its lane
  uint64_t block; // of that thread
} Question;

typedef struct {
  BankSimulation plain;
  BankSimulation matrix; // its `kind` is MOVE_PLAIN where no matrix instruction applies
  LayoutAdvice advice;
} BankAnswer;

// Longer lists are cut short, beside their full count.
enum { ANSWER_MAX_ITEMS = 1 << 16 };

typedef struct {
  VEC(uint64_t) listed;
  uint64_t total;
} AnswerList;

typedef struct {
  const Question *question;
  const NamedLayout *subject;
  BankAnswer *banks;      // NULL unless asked
  Conversion *conversion; // likewise
  AnswerList owners;      // places, in rising order
  AnswerList held;        // elements, by register
} Answer;

// Only a distributed `subject` has banks, a conversion or threads. The element and the thread
// exist.
Answer answer_question(Arena *arena, const Question *question, const NamedLayout *subject);
