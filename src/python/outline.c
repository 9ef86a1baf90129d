#include "python/outline.h"

uint32_t py_last_number(const PyLine *statement) {
  return statement->number + (uint32_t)str_count_char(statement->text, '\n');
}

static bool begins_definition(const PyLine *line) {
  const PyToken *token = line->tokens + py_is(line->tokens, "async");
  return py_is(token, "def") || py_is(token, "class");
}

// Ends at `lines`' next definition, if one is nested in it. So each line is looked at once.
static const PyLine *end_of_body(const PyLines *lines, const PyLine *def) {
  const PyLine *last = def;
  while (last < VEC_LAST(lines) && last[1].indent > def->indent)
    if (begins_definition(++last))
      return NULL;
  return last;
}

static bool is_language(const PythonModule *module, Str name) {
  const Binding *binding = module_binding(module, name);
  if (!binding || binding->kind != BINDS_IMPORT)
    return py_is_among(name, "tl gl ttgl");
  return str_starts(binding->module, S("triton")) &&
         (str_contains(binding->module, S("language")) || str_eq(binding->member, S("language")));
}

// Host code names Triton's types, but only a kernel calls its ops.
static bool calls_triton(const PythonModule *module, const PyFunction *function) {
  for (const PyLine *line = function->def; line <= function->last; line++)
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++)
      if (token->kind == PY_NAME && py_is(token + 1, ".") && token[2].kind == PY_NAME &&
          py_is(token + 3, "(") && is_language(module, token->text) &&
          !py_is_among(token[2].text, "constexpr dtype pointer_type block_type str_to_ty"))
        return true;
  return false;
}

static PyFunction *function_named(Outline *outline, const PyToken *token) {
  uint32_t index =
      token->kind == PY_NAME ? map_get(&outline->function_by_name, token->text) : NO_INDEX;
  return index == NO_INDEX ? NULL : &outline->functions.items[index];
}

// Those under a decorator of the user's, or passed to `triton.jit(...)`, and what they call.
static void find_kernel_code(Arena *arena, Outline *outline) {
  VEC(PyFunction *) found = {0};
  VEC_EACH (const PyLine, line, &outline->module->lines)
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++) {
      PyFunction *passed =
          py_is(token, "jit") && py_is(token + 1, "(") ? function_named(outline, token + 2) : NULL;
      if (passed)
        passed->is_kernel_code = true;
    }
  VEC_EACH (PyFunction, function, &outline->functions) {
    for (const PyLine *line = function->head; line < function->def; line++)
      function->is_kernel_code |= py_is_jit_decorator(arena, line);
    function->is_kernel_code = function->is_kernel_code || calls_triton(outline->module, function);
    if (function->is_kernel_code)
      VEC_PUSH(arena, &found, function);
  }
  for (uint32_t i = 0; i < found.count; i++)
    for (const PyLine *line = found.items[i]->def + 1; line <= found.items[i]->last; line++)
      for (const PyToken *token = line->tokens; token->kind != PY_END; token++) {
        PyFunction *called =
            py_is(token - 1, ".") || !py_is(token + 1, "(") ? NULL : function_named(outline, token);
        if (called && !called->is_kernel_code && called->head != called->def) {
          called->is_kernel_code = true;
          VEC_PUSH(arena, &found, called);
        }
      }
}

static void fill(uint32_t *table, uint32_t size, const PyLine *first, const PyLine *last,
                 uint32_t value) {
  for (uint32_t i = first->number, end = py_last_number(last); i <= end && i < size; i++)
    table[i] = value;
}

Outline *python_outline(Arena *arena, Str path, PythonText text, bool is_recorded) {
  Outline *outline = ARENA_NEW(arena, Outline, 1);
  uint32_t size = text.lines.count;
  *outline =
      (Outline){text, python_module(arena, path, &text), .statement_at = no_indices(arena, size),
                .function_at = no_indices(arena, size)};
  const PyLines *lines = &outline->module->lines;
  VEC_EACH (const PyLine, line, lines) {
    fill(outline->statement_at, size, line, line, (uint32_t)(line - lines->items));
    const PyLine *head = line, *last = py_is(line->tokens, "def") ? end_of_body(lines, line) : NULL;
    if (!last)
      continue;
    while (head > lines->items && py_is(head[-1].tokens, "@"))
      head--;
    fill(outline->function_at, size, head, last, outline->functions.count);
    *map_at(arena, &outline->function_by_name, line->tokens[1].text) = outline->functions.count;
    VEC_PUSH(arena, &outline->functions, (PyFunction){head, line, last, is_recorded});
  }
  // Other libraries have a `jit` too.
  if (!is_recorded && (str_contains(text.text, S("triton")) || str_contains(text.text, S("tl.")) ||
                       str_contains(path, S("/triton/"))))
    find_kernel_code(arena, outline);
  return outline;
}

static uint32_t entry_at(const Outline *outline, const uint32_t *table, uint32_t line) {
  return python_line(&outline->text, line).ptr ? table[line - outline->text.first_line] : NO_INDEX;
}

const PyLine *outline_statement(const Outline *outline, uint32_t line) {
  uint32_t index = entry_at(outline, outline->statement_at, line);
  return index == NO_INDEX ? NULL : &outline->module->lines.items[index];
}

const PyFunction *outline_function(const Outline *outline, uint32_t line) {
  uint32_t index = entry_at(outline, outline->function_at, line);
  return index == NO_INDEX ? NULL : &outline->functions.items[index];
}

Str outline_kernel_line(const Outline *outline, uint32_t line) {
  const PyFunction *function = outline_function(outline, line);
  return function && function->is_kernel_code &&
                 line - outline->text.first_line >= function->def->number
             ? python_line(&outline->text, line)
             : (Str){0};
}

StrVec def_parameter_names(Arena *arena, const PyLine *def) {
  StrVec names = {0};
  Parameters parameters = function_parameters(arena, &(Binding){.first = def});
  VEC_EACH (const Parameter, parameter, &parameters)
    VEC_PUSH(arena, &names, parameter->name);
  return names;
}

StrVec outline_parameters(Arena *arena, const Outline *outline, uint32_t line) {
  const PyFunction *function = outline_function(outline, line);
  return function && function->is_kernel_code ? def_parameter_names(arena, function->def)
                                              : (StrVec){0};
}
