#include "python/module.h"

#include "base/buf.h"

static bool are_alike(const Binding *a, const Binding *b) {
  if (a->kind == BINDS_IMPORT)
    return b->kind == BINDS_IMPORT && str_eq(a->module, b->module) && str_eq(a->member, b->member);
  return str_eq(str_trim(str_between(a->first->text.ptr, str_end(a->last->text))),
                str_trim(str_between(b->first->text.ptr, str_end(b->last->text))));
}

// An indented binding does not displace one at the top of the file, and nor does the import under
// an `except` or an `else` displace the one that was tried first.
static bool displaces(const Binding *later, const Binding *earlier) {
  uint32_t indent = later->first->indent;
  bool is_fallback = indent && later->kind == BINDS_IMPORT && earlier->kind == BINDS_IMPORT;
  return indent <= earlier->first->indent && !is_fallback;
}

static void bind(Arena *arena, PythonModule *module, Binding binding) {
  if (!py_is_identifier(binding.name))
    return;
  uint32_t *index = map_at(arena, &module->by_name, binding.name);
  if (*index != NO_INDEX) {
    Binding *earlier = &module->bindings.items[*index];
    binding.has_rival = earlier->has_rival |= !are_alike(earlier, &binding);
    index = displaces(&binding, earlier) ? index : &earlier->namesake;
  }
  binding.namesake = *index;
  *index = module->bindings.count;
  VEC_PUSH(arena, &module->bindings, binding);
}

// import ::= (`from` `.`* dotted?)? `import` `(`? dotted (`as` name)? (`,` ...)* `)`?
static void read_import(Arena *arena, PythonModule *module, const PyLine *line) {
  const PyToken *token = line->tokens;
  Buf dots = {0};
  if (py_is(token, "from")) {
    while (py_is(++token, "."))
      buf_add_char(&dots, '.');
    buf_add(&dots, py_take_dotted(arena, &token));
  }
  Str from = buf_finish(&dots, arena);
  for (bool more = py_is(token, "import"); more; more = py_is(token, ",")) {
    token += py_is(token + 1, "(") ? 2 : 1;
    Str imported = py_take_dotted(arena, &token), name;
    if (py_is(token, "as") && token[1].kind == PY_NAME) {
      name = token[1].text;
      token += 2;
    } else {
      name = imported = str_before(imported, '.');
    }
    if (imported.len)
      bind(arena, module,
           (Binding){BINDS_IMPORT, name, line, line, .module = from.len ? from : imported,
                     .member = from.len ? imported : (Str){0}});
  }
}

static const PyToken *find_symbol(const PyToken *token, const char *symbol) {
  while (token->kind != PY_END && (token->depth || !py_is(token, symbol)))
    token++;
  return token->kind == PY_END ? NULL : token;
}

bool py_is_jit_decorator(Arena *arena, const PyLine *line) {
  const PyToken *token = line->tokens + 1;
  return py_is(line->tokens, "@") && py_take_dotted(arena, &token).len &&
         py_is_among(token[-1].text, "jit constexpr_function");
}

static bool is_constant(const PyLine *line) {
  const PyToken *token = line->tokens;
  return token->kind == PY_NAME && (py_is(token + 1, "=") || py_is(token + 1, ":")) &&
         find_symbol(token, "=") && (!line->indent || str_contains(line->text, S("constexpr")));
}

static Binding function_from(const PyLines *lines, const PyLine *def, const PyLine *decorator) {
  const PyLine *last = def;
  while (last < VEC_LAST(lines) && last[1].indent > def->indent)
    last++;
  return (Binding){BINDS_FUNCTION, def->tokens[1].text, def, last, decorator};
}

PythonModule *python_module(Arena *arena, Str path, const PythonText *text) {
  PythonModule *module = ARENA_NEW(arena, PythonModule, 1);
  *module = (PythonModule){path, text->first_line};
  PyLines lines = python_lex(arena, text->text);
  module->lines = lines;
  const PyLine *decorator = NULL;
  for (uint32_t i = 0; i < lines.count; i++) {
    const PyLine *line = &lines.items[i];
    if (decorator && py_is(line->tokens, "def")) {
      Binding function = function_from(&lines, line, decorator);
      bind(arena, module, function);
      i = (uint32_t)(function.last - lines.items);
    } else if (py_is(line->tokens, "import") || py_is(line->tokens, "from")) {
      read_import(arena, module, line);
    } else if (is_constant(line)) {
      bind(arena, module, (Binding){BINDS_CONSTANT, line->tokens->text, line, line});
    }
    decorator = py_is_jit_decorator(arena, line) ? line
                : py_is(line->tokens, "@")       ? decorator
                                                 : NULL;
  }
  return module;
}

