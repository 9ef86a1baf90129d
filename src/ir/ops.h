// What irlens knows about particular ops, under each Triton version's spelling. The parser needs
// none of it: an op that is not listed is OP_UNKNOWN, and is kept whole.
#pragma once

#include "base/str.h"

typedef enum {
  OP_UNKNOWN,
#define OP(kind, name, ...) OP_##kind,
#include "ir/ops.def"
#undef OP
  OP_KIND_COUNT,
} OpKind;

// What an op does with data, which is what counts and schedules go by.
typedef enum {
  ROLE_NONE,
  ROLE_LOAD,
  ROLE_STORE,
  ROLE_ATOMIC,
  ROLE_BUFFER_LOAD,
  ROLE_BUFFER_STORE,
  ROLE_BUFFER_ATOMIC,
  ROLE_BUFFER_LOAD_TO_LOCAL,
  ROLE_ASYNC_COPY,
  ROLE_ASYNC_STORE,
  ROLE_TMA_LOAD,
  ROLE_TMA_STORE,
  ROLE_TMA_GATHER,
  ROLE_TMA_SCATTER, // and reductions
  ROLE_DESCRIPTOR_LOAD,
  ROLE_DESCRIPTOR_STORE,
  ROLE_PREFETCH,
  ROLE_CONVERT_LAYOUT,
  ROLE_LOCAL_ALLOC,
  ROLE_LOCAL_LOAD,
  ROLE_LOCAL_STORE,
  ROLE_WAIT,
  ROLE_DOT,
  ROLE_LOOP,
  ROLE_FUNCTION,
  ROLE_COUNT,
} OpRole;

// Where custom syntax leaves the result's type, when it prints no `->` or `to`.
typedef enum {
  RESULT_LAST,    // the last type listed
  RESULT_FIRST,   // the first
  RESULT_BOOL,    // the first one's shape, with i1 elements
  RESULT_POINTEE, // what the first points to
} ResultRule;

typedef struct {
  Str name; // in the newest spelling
  OpRole role;
  ResultRule result;
} OpInfo;

OpKind op_kind(Str name);
const OpInfo *op_info(OpKind kind);

typedef struct {
  Str dialect; // in the newest spelling: "ttg" for triton_gpu, "amdg" for amdgpu
  Str rest;
} DialectName;

// Splits the name of an op, attribute or type at its first dot. Without one, `dialect` is empty.
DialectName dialect_split(Str name);
// Whether two such names differ at most in the spelling of their dialect.
bool dialect_name_eq(Str a, Str b);
