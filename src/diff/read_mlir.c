// The parser says which value each name stands for; this walks the text to find where they are.
#include "base/bytes.h"
#include "base/keys.h"
#include "diff/builder.h"
#include "diff/spelling.h"
#include "ir/mlir_lexer.h"

typedef struct {
  Builder *builder;
  const MlirModule *module;
  VEC(MlirUse) uses;              // in text order
  uint32_t next_use, next_value;  // the first that the walk has not passed
  OpId next_op;                   // likewise
  uint32_t *value_ids, *op_lines; // for each value and each op
  RegionId *passed_regions;       // for each op, the last of its regions that has ended
  Map outside_ids, label_ids;     // for values defined elsewhere; for labels, by region
  Str last_loc;                   // neighbours mostly share theirs
  Place last_place;
  bool has_type_aliases;
  OpId op; // the innermost op around the line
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
  for (uint32_t i = 1; i < m->uses.count && sorted; i++)
    sorted = m->uses.items[i - 1].text.ptr < m->uses.items[i].text.ptr;
  if (sorted) {
    r->uses.items = m->uses.items;
    r->uses.count = m->uses.count;
    return;
  }
  sorted = true;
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

static bool opens_affine(Str text) {
  return str_ends(text, S("affine_map<")) || str_ends(text, S("affine_set<"));
}

// The zero Str for a value that is compared as it is written.
static Str respell_alias(Arena *arena, Str value, bool *is_distinct) {
  Str spelled = spelling_without_distinct_ids(arena, value);
  *is_distinct = spelled.len < value.len;
  spelled = spelling_on_one_line(arena, spelled);
  Str head = str_before(spelled, '(');
  if (!opens_affine(head) || head.len != strlen("affine_map<"))
    return spelled.ptr == value.ptr ? (Str){0} : spelled;
  Str rest = spelling_of_affine(arena, str_drop(spelled, head.len));
  return arena_printf(arena, "%.*s%.*s", STR_ARG(head), STR_ARG(rest));
}

static void add_aliases(Reader *r, uint32_t section, uint32_t *next) {
  const MlirModule *m = r->module;
  for (; *next < m->aliases.count && m->aliases.items[*next].section == section; ++*next) {
    const MlirAlias *alias = &m->aliases.items[*next];
    Str value = alias->value;
    r->has_type_aliases |= alias->name.ptr[0] == '!';
    r->last_loc = (Str){0};
    bool is_location = str_eat(&value, S("loc(")), is_distinct = false;
    value.len -= is_location && value.len;
    Str meaning = is_location ? (Str){0} : respell_alias(&r->builder->scratch, value, &is_distinct);
    aliases_add(&r->builder->aliases,
                (Alias){.name = alias->name,
                        .value = value,
                        .meaning = meaning,
                        .text = str_between(alias->name.ptr, str_end(alias->value)),
                        .number = alias->line,
                        .is_location = is_location,
                        .is_distinct = is_distinct});
  }
}

// Lines copied out of a function use its values, and only their names tell those apart.
static bool is_in_fragment(const Reader *r) {
  const MlirOp *ops = r->module->ops.items;
  for (OpId op = r->op; op != NO_INDEX; op = ops[op].parent)
    if (ops[op].symbol.len || str_ends(ops[op].name, S("func")) ||
        str_ends(ops[op].name, S("module")))
      return false;
  return true;
}

// `%x:2` means the same as `%x, %y`.
static size_t skip_result_count(Reader *r, const char *at) {
  Str rest = str_between(at, str_end(r->builder->line.text));
  if (str_eat(&rest, S(":")))
    str_take_while(&rest, char_is_digit);
  str_eat(&rest, S(","));
  if (rest.ptr > at)
    builder_respell(r->builder, str_between(at, rest.ptr), S(""));
  return (size_t)(rest.ptr - at);
}

// Where the parser saw no value, as on a line that is not MLIR, the name is literal text.
static size_t read_value(Reader *r, const char *at) {
  const MlirModule *m = r->module;
  while (r->next_use < r->uses.count && r->uses.items[r->next_use].text.ptr < at)
    r->next_use++;
  if (r->next_use < r->uses.count && r->uses.items[r->next_use].text.ptr == at) {
    MlirUse use = r->uses.items[r->next_use];
    if (use.value == NO_INDEX && is_in_fragment(r))
      return use.text.len;
    uint32_t *id = use.value == NO_INDEX ? map_at(&r->builder->scratch, &r->outside_ids, use.text)
                                         : &r->value_ids[use.value];
    builder_name(r->builder, use.text, id, SPAN_USE);
    return use.text.len;
  }
  size_t length = 1;
  bool is_result = false;
  for (; r->next_value < m->values.count; r->next_value++) {
    Str name = m->values.items[r->next_value].name;
    if (name.ptr > at)
      break;
    if (name.ptr == at) { // each result of `%x:2` is here
      builder_name(r->builder, name, &r->value_ids[r->next_value], SPAN_DEFINITION);
      length = name.len;
      is_result = m->values.items[r->next_value].block == NO_INDEX;
    }
  }
  return is_result ? length + skip_result_count(r, at + length) : length;
}

// The first region of an op that has not ended by `at`, or NO_INDEX.
static RegionId region_from(const Reader *r, OpId op, const char *at) {
  const MlirRegion *regions = r->module->regions.items;
  RegionId *passed = &r->passed_regions[op];
  if (*passed != NO_INDEX && str_end(regions[*passed].text) > at)
    *passed = NO_INDEX; // the end of a line was looked at before its start
  RegionId region =
      *passed == NO_INDEX ? r->module->ops.items[op].first_region : regions[*passed].next;
  for (; region != NO_INDEX && str_end(regions[region].text) <= at; region = regions[region].next)
    *passed = region;
  return region;
}

// A label that begins its line belongs to a region of the op around it; any other is a successor,
// and belongs to the region around its op.
static size_t read_label(Reader *r, Str rest, bool begins_line) {
  const MlirModule *m = r->module;
  Str label = sigil_name(rest);
  if (label.len == 1 || r->op == NO_INDEX)
    return 1;
  const MlirOp *op = &m->ops.items[r->op];
  RegionId region = region_from(r, r->op, rest.ptr);
  bool defines = begins_line && region != NO_INDEX;
  if (!defines)
    region = m->blocks.items[op->block].region;
  Str key = arena_printf(&r->builder->scratch, "%u%.*s", region, STR_ARG(label));
  builder_name(r->builder, label, map_at(&r->builder->scratch, &r->label_ids, key),
               defines ? SPAN_DEFINITION : SPAN_USE);
  return label.len;
}

static size_t read_affine(Reader *r, Str rest) {
  MlirLexer lexer = mlir_lexer(rest);
  if (!mlir_skip_brackets(&lexer))
    return 1;
  Str map = str_between(rest.ptr, lexer.at);
  builder_respell(r->builder, map, spelling_of_affine(&r->builder->scratch, map));
  return map.len;
}

// `rest` begins at a parenthesis, which may open a location, an affine map, or an attribute
// without its name.
static size_t read_parenthesis(Reader *r, Str line, Str rest) {
  Str before = str_between(line.ptr, rest.ptr);
  Str loc = r->op == NO_INDEX ? (Str){0} : r->module->ops.items[r->op].loc;
  if (loc.ptr == rest.ptr + 1 && loc.len + 2 <= rest.len && str_ends(before, S(" loc"))) {
    builder_hide(r->builder, str_between(rest.ptr - strlen("loc"), str_end(loc) + 1));
    return loc.len + 2;
  }
  if (opens_affine(before))
    return read_affine(r, rest);
  Str opening = str_starts(rest, S("(<")) ? spelling_of_stripped(before) : (Str){0};
  if (opening.len) {
    builder_respell(r->builder, str_head(rest, 1), opening);
    return 1;
  }
  if (!str_ends(before, S("loc")) || (before.len > 3 && !char_is_space(str_end(before)[-4])))
    return 1;
  MlirLexer lexer = mlir_lexer(str_drop(rest, 1));
  if (!mlir_skip_brackets(&lexer))
    return (size_t)MAX(lexer.at - rest.ptr, 1);
  builder_hide(r->builder, str_between(rest.ptr - strlen("loc"), lexer.at));
  return (size_t)(lexer.at - rest.ptr);
}

// The next character that is not plain text, or white space that is more than one blank. Most of a
// large dump is types that hold neither, so they are passed 16 bytes at a time.
static const char *find_special(const char *at, const char *end, const char *readable) {
  for (; at < end && readable - at > (ptrdiff_t)sizeof(Bytes); at += sizeof(Bytes)) {
    Bytes c = bytes_at(at), next = bytes_at(at + 1);
    // `!`, `"`, `#` and `%` lie just above the blank.
    unsigned length = bytes_first((Bytes)(((c <= '%') & (c != ' ')) | (c == '(') | (c == '^') |
                                          (c == '/') | ((c <= ' ') & (next <= ' '))));
    if (length < sizeof c)
      return MIN(at + length, end);
  }
  at = MIN(at, end);
  for (; at < end; at++) {
    unsigned char c = (unsigned char)*at;
    if (c == ' ' ? at + 1 < end && (unsigned char)at[1] <= ' '
                 : c <= '%' || c == '(' || c == '^' || c == '/')
      break;
  }
  return at;
}

static size_t read_space(Reader *r, Str rest) {
  Str space = str_take_while(&rest, char_is_space);
  if (!space.len || str_starts(rest, S("//")) || str_starts(rest, S("loc(")))
    return MAX(space.len, 1);
  builder_respell(r->builder, space, spelling_of_space(space, rest));
  return space.len;
}

static size_t read_sigil(Reader *r, Str rest) {
  if (rest.ptr[0] == '!' && !r->has_type_aliases)
    return 1;
  Str name = sigil_name(rest);
  builder_alias(r->builder, name);
  return name.len;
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
    return read_parenthesis(r, line, rest);
  case '/':
    if (!str_starts(rest, S("//")))
      return 1;
    builder_hide(r->builder, str_before(rest, '\n'));
    return str_before(rest, '\n').len;
  case '#':
  case '!':
    return read_sigil(r, rest);
  default:
    return read_space(r, rest);
  }
}

