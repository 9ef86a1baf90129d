#include "ir/ops.h"

#include "base/alloc.h"

#include <pthread.h>

static const OpInfo ops[OP_KIND_COUNT] = {
#define OP(kind, text, ...) [OP_##kind] = {.name = S_INIT(text), __VA_ARGS__},
#include "ir/ops.def"
#undef OP
};

static const struct {
  Str old, now;
} renamed_dialects[] = {
    {S_INIT("triton_gpu"), S_INIT("ttg")},
    {S_INIT("triton_nvidia_gpu"), S_INIT("ttng")},
    {S_INIT("amdgpu"), S_INIT("amdg")},
    {S_INIT("triton_intel_gpu"), S_INIT("ttig")},
};

DialectName dialect_split(Str name) {
  size_t dot = str_find_char(name, '.');
  if (dot == STR_NONE)
    return (DialectName){.rest = name};
  DialectName split = {str_head(name, dot), str_drop(name, dot + 1)};
  for (size_t i = 0; i < COUNT_OF(renamed_dialects); i++)
    if (str_eq(split.dialect, renamed_dialects[i].old))
      split.dialect = renamed_dialects[i].now;
  return split;
}

static bool split_eq(DialectName a, DialectName b) {
  return str_eq(a.rest, b.rest) && str_eq(a.dialect, b.dialect);
}

bool dialect_name_eq(Str a, Str b) {
  return split_eq(dialect_split(a), dialect_split(b));
}

// An index of `ops` by the name after the dialect. It is written once, then only read.
enum { INDEX_SIZE = 1024 };
_Static_assert(OP_KIND_COUNT < INDEX_SIZE / 2, "the op index is too full to be quick");
static struct {
  DialectName name;
  OpKind kind;
} op_index[INDEX_SIZE];

static size_t slot_of(DialectName name) {
  size_t slot = str_hash(name.rest) % INDEX_SIZE;
  while (op_index[slot].kind && !split_eq(op_index[slot].name, name))
    slot = (slot + 1) % INDEX_SIZE;
  return slot;
}

static void build_index(void) {
  for (OpKind kind = OP_UNKNOWN + 1; kind < OP_KIND_COUNT; kind++) {
    DialectName name = dialect_split(ops[kind].name);
    size_t slot = slot_of(name);
    op_index[slot].name = name;
    op_index[slot].kind = kind;
  }
}

OpKind op_kind(Str name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, build_index);
  DialectName split = dialect_split(name);
  if (!split.dialect.len)
    split.dialect = S("builtin");
  return op_index[slot_of(split)].kind;
}

const OpInfo *op_info(OpKind kind) {
  return &ops[kind];
}
