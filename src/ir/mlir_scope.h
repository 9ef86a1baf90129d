// The parser's table of visible value names. A region's names end with it, and may hide outer ones.
#pragma once

#include "ir/mlir.h"

typedef struct {
  Str name;
  IdRange values;
  uint32_t hidden; // the binding that this one hides
} MlirBinding;

typedef struct {
  Arena *arena;
  // Printers end a name in a number that seldom repeats, as in %12 and %mask_12, and near numbers
  // are used together. So a name is kept by its number, and is hashed only if that slot is taken.
  uint32_t *by_number;
  size_t number_mask;
  Map by_name;
  VEC(MlirBinding) bindings;
  U32Vec early_uses; // uses that came before their definition, as they may in a CFG
} MlirScope;

typedef struct {
  uint32_t bindings, early_uses;
} MlirScopeMark;

MlirScope mlir_scope_new(Arena *arena, size_t likely_values);
void mlir_scope_bind(MlirScope *scope, Str name, IdRange values);
// Takes "%x" or "%x#1".
ValueId mlir_scope_find(const MlirScope *scope, Str use);

MlirScopeMark mlir_scope_enter(const MlirScope *scope);
// Resolves the early uses since `mark` that the region went on to define, then drops its names.
void mlir_scope_leave(MlirScope *scope, MlirScopeMark mark, MlirModule *module);
