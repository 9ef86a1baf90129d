// What the names of one Python file stand for, as far as a kernel can use them.
#pragma once

#include "base/map.h"
#include "python/lexer.h"
#include "python/text.h"

typedef enum {
  BINDS_FUNCTION, // under @triton.jit, @gluon.jit or @triton.constexpr_function
  BINDS_CONSTANT,
  BINDS_IMPORT,
} BindingKind;

typedef struct {
  BindingKind kind;
  Str name;
  const PyLine *first, *last; // from the `def`; for the others, their one line
  const PyLine *decorator;    // of a function; may be NULL for one from module_function_at
  // `from module import member as name`, or with no `member`, `import module as name`.
  // A relative `module` begins with dots.
  Str module, member;
  bool has_rival;    // the file binds the name in another way too
  uint32_t namesake; // the next with this name, from the one in `by_name`; NO_INDEX for the last
} Binding;

typedef struct {
  Str path;
  uint32_t first_line;
  VEC(Binding) bindings; // in text order
  Map by_name;
  PyLines lines;
} PythonModule;

PythonModule *python_module(Arena *arena, Str path, const PythonText *text);
bool py_is_jit_decorator(Arena *arena, const PyLine *line);
// NULL if the file does not bind it.
const Binding *module_binding(const PythonModule *module, Str name);
// The function `name` whose decorators or `def` begin on `line`, however it was passed to Triton:
// that may be by `triton.jit(name)`, or by a decorator of the user's. NULL for none.
const Binding *module_function_at(Arena *arena, const PythonModule *module, Str name, int64_t line);
// Whether a function around `function` has a parameter of this name.
bool module_encloses(Arena *arena, const PythonModule *module, const Binding *function, Str name);

typedef struct {
  Str name;
  bool is_constexpr, has_default;
  bool is_starred;    // `*rest`
  bool is_positional; // it stands before a `/` or a `*rest`, so no keyword can give it
  Str default_text;
} Parameter;

typedef VEC(Parameter) Parameters;

Parameters function_parameters(Arena *arena, const Binding *function);
// From its `def` to its end, with the comments that Python's `inspect` counts as part of it.
Str function_text(const PythonText *text, const Binding *function);
// The names that a function or constant takes from around it, each with its attributes: "tl.load".
// Python's built-in ones are among them, since a file may define its own `pow`.
StrVec binding_free_names(Arena *arena, const Binding *binding);
bool py_is_builtin(Str name);
// Whether a constant is made of literals, names and operators, and calls nothing but conversions
// and `math`.
bool constant_is_inert(const Binding *constant);
