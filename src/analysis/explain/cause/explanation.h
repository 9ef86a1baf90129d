// What is known of each access of a kernel. explain.h works it out.
#pragma once

#include "analysis/access/subject.h"
#include "analysis/explain/cause/cause.h"

typedef enum { WIDTH_UNKNOWN, WIDTH_FROM_TTIR, WIDTH_FROM_TTGIR, WIDTH_FROM_ISA } WidthOrigin;

// One access as the user wrote it. The copies that unrolling and pipelining make count as one,
// unless their widths or causes differ.
typedef struct {
  const Access *access;  // in the TTIR, or without that in the TTGIR
  const Access *lowered; // the narrowest that it became in the TTGIR, or NULL
  const Access *global;  // one of those that is through a tensor of pointers, or NULL
  unsigned copies;

  Figure bits;         // of one instruction; an estimate unless it is from the ISA
  WidthOrigin origin;  // of `bits`
  Figure lowered_bits; // what Triton's rules give, before LLVM merges or splits any
  int64_t full_bits;   // the most that the target moves at once
  Str note;            // why `bits` is unknown, or is not `lowered_bits`
  AxisInfo address;    // rank 0 unless the address is a tensor
  uint32_t dim;        // the fastest dimension
  CauseVec causes;     // the most limiting first; none at full width
  Figure fixed_bits;   // with every fix applied
  bool loops_on_cas;   // an atomic that retries a compare-and-swap until no other thread interferes

  Figure buffer_op; // 0 or 1 on AMD
  CauseVec buffer_causes;
  const char *block_io; // "row_major", "column_major" or NULL
  CauseVec block_io_causes;
} ExplainedAccess;

typedef struct {
  Subject subject;
  VEC(ExplainedAccess) accesses; // in the order of the IR
  uint32_t *group_of;            // for each access of the written stage, its index in those
  const ExplainedAccess *
      *of_lowered;         // for each op of the TTGIR, the one that it is a copy of, or NULL
  AccessVec unknown_ops;   // of the same stage: see access_list_unknown
  uint32_t unknown_widths; // those, and the accesses of which access_width_is_unknown
  Str flaw;                // of its TTIR or TTGIR, which is warned of too: see flaws.h
} Explanation;

// Adds a cause that lies in `value`, which may be NO_INDEX. A fix that names no value concerns that
// one. The result is good until the next is added.
Cause *causes_add(const SubjectStage *stage, CauseVec *causes, const char *name, ValueId value,
                  Fix fix, const char *why, ...) PRINTF_LIKE(6, 7);
