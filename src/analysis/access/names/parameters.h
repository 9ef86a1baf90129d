// The Python names of a function's parameters, where the IR does not record them whole.
#pragma once

#include "model/view.h"
#include "python/lexer.h"

// `names` are what the IR records, one for each argument of the function's entry block. Before
// Triton 3.5 all are empty, and those that can be told are filled in. Each that stands for a member
// of a tuple becomes Python for it, such as `strides[1]`; `strides[...]` if nothing tells which.
void parameters_name(KernelView *view, const MlirModule *module, OpId function, Str *names);

// A Python line on which a parameter is used.
typedef struct {
  const PyToken *line;
  // The token at the op's column, if the argument is its last operand; else the line's PY_END.
  const PyToken *at_column;
  bool is_product;
} Use;

typedef VEC(Use) UseVec;

// tuples.c: names the members by their `uses`.
void tuples_name_members(Arena *arena, const MlirModule *module, IdRange arguments,
                         const UseVec *uses, Str *names);
