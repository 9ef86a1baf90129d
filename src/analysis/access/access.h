// The ops of one module that read or write global memory.
#pragma once

#include "ir/mlir_type.h"
#include "ir/source.h"

// An async copy into shared memory is a load, because that is what the user wrote.
typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

typedef enum {
  ADDRESS_SCALAR,        // one pointer
  ADDRESS_POINTERS,      // a tensor of pointers
  ADDRESS_BUFFER,        // an amdg.buffer_* op: one pointer and a tensor of offsets
  ADDRESS_BLOCK_POINTER, // from tt.make_tensor_ptr
  ADDRESS_DESCRIPTOR,    // a tensor descriptor, which TMA ops take too
} AddressForm;

typedef struct {
  OpId op;
  AccessKind kind;
  AddressForm form;
  ValueId pointer;       // whatever `form` says; the base of a buffer op
  ValueId offsets;       // of a buffer op, else NO_INDEX
  ValueId mask;          // or NO_INDEX
  MlirType tile;         // the shape and layout of what moves, and its element type, such as "f16"
  unsigned element_bits; // in memory, so 8 for i1; 0 if unknown
  Str atomic;            // "fadd", "max", "cas"...; empty unless the op is an atomic
  Source source;
  unsigned loop_depth;
} Access;

typedef VEC(Access) AccessVec;

// In text order.
AccessVec access_list(Arena *arena, const MlirModule *module);
// The ops that irlens has no rule for, and that take a tensor of pointers, so may be
// accesses. Only `op`, `source` and `loop_depth` are set.
AccessVec access_list_unknown(Arena *arena, const MlirModule *module);
// False for an op that is no access.
bool access_kind_of(OpKind op, AccessKind *kind);

// Their names in JSON.
const char *access_kind_name(AccessKind kind);
const char *address_form_name(AddressForm form);

// Equal for the copies of one access in any stage. Empty without a source.
Str access_site_key(Arena *arena, AccessKind kind, Source source);
