// What the compiler's own debug records say of each access, where the inputs hold such a log.
#pragma once

#include "analysis/access/access.h"
#include "model/log/pipeline.h"
#include "model/view.h"

typedef struct {
  Str channel;
  Str message;  // its first line
  Str position; // in the log: "debug.log:12"
} Testimony;

typedef VEC(Testimony) Testimonies;

typedef struct Evidence Evidence;

// Where the log has no dumps, its ops are looked for in `kernels`.
const Evidence *evidence_read(Arena *arena, const PassLog *log, U32Vec kernels, Warnings *warnings);
// The records on an access of one of the model's kernels, without repeats. `evidence` may be NULL.
Testimonies evidence_on(const Evidence *evidence, KernelView *view, const Access *access);
