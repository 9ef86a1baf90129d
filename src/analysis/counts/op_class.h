// The classes in which ops and instructions are counted, such as "buffer loads".
#pragma once

#include "ir/asm.h"
#include "ir/ops.h"
#include "model/stage.h"

// What an op does to global memory through per-thread addresses.
typedef enum {
  MEMORY_NONE,
  MEMORY_LOAD,
  MEMORY_STORE,
  MEMORY_ATOMIC,
  MEMORY_ASYNC_COPY, // a load straight into shared memory
  MEMORY_KIND_COUNT,
} MemoryKind;

// "load", "store", "atomic", "async_copy".
const char *memory_kind_key(MemoryKind kind);

typedef struct {
  const char *key, *label;
  MemoryKind memory;
  bool is_buffer; // one of AMD's buffer ops
  bool is_extra;  // shown, but not among the keys of `counts` in JSON
  bool has_width;
  OpRole role; // what matches it in TTGIR
  // What matches it in assembly: the mnemonic begins with one of `heads`, and has `part` between
  // dots if that is given. A dot or nothing must follow the head, unless that ends in `_` or `*`.
  const char *heads[15]; // a NULL ends them
  const char *part;
} OpClass;

typedef struct {
  const OpClass *items;
  uint32_t count;
} OpClasses;

enum { OP_CLASS_MAX = 24 };

// None for a stage that is not counted.
OpClasses op_classes(Stage stage);
// These return NULL for what is in no class.
const OpClass *op_class_of_role(OpRole role);
const OpClass *op_class_of_mnemonic(OpClasses classes, Str mnemonic);
