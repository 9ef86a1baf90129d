// An op's meaning, free of its syntax and of any release's spelling. Each op is decoded when it is
// first asked for, and kept with its module.
#pragma once

#include "ir/mlir_type.h"
#include "ir/source.h"

// As arith.cmpi numbers them.
typedef enum {
  COMPARE_EQ,
  COMPARE_NE,
  COMPARE_LT,
  COMPARE_LE,
  COMPARE_GT,
  COMPARE_GE,
  COMPARE_UNSIGNED_LT,
  COMPARE_UNSIGNED_LE,
  COMPARE_UNSIGNED_GT,
  COMPARE_UNSIGNED_GE,
} Predicate;

static inline Predicate predicate_signless(int64_t comparison) {
  return (Predicate)(comparison > COMPARE_GE ? comparison - 4 : comparison);
}

// An async copy into shared memory is a load, because that is what the user wrote.
typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

typedef enum {
  ADDRESS_SCALAR,        // one pointer
  ADDRESS_POINTERS,      // a tensor of pointers
  ADDRESS_BUFFER,        // an amdg.buffer_* op: one pointer and a tensor of offsets
  ADDRESS_BLOCK_POINTER, // from tt.make_tensor_ptr
  ADDRESS_DESCRIPTOR,    // a tensor descriptor, which TMA ops take too
} AddressForm;

// Up to ATOMIC_EXCHANGE, as tt.atomic_rmw numbers them.
typedef enum {
  ATOMIC_NONE,
  ATOMIC_AND,
  ATOMIC_OR,
  ATOMIC_XOR,
  ATOMIC_ADD,
  ATOMIC_FADD,
  ATOMIC_MAX,
  ATOMIC_MIN,
  ATOMIC_UMAX,
  ATOMIC_UMIN,
  ATOMIC_EXCHANGE,
  ATOMIC_CAS,
  ATOMIC_POLL,
  ATOMIC_LOAD, // these two are a load and a store that are ordered, and no ACCESS_ATOMIC
  ATOMIC_STORE,
} Atomic;

// An op that reads or writes global memory.
typedef struct {
  OpId op;
  AccessKind kind;
  AddressForm form;
  ValueId pointer;       // whatever `form` says; the base of a buffer op
  ValueId offsets;       // of a buffer op, else NO_INDEX
  ValueId mask;          // or NO_INDEX
  MlirType tile;         // the shape and layout of what moves, and its element type, such as "f16"
  unsigned element_bits; // in memory, so 8 for i1; 0 if unknown
  Atomic atomic;
  bool has_system_scope;
  bool is_relaxed;        // of an atomic: it orders no other access
  bool has_default_order; // it orders those before it and those after it
  Source source;
  unsigned loop_depth;
} Access;

// An op that moves data between registers and shared memory.
typedef struct {
  bool is_store;
  bool is_indexed; // each element has an index of its own, so no layout tells its address
  // Positions among the operands; NO_INDEX for the result.
  uint32_t buffer, data;
} SharedMove;

typedef struct {
  uint32_t b; // the position of its second matrix among the operands
  // In elements, also where two share a byte; 0 if its types cannot be read.
  int64_t batch, m, n, k;
  Str element;      // of its first matrix
  bool allows_tf32; // in one pass or in three
  int passes;       // 3 for tf32x3 and bf16x3, 6 for bf16x6, else 1
  Str formats[2];   // of a scaled dot's matrices, such as "e2m1"; else empty
} Dot;

// Only what suits the op's kind is set.
typedef struct TypedOp {
  // An integer constant whose elements are all equal, a Predicate, a range's start, the axis of a
  // program's id, a new axis or a reduction, or a loop's own `num_stages`.
  Figure number;
  const int64_t *order; // of a transpose, for each dimension of its result
  bool may_reorder;     // of a reshape
  const Access *access;
  const SharedMove *shared;
  const Dot *dot;
} TypedOp;

const TypedOp *typed_op(const MlirModule *module, OpId id);

// The number of the arith.constant that defines `value`. Unknown for any other, and for NO_INDEX.
Figure literal_integer(const MlirModule *module, ValueId value);
// The first operand that is a pointer, a tensor of them or a descriptor; else the first.
uint32_t typed_address_position(const MlirModule *module, OpId id);
// False for an op that is no access.
bool access_kind_of(OpKind op, AccessKind *kind);
// How many loops are around an op.
unsigned op_loop_depth(const MlirModule *module, OpId op);
// Reads "16 : i32", "dense<16>", "dense<[1, 16]>" or "array<i32: 1, 0>" as `rank` numbers of at
// least `least`. One number stands for all. NULL for anything else.
const int64_t *typed_list(Arena *arena, Str text, uint32_t rank, int64_t least);

// Their names in JSON.
const char *access_kind_name(AccessKind kind);
const char *address_form_name(AddressForm form);
// As Python's tl.atomic_NAME has it.
const char *atomic_name(Atomic atomic);

// Whether Intel's matrix units take it.
bool dot_suits_matrix_units(const Dot *dot);
