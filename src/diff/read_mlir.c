// The parser says which value each name stands for; this walks the text to find where they are.
#include "diff/builder.h"
#include "diff/keys.h"
#include "ir/mlir_lexer.h"

typedef struct {
  Builder *builder;
  const MlirModule *module;
  VEC(MlirUse) uses;              // in text order
  uint32_t next_use, next_value;  // the first that the walk has not passed
  OpId next_op;                   // likewise
  uint32_t *value_ids, *op_lines; // for each value and each op
  Map outside_ids, label_ids;     // for values defined elsewhere; for labels, by region
  OpId op;                        // the innermost op around the line
} Reader;

static int compare_uses(const void *left, const void *right) {
  const char *a = ((const MlirUse *)left)->text.ptr, *b = ((const MlirUse *)right)->text.ptr;
  return (a > b) - (a < b);
}

// An op's operands are stored after those of the ops in its regions, but nearly always printed
// before them.
static void order_uses(Reader *r) {
  const MlirModule *m = r->module;
  bool sorted = true;
  VEC_RESERVE(&r->builder->scratch, &r->uses, m->uses.count);
  VEC_EACH (const MlirOp, op, &m->ops)
    for (uint32_t i = 0; i < op->operands.count; i++) {
      MlirUse use = m->uses.items[op->operands.first + i];
      sorted &= !r->uses.count || VEC_LAST(&r->uses)->text.ptr < use.text.ptr;
      r->uses.items[r->uses.count++] = use;
    }
  if (!sorted)
    VEC_SORT(&r->uses, compare_uses);
}

static void add_aliases(Reader *r, uint32_t section, uint32_t *next) {
  const MlirModule *m = r->module;
  for (; *next < m->aliases.count && m->aliases.items[*next].section == section; ++*next) {
    const MlirAlias *alias = &m->aliases.items[*next];
    Str value = alias->value;
    bool is_location = str_eat(&value, S("loc("));
    aliases_add(&r->builder->aliases,
                (Alias){.name = alias->name,
                        .value = str_head(value, value.len - is_location),
                        .text = str_between(alias->name.ptr, str_end(alias->value)),
                        .number = alias->line,
                        .is_location = is_location});
  }
}

// Where the parser saw no value, as on a line that is not MLIR, the name is literal text.
static size_t read_value(Reader *r, const char *at) {
  const MlirModule *m = r->module;
  while (r->next_use < r->uses.count && r->uses.items[r->next_use].text.ptr < at)
    r->next_use++;
  if (r->next_use < r->uses.count && r->uses.items[r->next_use].text.ptr == at) {
    MlirUse use = r->uses.items[r->next_use];
    uint32_t *id = use.value == NO_INDEX ? map_at(&r->builder->scratch, &r->outside_ids, use.text)
                                         : &r->value_ids[use.value];
    builder_name(r->builder, use.text, id, SPAN_USE);
    return use.text.len;
  }
  size_t length = 1;
  for (; r->next_value < m->values.count; r->next_value++) {
    Str name = m->values.items[r->next_value].name;
    if (name.ptr > at)
      break;
    if (name.ptr == at) { // each result of `%x:2` is here
      builder_name(r->builder, name, &r->value_ids[r->next_value], SPAN_DEFINITION);
      length = name.len;
    }
  }
  return length;
}

// A label that begins its line belongs to a region of the op around it; any other is a successor,
// and belongs to the region around its op.
static size_t read_label(Reader *r, Str rest, bool begins_line) {
  const MlirModule *m = r->module;
  Str label = sigil_name(rest);
  if (label.len == 1 || r->op == NO_INDEX)
    return 1;
  const MlirOp *op = &m->ops.items[r->op];
  RegionId region = op->first_region;
  while (region != NO_INDEX && str_end(m->regions.items[region].text) <= rest.ptr)
    region = m->regions.items[region].next;
  bool defines = begins_line && region != NO_INDEX;
  if (!defines)
    region = m->blocks.items[op->block].region;
  Str key = arena_printf(&r->builder->scratch, "%u%.*s", region, STR_ARG(label));
  builder_name(r->builder, label, map_at(&r->builder->scratch, &r->label_ids, key),
               defines ? SPAN_DEFINITION : SPAN_USE);
  return label.len;
}