// The dialect that the printer leaves out where it is the default, as in `func.return`.
static Str optional_prefix(const MlirOp *op) {
  Str rest = op->name;
  if (op->generic || str_eq(rest, S("func.func")) ||
      !(str_eat(&rest, S("func.")) || str_eat(&rest, S("builtin."))))
    return (Str){0};
  return str_between(op->name.ptr, rest.ptr);
}

// Notes the op that begins on the line, or else the one that the line belongs to.
static void find_op(Reader *r, Str text) {
  const MlirModule *m = r->module;
  DiffLine *line = &r->builder->line;
  while (r->op != NO_INDEX && str_end(m->ops.items[r->op].text) <= text.ptr)
    r->op = m->ops.items[r->op].parent;
  for (; r->next_op < m->ops.count && m->ops.items[r->next_op].text.ptr < str_end(text);
       r->next_op++) {
    r->op = r->next_op;
    r->op_lines[r->op] = line->owner;
    if (line->op == NO_INDEX)
      line->op = r->op;
  }
  if (line->op != NO_INDEX) {
    const MlirOp *op = &m->ops.items[line->op];
    line->op_name = str_drop(op->name, optional_prefix(op).len);
    line->family = op->symbol.len ? str_hash(op->symbol) : 0;
    if (op->loc.len && !str_eq(op->loc, r->last_loc)) {
      r->last_loc = op->loc;
      r->last_place = aliases_place(&r->builder->aliases, op->loc);
    }
    if (op->loc.len)
      builder_place(r->builder, r->last_place);
  } else if (r->op != NO_INDEX) {
    line->owner = MIN(line->owner, r->op_lines[r->op]);
    line->family = key_mix(str_hash(str_head(text, 1)), str_hash(m->ops.items[r->op].name));
  }
}