const Binding *module_binding(const PythonModule *module, Str name) {
  uint32_t index = map_get(&module->by_name, name);
  return index == NO_INDEX ? NULL : &module->bindings.items[index];
}

const Binding *module_function_at(Arena *arena, const PythonModule *module, Str name,
                                  int64_t line) {
  const PyLine *decorator = NULL;
  VEC_EACH (const PyLine, each, &module->lines) {
    if (py_is(each->tokens, "@")) {
      decorator = py_is_jit_decorator(arena, each) ? each : decorator;
    } else if (module->first_line + each->number < line) {
      decorator = NULL;
    } else if (py_is(each->tokens, "def") && py_is_identifier(name) &&
               str_eq(each->tokens[1].text, name)) {
      Binding *function = ARENA_NEW(arena, Binding, 1);
      *function = function_from(&module->lines, each, decorator);
      return function;
    } else {
      break;
    }
  }
  return NULL;
}

bool module_encloses(Arena *arena, const PythonModule *module, const Binding *function, Str name) {
  uint32_t indent = function->first->indent;
  for (const PyLine *line = function->first; indent && line > module->lines.items;) {
    if ((--line)->indent >= indent)
      continue;
    indent = line->indent;
    if (!py_is(line->tokens, "def"))
      continue;
    Parameters parameters = function_parameters(arena, &(Binding){.first = line});
    VEC_EACH (const Parameter, parameter, &parameters)
      if (str_eq(parameter->name, name))
        return true;
  }
  return false;
}

static void make_positional(Parameters *parameters) {
  VEC_EACH (Parameter, parameter, parameters)
    parameter->is_positional = true;
}

// parameter ::= `/` | `*` | `*`? name (`:` annotation)? (`=` default)?
Parameters function_parameters(Arena *arena, const Binding *function) {
  Parameters parameters = {0};
  const PyToken *token = find_symbol(function->first->tokens, "(");
  for (token = token ? token + 1 : function->first->tokens; token->depth; token++) {
    Parameter *last = parameters.count ? VEC_LAST(&parameters) : NULL;
    bool is_own = token->depth == 1, follows_comma = is_own && py_is_among(token[-1].text, "( ,");
    bool is_starred = py_is(token - 1, "*") && py_is_among(token[-2].text, "( ,");
    if (is_own && token->kind == PY_NAME && (follows_comma || is_starred)) {
      VEC_PUSH(arena, &parameters, (Parameter){token->text, .is_starred = is_starred});
      if (is_starred)
        make_positional(&parameters);
    } else if (follows_comma && py_is(token, "/")) {
      make_positional(&parameters);
    } else if (!last || follows_comma || (is_own && py_is(token, ","))) {
      continue;
    } else if (last->has_default) {
      const char *start = last->default_text.ptr ? last->default_text.ptr : token->text.ptr;
      last->default_text = str_between(start, str_end(token->text));
    } else {
      last->has_default = is_own && py_is(token, "=");
      last->is_constexpr |= str_contains(token->text, S("constexpr"));
    }
  }
  return parameters;
}

Str function_text(const PythonText *text, const Binding *function) {
  const char *end = str_end(function->last->text);
  Str rest = str_between(end, str_end(text->text)), line;
  str_next_line(&rest, &line);
  while (function->first < function->last && str_next_line(&rest, &line)) {
    Str comment = str_trim_left(line);
    if (comment.len && comment.ptr[0] != '#')
      break;
    if (comment.len && line.len - comment.len >= function->first[1].indent)
      end = str_end(line);
  }
  return str_between(function->first->text.ptr, end);
}

static void add_names(Arena *arena, Interner *names, const PyToken *first, const PyToken *end) {
  for (const PyToken *token = first; token < end; token++)
    if (token->kind == PY_NAME && !py_is(token - 1, ".") && !py_is(token + 1, "."))
      intern(arena, names, token->text);
}

// The targets of assignments, `for`, `as` and `lambda`, and a nested function's head.
static void add_locals(Arena *arena, Interner *locals, const PyLine *line) {
  const PyToken *target = line->tokens;
  for (const PyToken *token = line->tokens; token->kind != PY_END; token++) {
    bool is_annotated =
        py_is(token, ":") && token == line->tokens + 1 && !py_is_keyword(token[-1].text);
    bool assigns = (py_is(token, "=") && !token->depth) || is_annotated;
    bool ends_targets = target && target != line->tokens && py_is_among(token->text, "in :") &&
                        py_is_among(target[-1].text, "for lambda as def");
    if (target && (assigns || ends_targets))
      add_names(arena, locals, target, token);
    if (is_annotated || ends_targets)
      target = NULL;
    else if ((assigns || py_is_among(token->text, "for lambda as def") ||
              (!token->depth && py_is_among(token->text, ": ;"))))
      target = token + 1;
  }
}