// `rest` begins at a parenthesis.
static size_t read_location(Reader *r, Str line, Str rest) {
  Str before = str_between(line.ptr, rest.ptr);
  if (!str_ends(before, S(" loc")) && !str_eq(before, S("loc")))
    return 1;
  MlirLexer lexer = mlir_lexer(str_drop(rest, 1));
  if (!mlir_skip_brackets(&lexer))
    return (size_t)MAX(lexer.at - rest.ptr, 1);
  builder_hide(r->builder, str_between(rest.ptr - strlen("loc"), lexer.at));
  return (size_t)(lexer.at - rest.ptr);
}

static bool is_special(char c) {
  return c == '%' || c == '#' || c == '!' || c == '"' || c == '(' || c == '^' || c == '/';
}

// Most of a large dump is types that hold none of these, so they are passed 16 bytes at a time.
static const char *find_special(const char *at, const char *end) {
  typedef char Bytes __attribute__((vector_size(16)));
  for (Bytes c; end - at >= (ptrdiff_t)sizeof c; at += sizeof c) {
    memcpy(&c, at, sizeof c);
    Bytes found = (Bytes)((c == '%') | (c == '#') | (c == '!') | (c == '"') | (c == '(') |
                          (c == '^') | (c == '/'));
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    if (halves[0] | halves[1])
      break;
  }
  while (at < end && !is_special(*at))
    at++;
  return at;
}

// Returns how much of `rest` it took.
static size_t read_special(Reader *r, Str line, Str rest) {
  switch (rest.ptr[0]) {
  case '%':
    return read_value(r, rest.ptr);
  case '^':
    return read_label(r, rest, rest.ptr == line.ptr);
  case '"':
    return quoted_string(rest).len;
  case '(':
    return read_location(r, line, rest);
  case '/':
    if (!str_starts(rest, S("//")))
      return 1;
    builder_hide(r->builder, rest);
    return rest.len;
  default: {
    Str name = sigil_name(rest);
    builder_alias(r->builder, name);
    return name.len;
  }
  }
}

// Notes the op that begins on the line, or else the one that the line belongs to.
static void find_op(Reader *r, Str text) {
  const MlirModule *m = r->module;
  DiffLine *line = &r->builder->line;
  while (r->op != NO_INDEX && m->ops.items[r->op].end_line < line->number)
    r->op = m->ops.items[r->op].parent;
  for (; r->next_op < m->ops.count && m->ops.items[r->next_op].line <= line->number; r->next_op++) {
    r->op = r->next_op;
    r->op_lines[r->op] = line->owner;
    if (line->op == NO_INDEX)
      line->op = r->op;
  }
  if (line->op != NO_INDEX) {
    const MlirOp *op = &m->ops.items[line->op];
    line->op_name = op->name;
    line->family = op->symbol.len ? str_hash(op->symbol) : 0;
    if (op->loc.len)
      builder_place(r->builder, aliases_place(&r->builder->aliases, op->loc));
  } else if (r->op != NO_INDEX) {
    line->owner = MIN(line->owner, r->op_lines[r->op]);
    line->family = key_mix(str_hash(str_head(text, 1)), str_hash(m->ops.items[r->op].name));
  }
}

static void read_line(Reader *r, Str whole, uint32_t number) {
  Str line = builder_begin_line(r->builder, whole, number);
  if (!line.len)
    return;
  find_op(r, line);
  const char *end = str_end(line);
  for (const char *at = line.ptr; (at = find_special(at, end)) < end;)
    at += read_special(r, line, str_between(at, end));
  builder_end_line(r->builder);
}

void read_mlir(Builder *builder, const MlirModule *m) {
  Reader r = {.builder = builder,
              .module = m,
              .value_ids = no_indices(&builder->scratch, m->values.count),
              .op_lines = no_indices(&builder->scratch, m->ops.count),
              .op = NO_INDEX};
  order_uses(&r);
  uint32_t section = 0, added_aliases = 0, next_alias = 0;
  add_aliases(&r, section, &added_aliases);
  Str rest = m->text, line;
  for (uint32_t number = 1; str_next_line(&rest, &line); number++) {
    if (section < m->sections.count && m->sections.items[section] < str_end(line))
      add_aliases(&r, ++section, &added_aliases);
    const MlirAlias *alias = next_alias < m->aliases.count ? &m->aliases.items[next_alias] : NULL;
    if (!alias || alias->line > number)
      read_line(&r, line, number);
    else if (str_end(alias->value) <= str_end(line))
      next_alias++;
  }
}
