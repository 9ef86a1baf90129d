// Attributes, read from their text when asked for. Names match under any spelling of their
// dialect, so "ttg.num-warps" also finds "triton_gpu.num-warps".
#pragma once

#include "base/figure.h"
#include "ir/mlir.h"

// These return the value's text, "unit" where only the name is printed, or else the empty Str.
Str mlir_dict_get(Str dictionary, Str name);
Str mlir_op_attr(const MlirModule *module, OpId op, Str name);
// Of a function's argument, in custom or generic syntax.
Str mlir_argument_attr(const MlirModule *module, ValueId argument, Str name);

// The integer in "16 : i32", "dense<16> : tensor<1xi32>" or "true".
Figure mlir_attr_int(Str value);

// The name that a function defines or a call refers to.
Str mlir_op_symbol(Arena *arena, const MlirModule *module, OpId op);

// The parts of MlirValue.declaration; each may be empty.
typedef struct {
  Str type, attributes, loc;
} MlirDeclaration;

MlirDeclaration mlir_split_declaration(Str declaration);