bool py_is_builtin(Str name) {
  return py_is_among(name,
                     "abs all any bool dict enumerate float getattr hasattr int isinstance len "
                     "list max min pow print range reversed round slice sorted str sum tuple "
                     "type zip ValueError RuntimeError NotImplementedError");
}

// The names in a function's head are looked up around it, as in `BLOCK: tl.constexpr = BLOCK`.
static bool is_used_in_head(const Parameters *parameters, const PyToken *token) {
  VEC_EACH (const Parameter, parameter, parameters)
    if (parameter->name.ptr == token->text.ptr)
      return false;
  return !py_is(token - 1, "def") && !(token->depth > 1 && py_is(token + 1, "="));
}

static bool is_looked_up(const PyToken *token) {
  return token->kind == PY_NAME && !py_is(token - 1, ".") && !py_is_keyword(token->text);
}

static bool is_free(const Interner *locals, const PyToken *token) {
  bool is_keyword_argument = token->depth && py_is(token + 1, "=");
  return !is_keyword_argument && map_get(&locals->ids, token->text) == NO_INDEX;
}

// The names in the fields of an f-string, as in `tl.static_assert(ok, f"over {LIMIT:d}")`.
static void add_field_names(Arena *arena, const Interner *locals, Str string, Interner *names) {
  Str prefix = str_take_while(&string, char_is_alpha);
  if (!str_contains(prefix, S("f")) && !str_contains(prefix, S("F")))
    return;
  while ((string = str_after(string, S("{"))).len) {
    if (str_eat(&string, S("{")))
      continue;
    const PyToken *token = python_tokens(arena, str_before(str_before(string, '{'), '}'));
    for (; token->kind != PY_END && (token->depth || !py_is_among(token->text, ": !")); token++)
      if (is_looked_up(token) && is_free(locals, token))
        intern(arena, names, py_take_dotted(arena, &(const PyToken *){token}));
  }
}

StrVec binding_free_names(Arena *arena, const Binding *binding) {
  Interner locals = {0}, free_names = {0};
  bool is_function = binding->kind == BINDS_FUNCTION;
  Parameters parameters = is_function ? function_parameters(arena, binding) : (Parameters){0};
  const PyToken *body = is_function ? find_symbol(binding->first->tokens, ":") : NULL;
  intern(arena, &locals, binding->name);
  VEC_EACH (const Parameter, parameter, &parameters)
    intern(arena, &locals, parameter->name);
  for (const PyLine *line = binding->first + 1; line <= binding->last; line++)
    add_locals(arena, &locals, line);
  for (const PyLine *line = binding->first; line <= binding->last; line++)
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++) {
      bool is_in_head = body && line == binding->first && token < body;
      if (token->kind == PY_STRING)
        add_field_names(arena, &locals, token->text, &free_names);
      else if (is_looked_up(token) &&
               (is_in_head ? is_used_in_head(&parameters, token) : is_free(&locals, token)))
        intern(arena, &free_names, py_take_dotted(arena, &(const PyToken *){token}));
    }
  return free_names.texts;
}

static bool is_inert_call(const PyToken *callee) {
  if (callee->kind != PY_NAME)
    return callee->kind == PY_SYMBOL && !py_is_among(callee->text, ") ] }");
  if (!py_is(callee - 1, "."))
    return py_is_among(callee->text, "constexpr float int bool min max abs");
  return py_is(callee, "constexpr") || (py_is(callee - 2, "math") && !py_is(callee - 3, "."));
}

bool constant_is_inert(const Binding *constant) {
  for (const PyToken *token = constant->first->tokens; token->kind != PY_END; token++) {
    bool is_formatted = token->kind == PY_STRING && char_is_alpha(token->text.ptr[0]);
    bool is_statement = py_is_keyword(token->text) && !py_is_among(token->text, "True False None");
    bool assigns_again = py_is(token, "=") && token != find_symbol(constant->first->tokens, "=");
    if (is_formatted || is_statement || assigns_again || py_is_among(token->text, "; :=") ||
        str_starts(token->text, S("__")) || (py_is(token, "(") && !is_inert_call(token - 1)))
      return false;
  }
  return true;
}
