// Where a Python file's functions are, and which of them are a kernel's code.
//
// Anyone's IR can name any line of any file. Only lines of such functions are ever quoted.
#pragma once

#include "python/module.h"

// One with no function or class inside it, as Triton requires.
typedef struct {
  const PyLine *head; // its first decorator, else its `def`
  const PyLine *def, *last;
  bool is_kernel_code;
} PyFunction;

typedef struct Outline {
  PythonText text;
  const PythonModule *module;
  VEC(PyFunction) functions;
  Map function_by_name;   // to the last of that name
  uint32_t *statement_at; // for each of `text.lines`, an index into `module->lines`, or NO_INDEX
  uint32_t *function_at;  // likewise into `functions`
} Outline;

// With `is_recorded`, the text came with the IR, and so any function may be a kernel's.
Outline *python_outline(Arena *arena, Str path, PythonText text, bool is_recorded);

// These three return nothing for a line that is in none.
const PyLine *outline_statement(const Outline *outline, uint32_t line);
const PyFunction *outline_function(const Outline *outline, uint32_t line);
// With its indent.
Str outline_kernel_line(const Outline *outline, uint32_t line);

// The names of the parameters of the function at `line`.
StrVec outline_parameters(Arena *arena, const Outline *outline, uint32_t line);
// The same of a `def` statement.
StrVec def_parameter_names(Arena *arena, const PyLine *def);
// Of the statement's last line, from 0.
uint32_t py_last_number(const PyLine *statement);
