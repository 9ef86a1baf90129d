#include "reproduce/copy.h"

#include "base/buf.h"
#include "model/view_python.h"
#include "model/view_target.h"
#include "reproduce/lookup.h"

static bool is_variable(const PyToken *token) {
  return token->kind == PY_NAME && !py_is(token - 1, ".") &&
         !(token->depth && py_is(token + 1, "="));
}

static Str renamed(const Renames *renames, Str name) {
  VEC_EACH (const Rename, rename, renames)
    if (str_eq(name, rename->from))
      return rename->to;
  return name;
}

static Str constant_text(Arena *arena, const Binding *constant, Str name, const Renames *renames) {
  Buf text = {0};
  const PyLine *line = constant->first;
  buf_add(&text, name);
  const char *done = str_end(line->tokens->text);
  for (const PyToken *token = line->tokens + 1; token->kind != PY_END; token++) {
    buf_add(&text, str_between(done, token->text.ptr));
    buf_add(&text, is_variable(token) ? renamed(renames, token->text) : token->text);
    done = str_end(token->text);
  }
  buf_add_char(&text, '\n');
  return buf_finish(&text, arena);
}

static bool is_kernel(const Definitions *all, Found found) {
  return found.binding == all->kernel.binding;
}

// The record names the class that Triton made, whatever decorator led there.
static const char *decorator_name(Definitions *all, Found found) {
  const PyToken *token = found.binding->decorator ? found.binding->decorator->tokens + 1 : NULL;
  Str written = token ? py_take_dotted(all->arena, &token) : S("");
  Str kind = json_text(all->arena, json_get(found.record, "type"));
  if (kind.len ? str_contains(kind, S("Constexpr")) : str_ends(written, S("constexpr_function")))
    return "triton.constexpr_function";
  bool is_gluon = kind.len ? str_starts(kind, S("Gluon"))
                           : str_contains(written, S("gluon")) ||
                                 (is_kernel(all, found) && view_is_gluon(all->view));
  if (is_gluon)
    definitions_import(all, S("triton.experimental"), S("gluon"));
  return is_gluon ? "gluon.jit" : "triton.jit";
}

// False differs from absent in the hash.
static Str helper_options(Found found) {
  const Json *recorded = json_get(found.record, "noinline");
  if (recorded)
    return json_is_true(recorded) ? S("noinline=True") : S("noinline=False");
  for (const PyToken *token = found.binding->decorator ? found.binding->decorator->tokens : NULL;
       token && token->kind != PY_END; token++)
    if (py_is(token, "noinline") && py_is(token + 1, "=") &&
        py_is_among(token[2].text, "True False"))
      return py_is(token + 2, "True") ? S("noinline=True") : S("noinline=False");
  return (Str){0};
}

// That of its first decorator, which a capture's copy of the file may have left out.
static int64_t first_line(Definitions *all, Found found) {
  Figure recorded =
      is_kernel(all, found) ? all->origin.first_line : json_integer(json_get(found.record, "line"));
  const PyLine *line = found.binding->first;
  while (line > found.module->lines.items && py_is(line[-1].tokens, "@"))
    line--;
  return recorded.known ? recorded.value : found.module->first_line + line->number;
}

static bool calls_itself(const Binding *function) {
  for (const PyLine *line = function->first + 1; line <= function->last; line++)
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++)
      if (is_variable(token) && str_eq(token->text, function->name) && py_is(token + 1, "("))
        return true;
  return false;
}

static Str without_lost_defaults(Definitions *all, Str text) {
  Buf kept = {0};
  VEC_EACH (const Parameter, parameter, &all->parameters)
    VEC_EACH (const Str, lost, &all->lost_defaults)
      if (lost->ptr == parameter->default_text.ptr) {
        buf_printf(&kept, "%.*sNone", STR_ARG(str_between(text.ptr, lost->ptr)));
        text = str_between(str_end(*lost), str_end(text));
        break;
      }
  buf_add(&kept, text);
  return buf_finish(&kept, all->arena);
}

// A class lends its names to the function's head, and `_seeing` lends them to its body.
static void open_scope(Definitions *all, Buf *text, const Renames *renames) {
  all->has_scopes = true;
  definitions_import(all, S("types"), (Str){0});
  buf_add(text, S("class _scope:\n"));
  Interner given = {0};
  VEC_EACH (const Rename, rename, renames)
    if (intern_is_new(all->arena, &given, rename->from))
      buf_printf(text, "    %.*s = %.*s\n", STR_ARG(rename->from), STR_ARG(rename->to));
  buf_add(text, renames->count ? S("\n") : S(""));
}

static Str copy_function(Definitions *all, Found found, Str name, Str options,
                         const Renames *renames) {
  const Binding *function = found.binding;
  bool is_apart = renames->count || !str_eq(name, function->name);
  const char *margin = is_apart ? "    " : "";
  Buf text = {0};
  if (is_apart)
    open_scope(all, &text, renames);
  options = is_kernel(all, found) ? options : helper_options(found);
  buf_printf(&text, options.len ? "%s@%s(%.*s)\n" : "%s@%s%.*s\n", margin,
             decorator_name(all, found), STR_ARG(options));
  buf_add(&text, is_apart ? S("    @_seeing(locals())\n") : S(""));
  Str rest = function_text(&view_outline(all->view, found.module->path)->text, function);
  rest = is_kernel(all, found) ? without_lost_defaults(all, rest) : rest;
  Str indent = str_head(rest, function->first->indent);
  for (Str line; str_next_line(&rest, &line);) {
    str_eat(&line, indent);
    buf_printf(&text, "%s%.*s\n", line.len ? margin : "", STR_ARG(line));
  }
  if (is_apart)
    buf_printf(&text, "\n\n%.*s = _scope.%.*s\n", STR_ARG(name), STR_ARG(function->name));
  if (is_apart && calls_itself(function))
    buf_printf(&text, "%.*s.fn.__globals__[\"%.*s\"] = %.*s\n", STR_ARG(name),
               STR_ARG(function->name), STR_ARG(name));
  return buf_finish(&text, all->arena);
}

void copy_definition(Definitions *all, Found found, Str name, Str options, const Renames *renames) {
  Arena *arena = all->arena;
  if (found.binding->kind == BINDS_CONSTANT) {
    VEC_PUSH(arena, &all->parts, constant_text(arena, found.binding, name, renames));
    return;
  }
  if (!lookup_has_hashing(all) && calls_itself(found.binding))
    definitions_doubt(all, "%.*s calls itself, so the hash names its module",
                      STR_ARG(found.binding->name));
  VEC_PUSH(arena, &all->parts, copy_function(all, found, name, options, renames));
  VEC_PUSH(arena, &all->places, (Place){name, found.module->path, first_line(all, found)});
}
