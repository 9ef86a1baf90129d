// The checks by which the AMD backend turns an access into a buffer op, and the changes that would
// pass them. Only the files of this folder include this.
#pragma once

#include "analysis/compiler/amd/pointers.h"
#include "analysis/explain/cause/explanation.h"
#include "base/keyed.h"

// For one stage. It analyses no more than the checks ask for: a kernel of small tensors needs no
// intervals.
typedef struct {
  const Subject *subject;
  const SubjectStage *stage;
  // How the pass was set up:
  bool is_enabled, takes_atomics;
  bool canonicalizes;        // pointer canonicalisation is still to come
  bool trusts_pointer_range; // false under AMDGCN_ANALYZE_SMALL_TENSOR_RANGE
  bool is_lit_test;          // the text is the pass's input, and its RUN line gives the options

  const PointerOrigin *origins; // traced without offsets
  uint8_t *function_marks;      // for each op
  const RangeProblem *problem;
  Keyed knowledge; // by Supposition
  unsigned uneven; // how many of those list inputs
} BufferChecker;

// Why the address fails. The compiler stops at the first of these.
typedef enum {
  ADDRESS_FITS,
  ADDRESS_IS_SCALAR,
  ADDRESS_IS_NO_SUM, // of one base and one tensor of offsets
  ADDRESS_HAS_WIDE_OFFSETS,
  ADDRESS_OUT_OF_RANGE,
} AddressVerdict;

// For one access.
typedef struct {
  BufferChecker *checker;
  const SubjectStage *stage;
  const MlirModule *module;
  const Rules *rules;
  bool checks_size; // from Triton 3.6; before, only the sign is checked
  const Access *access;
  PointerOrigin origin;
  bool is_rewritten; // by pointer canonicalisation
  ValueId offsets;   // NO_INDEX where there are none
  Interval range;    // of the offsets, if that was needed

  AddressVerdict address;
  bool f32_with_dot;
  bool copy_unsupported;  // an async copy, on a target whose buffer ops cannot load into LDS
  const char *atomic_why; // NULL unless an atomic has no buffer form
  Fix atomic_fix;
  CauseVec causes; // see buffer_causes
} BufferCheck;

// What is known of a module's integers and pointers under one Supposition.
typedef struct {
  const Interval *intervals;
  const OffsetParts *parts;
  const PointerOrigin *origins;
} Knowledge;

// buffer_check.c

BufferChecker *buffer_checker_new(const Subject *subject, const SubjectStage *stage);
// `access` is one of the stage's, and is not yet a buffer op. Writes the steps to the trace.
BufferCheck buffer_check(BufferChecker *checker, const Access *access);

static inline bool buffer_check_passes(const BufferCheck *check) {
  return !check->address && !check->f32_with_dot && !check->copy_unsupported && !check->atomic_why;
}

// What the compiler would know if that were assumed. From Triton 3.6, any but the zero Supposition
// gives only `intervals`. NULL once too many that list inputs have been tried.
const Knowledge *buffer_knowledge(const BufferCheck *check, Supposition supposition);
static inline const Knowledge *buffer_known(const BufferCheck *check) {
  return buffer_knowledge(check, (Supposition){0});
}
// Whether offsets in that interval stay within the 2 GiB that a buffer op can address.
bool buffer_offsets_fit(const BufferCheck *check, Interval offsets);

// bounds.c: why the offsets have no bounds, and which assumptions would give them some.

typedef struct {
  Supposition on; // only lists the inputs that a `tl.assume` could bound
  ValueId opaque; // an unbounded value that no assumption can reach, or NO_INDEX
  bool is_complete;
} Unbounded;

Unbounded bounds_lacking(const BufferCheck *check);
// The loosest bounds on the listed inputs under which the check passes, and which hold in every
// recorded launch; else the zero Supposition. `tensor` names the parameter that the offsets are
// into.
Supposition bounds_loosest(const BufferCheck *check, Supposition inputs, Str tensor);

// buffer_causes.c: a failed check in the user's words, in the order of the compiler's checks. A
// suggested `tl.assume` has been tried, by solving the ranges again.
CauseVec buffer_causes(BufferCheck *check);
