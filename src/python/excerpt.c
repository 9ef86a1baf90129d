#include "python/excerpt.h"

#include "base/buf.h"

typedef struct {
  Str name;
  bool is_direct; // a function uses it, and not only another constant
} Need;

typedef struct {
  Arena *arena;
  const Outline *outline;
  Str *kept; // for each line
  bool *has_function;
  Interner needed[2]; // by `is_direct`
  VEC(Need) needs;
  StrVec imported;
} Cutter;

static void keep_text(Cutter *c, uint32_t number, Str text) {
  if (number && char_is_space(text.ptr[0]) && !c->kept[number - 1].ptr)
    c->kept[number - 1] = S(PYTHON_GAP);
  for (Str line; number < c->outline->text.lines.count && str_next_line(&text, &line);)
    c->kept[number++] = line;
}

static const PyToken *end_of_statement(const PyLine *line) {
  const PyToken *token = line->tokens;
  while (token->kind != PY_END && !py_is(token, ";"))
    token++;
  return token;
}

// Without what shares its line: a comment, or another statement.
static void keep_statement(Cutter *c, const PyLine *line) {
  keep_text(c, line->number, str_between(line->text.ptr, str_end(end_of_statement(line)[-1].text)));
}

static void need(Cutter *c, Str dotted, bool is_direct) {
  if (intern_is_new(c->arena, &c->needed[is_direct], dotted))
    VEC_PUSH(c->arena, &c->needs, (Need){dotted, is_direct});
}

static void need_free_names(Cutter *c, const Binding *binding, bool is_direct) {
  StrVec names = binding_free_names(c->arena, binding);
  VEC_EACH (const Str, name, &names)
    need(c, *name, is_direct);
}

// The arguments of any but Triton's are the host's business.
static void keep_decorator(Cutter *c, const PyLine *line) {
  const PyToken *token = line->tokens + 1;
  Str name = py_take_dotted(c->arena, &token);
  if (token->kind == PY_END || str_starts(name, S("triton")) ||
      py_is_among(token[-1].text, "jit autotune heuristics")) {
    keep_text(c, line->number, line->text);
    need(c, str_before(name, '.'), false);
  }
}

static void keep_function(Cutter *c, const PyFunction *function) {
  if (!function || !function->is_kernel_code ||
      c->has_function[function - c->outline->functions.items])
    return;
  c->has_function[function - c->outline->functions.items] = true;
  for (const PyLine *line = function->head; line < function->def; line++)
    keep_decorator(c, line);
  const PyLine *def = function->def;
  Binding binding = {BINDS_FUNCTION, def->tokens[1].text, def, function->last};
  keep_text(c, def->number, function_text(&c->outline->text, &binding));
  need_free_names(c, &binding, true);
}

// Strings are kept if they are the constant's own, unlike those in a table of settings.
static bool may_keep_constant(const PyLine *line, bool is_direct) {
  const PyToken *end = end_of_statement(line);
  bool has_string = false, is_constexpr = false;
  for (const PyToken *token = line->tokens; token < end; token++) {
    has_string |= token->kind == PY_STRING;
    is_constexpr |= py_is(token, "constexpr");
  }
  return !has_string || (is_direct && (is_constexpr || py_is(end - 2, "=")));
}

static void meet(Cutter *c, Need wanted) {
  const Outline *outline = c->outline;
  const PythonModule *module = outline->module;
  Str attributes = wanted.name, name = {0};
  str_next(&attributes, '.', &name);
  uint32_t function = map_get(&outline->function_by_name, name);
  // A recorded file's other functions count as kernel code, but a kernel can call only these.
  if (function != NO_INDEX && !attributes.len &&
      outline->functions.items[function].head != outline->functions.items[function].def)
    keep_function(c, &outline->functions.items[function]);
  for (uint32_t i = map_get(&module->by_name, name); i != NO_INDEX;
       i = module->bindings.items[i].namesake) {
    const Binding *binding = &module->bindings.items[i];
    if (binding->kind == BINDS_IMPORT) {
      keep_statement(c, binding->first);
      Str member = binding->member.len && !attributes.len
                       ? binding->member
                       : str_drop(attributes, str_find_last_char(attributes, '.') + 1);
      if (wanted.is_direct && member.len && !str_starts(binding->module, S("triton")))
        VEC_PUSH(c->arena, &c->imported, member);
    } else if (binding->kind == BINDS_CONSTANT &&
               may_keep_constant(binding->first, wanted.is_direct)) {
      keep_statement(c, binding->first);
      need_free_names(c, binding, false);
    }
  }
}

static Cutter cut(Arena *arena, const Outline *outline, U32Vec lines, StrVec names) {
  Cutter c = {arena, outline, ARENA_NEW(arena, Str, outline->text.lines.count),
              ARENA_NEW(arena, bool, outline->functions.count)};
  VEC_EACH (const uint32_t, line, &lines)
    keep_function(&c, outline_function(outline, *line));
  // A file that holds none of the kernel's code gives nothing.
  for (uint32_t i = 0; c.needs.count && i < names.count; i++)
    need(&c, names.items[i], true);
  for (uint32_t i = 0; i < c.needs.count; i++)
    meet(&c, c.needs.items[i]);
  return c;
}

PythonText python_excerpt(Arena *arena, const Outline *outline, U32Vec lines, StrVec names) {
  Cutter c = cut(arena, outline, lines, names);
  uint32_t count = outline->text.lines.count;
  while (count && !c.kept[count - 1].len)
    count--;
  Buf text = {0};
  for (uint32_t i = 0; i < count; i++) {
    buf_add(&text, c.kept[i]);
    buf_add_char(&text, '\n');
  }
  PythonText excerpt = python_text(arena, buf_str(&text), outline->text.first_line);
  buf_free(&text);
  return excerpt;
}

void python_imported_names(Arena *arena, const Outline *outline, U32Vec lines, StrVec *names) {
  StrVec imported = cut(arena, outline, lines, (StrVec){0}).imported;
  VEC_APPEND(arena, names, &imported);
}