// Whether an op's own syntax, and not one of its regions, goes on past `end`.
static bool op_goes_on(const Reader *r, const char *end) {
  const MlirModule *m = r->module;
  OpId id = r->next_op;
  while (id < m->ops.count && m->ops.items[id].text.ptr < end)
    id++;
  for (id--; id != NO_INDEX && str_end(m->ops.items[id].text) <= end;)
    id = m->ops.items[id].parent;
  if (id == NO_INDEX)
    return false;
  RegionId region = region_from(r, id, end);
  return region == NO_INDEX || m->regions.items[region].text.ptr >= end;
}

// A part of an op's first line that holds nothing special, and has another spelling.
typedef struct {
  Str part, meaning;
} Respelling;

static Respelling find_respelling(Reader *r, Str line) {
  OpId id = r->builder->line.op;
  if (id == NO_INDEX)
    return (Respelling){0};
  const MlirOp *op = &r->module->ops.items[id];
  if (!str_eq(op->name, S("arith.constant")))
    return (Respelling){optional_prefix(op)};
  Str number = spelling_find_float(str_between(str_end(op->name), str_end(line)));
  return (Respelling){number,
                      number.len ? spelling_of_float(&r->builder->scratch, number) : number};
}

static void read_line(Reader *r, Str whole, uint32_t number) {
  Str line = builder_begin_line(r->builder, whole, number);
  if (!line.len)
    return;
  find_op(r, line);
  Respelling pending = find_respelling(r, line);
  const char *end = str_end(line);
  for (const char *at = line.ptr; at < end;) {
    at = find_special(at, end, str_end(r->module->text));
    if (pending.part.len && pending.part.ptr < at) {
      if (pending.part.ptr >= r->builder->copied)
        builder_respell(r->builder, pending.part, pending.meaning);
      pending.part.len = 0;
    }
    at += at < end ? read_special(r, line, str_between(at, end)) : 0;
  }
  builder_end_line(r->builder);
}

void read_mlir(Builder *builder, const MlirModule *m) {
  Reader r = {.builder = builder,
              .module = m,
              .value_ids = no_indices(&builder->scratch, m->values.count),
              .op_lines = no_indices(&builder->scratch, m->ops.count),
              .passed_regions = no_indices(&builder->scratch, m->ops.count),
              .op = NO_INDEX};
  order_uses(&r);
  uint32_t section = 0, added_aliases = 0, next_alias = 0;
  add_aliases(&r, section, &added_aliases);
  Str rest = m->text, line;
  for (uint32_t number = 1; str_next_line(&rest, &line); number++) {
    if (section < m->sections.count && m->sections.items[section] < str_end(line))
      add_aliases(&r, ++section, &added_aliases);
    const MlirAlias *alias = next_alias < m->aliases.count ? &m->aliases.items[next_alias] : NULL;
    if (alias && alias->line <= number) {
      next_alias += str_end(alias->value) <= str_end(line);
      continue;
    }
    // Where an op breaks over lines is a matter of taste, so they are read as one.
    uint32_t first = number;
    for (Str more; op_goes_on(&r, str_end(line)) && str_next_line(&rest, &more); number++)
      line = str_between(line.ptr, str_end(more));
    read_line(&r, line, first);
  }
}
