// The checks by which Intel's backend gives an access 2D block IO. Each form of address has its
// own file; this is what they share.
#pragma once

#include "analysis/compiler/intel/strides.h"
#include "analysis/explain/cause/explanation.h"

typedef struct {
  const Subject *subject;
  const SubjectStage *stage;
  const MlirModule *module;
  const Rules *rules;
  const Strides *strides; // made when first needed
  const unsigned *flows;  // likewise; see dot_flows

  // The access at hand. Every check runs, so `causes` has all that stand in the way.
  const Access *access;
  bool is_of_compile; // the IR is a stage of a whole compile, not the input of a test of the pass
  bool column_major;
  CauseVec causes;
  CauseVec warnings; // these do not stand in the way
} BlockCheck;

#define BLOCK_LOG(check, ...) DEBUG_LOG((check)->subject->trace, CHANNEL_BLOCK_POINTER, __VA_ARGS__)
#define BLOCK_REFUSE(check, ...) causes_add((check)->stage, &(check)->causes, __VA_ARGS__)

// block_io.c: the causes that several forms share.
void block_refuse_rank(BlockCheck *check);
// A base that is not known to be a multiple of 4 bytes.
void block_refuse_base(BlockCheck *check, ValueId base);
// A tensor of pointers, for being one.
void block_refuse_pointers(BlockCheck *check);
// It adds the cause only once.
void block_refuse_transposed_a(BlockCheck *check);

// multiples.c: whether a pitch, a row length or an offset is a multiple, as this backend tells it.
bool block_proves_multiple(const BlockCheck *check, ValueId value, int64_t divisor);
// A descriptor promises 16-byte alignment, so the newest rules trust what they know nothing of.
bool block_trusts_multiple(const BlockCheck *check, ValueId value, int64_t divisor);
// Adds the cause `name`, in which `what` is the word for the value.
void block_refuse_size(BlockCheck *check, const char *name, const char *what, ValueId value,
                       int64_t divisor);

// surface.c: block pointers and tensor descriptors.
void block_check_surface(BlockCheck *check);
// tile.c: tensors of pointers.
void block_check_tile(BlockCheck *check);
// lowering.c: false, with the cause added, if the lowering to LLVM would ignore a mark. The layout
// is read if it `is_settled`, and otherwise foreseen for an access that has been marked.
bool block_check_lowering(BlockCheck *check, bool is_settled);
