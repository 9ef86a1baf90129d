// The Python call stack that a trace records with each event.
#pragma once

#include "base/vec.h"
#include "io/json.h"

typedef struct {
  Str file, function, text;
  int64_t line;
} StackFrame;

// Outermost first.
typedef VEC(StackFrame) Stack;

// `text` is the JSON list. What is no such list gives an empty stack.
Stack stack_parse(Arena *arena, Str text);
// That of a record, which may be NULL.
Stack stack_of_event(Arena *arena, const Json *event);

// Whether a frame is in Triton, PyTorch, a tracer or Python's own library.
bool stack_frame_is_library(const StackFrame *frame);
// The frames down to the innermost one that is the user's; all of them if none is.
Stack stack_of_user(Stack stack);
// "train.py:12" for that innermost frame; empty for an empty stack.
Str stack_place(Arena *arena, Stack stack);
// Of the frames' files and lines.
uint64_t stack_hash(Stack stack);

typedef struct {
  uint32_t depth;    // the frames above the autotuner; 0 if it is not on the stack
  bool is_benchmark; // it was timing a config
  bool is_inductor;  // TorchInductor's autotuner, through which it launches every kernel
} TunerCall;

TunerCall stack_tuner_call(Stack stack);
// A quick test on the JSON text. False means that stack_tuner_call would find nothing.
bool stack_may_hold_tuner(Str text);
