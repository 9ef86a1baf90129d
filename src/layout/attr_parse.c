#include "ir/mlir_lexer.h"
#include "layout/family.h"

// Real parents nest three deep. This also ends an alias that names itself.
enum { MAX_NESTING = 32 };
// Keeps the product of two fields far inside 64 bits.
#define MAX_NUMBER (INT64_C(1) << 31)

typedef struct {
  Reporter *reporter;
  const MlirModule *module;
  MlirLexer lexer;
  unsigned depth;
} Parser;

typedef VEC(uint64_t) Numbers;

static const LayoutAttr *parse_attr(Parser *p);

static Str here(const Parser *p) {
  MlirToken token = mlir_peek(p->lexer);
  return token.kind == TOK_END ? (Str){p->lexer.end, 0} : token.text;
}

static bool skip(Parser *p, char c) {
  MlirLexer after = p->lexer;
  if (!mlir_is_punct(mlir_next(&after), c))
    return false;
  p->lexer = after;
  return true;
}

static bool expect(Parser *p, char c) {
  return skip(p, c) || report(p->reporter, here(p), "expected `%c`", c);
}

static bool expect_end_of_list(Parser *p, char closer) {
  return skip(p, closer) || report(p->reporter, here(p), "expected `,` or `%c`", closer);
}

static bool parse_integer(Parser *p, FieldKind kind, uint64_t *number) {
  Str text = here(p);
  int64_t value;
  if (mlir_next(&p->lexer).kind != TOK_NUMBER || !str_to_i64(text, &value) || value > MAX_NUMBER)
    return report(p->reporter, text, "expected a whole number from 0 to 2^31");
  *number = (uint64_t)value;
  if ((kind == FIELD_SIZE || kind == FIELD_SIZES) && !is_power_of_two(*number))
    return report(p->reporter, text, "%.*s is not a power of two", STR_ARG(text));
  return kind != FIELD_COUNT || value > 0 || report(p->reporter, text, "expected 1 or more");
}

// number ::= integer (`:` type)?
static bool parse_number(Parser *p, FieldKind kind, Numbers *numbers) {
  uint64_t number = 0;
  if (!parse_integer(p, kind, &number))
    return false;
  VEC_PUSH(p->reporter->arena, numbers, number);
  return !skip(p, ':') || mlir_next(&p->lexer).kind == TOK_IDENT ||
         report(p->reporter, here(p), "expected an integer type before this");
}

// flag ::= `true` | `false`
static bool parse_flag(Parser *p, Numbers *numbers) {
  Str text = here(p);
  mlir_next(&p->lexer);
  bool is_true = str_eq(text, S("true")) || str_eq(text, S("1"));
  VEC_PUSH(p->reporter->arena, numbers, is_true);
  return is_true || str_eq(text, S("false")) || str_eq(text, S("0")) ||
         report(p->reporter, text, "expected `true` or `false`");
}

// list ::= `[` (number (`,` number)*)? `]`
static bool parse_list(Parser *p, FieldKind kind, Numbers *numbers) {
  if (!expect(p, '['))
    return false;
  if (skip(p, ']'))
    return true;
  do
    if (!parse_number(p, kind, numbers))
      return false;
  while (skip(p, ','));
  return expect_end_of_list(p, ']');
}

// bases ::= `[` (list (`,` list)*)? `]`
static bool parse_bases(Parser *p, Field *field, Numbers *numbers) {
  if (!expect(p, '['))
    return false;
  if (skip(p, ']'))
    return true;
  do {
    Str start = here(p);
    uint32_t before = numbers->count;
    if (!parse_list(p, FIELD_NUMBERS, numbers))
      return false;
    if (field->count++ && numbers->count - before != field->width)
      return report(p->reporter, str_between(start.ptr, p->lexer.at),
                    "expected %u coordinates, as in the first basis", field->width);
    field->width = numbers->count - before;
  } while (skip(p, ','));
  return expect_end_of_list(p, ']');
}

static bool parse_fields(Parser *p, LayoutAttr *attr, bool grouped);

// braces ::= `{` fields? `}`
static bool parse_braces(Parser *p, LayoutAttr *attr, bool grouped) {
  return expect(p, '{') &&
         (skip(p, '}') || (parse_fields(p, attr, grouped) && expect_end_of_list(p, '}')));
}

static bool parse_value(Parser *p, LayoutAttr *attr, FieldKind kind, Field *field,
                        Numbers *numbers) {
  switch (kind) {
  case FIELD_NUMBER:
  case FIELD_COUNT:
  case FIELD_SIZE:
    return parse_number(p, kind, numbers);
  case FIELD_FLAG:
    return parse_flag(p, numbers);
  case FIELD_WORD: {
    Str text = here(p);
    return mlir_next(&p->lexer).kind == TOK_IDENT || report(p->reporter, text, "expected a name");
  }
  case FIELD_NUMBERS:
  case FIELD_SIZES:
  case FIELD_ORDER:
    return parse_list(p, kind, numbers);
  case FIELD_BASES:
    return parse_bases(p, field, numbers);
  case FIELD_PARENT:
    attr->parent = parse_attr(p);
    return attr->parent != NULL;
  case FIELD_GROUP:
    return parse_braces(p, attr, true);
  }
  return false;
}

// field ::= name `=` value
static bool parse_field(Parser *p, LayoutAttr *attr, bool grouped) {
  Str name = here(p);
  if (mlir_next(&p->lexer).kind != TOK_IDENT)
    return report(p->reporter, name, "expected the name of a field");
  const FieldSpec *spec = attr->family->fields;
  while (spec->name && (spec->grouped != grouped || !str_eq(name, str_of(spec->name))))
    spec++;
  if (!spec->name)
    return report(p->reporter, name, "%s has no field `%.*s`", attr->family->name, STR_ARG(name));
  Field *field = &attr->fields[spec - attr->family->fields];
  if (field->present)
    return report(p->reporter, name, "`%s` is given twice", spec->name);
  field->present = true;
  if (!expect(p, '='))
    return false;

  Str start = here(p);
  Numbers numbers = {0};
  if (!parse_value(p, attr, spec->kind, field, &numbers))
    return false;
  field->text = str_between(start.ptr, p->lexer.at);
  field->numbers = numbers.items;
  if (spec->kind != FIELD_BASES)
    field->count = numbers.count;
  return true;
}

// fields ::= field (`,` field)*
static bool parse_fields(Parser *p, LayoutAttr *attr, bool grouped) {
  do
    if (!parse_field(p, attr, grouped))
      return false;
  while (skip(p, ','));
  return true;
}

// pads ::= `[` integer `:` `+` integer (`,` ...)* `]`
static bool parse_pads(Parser *p, LayoutAttr *attr) {
  if (!expect(p, '['))
    return false;
  do {
    uint64_t interval = 0, amount = 0;
    if (attr->pad_count == LAYOUT_MAX_PADS)
      return report(p->reporter, here(p), "the limit is %d paddings", LAYOUT_MAX_PADS);
    if (!parse_integer(p, FIELD_SIZE, &interval) || !expect(p, ':') || !expect(p, '+') ||
        !parse_integer(p, FIELD_SIZE, &amount))
      return false;
    attr->pads[attr->pad_count++] = (Pad){(uint32_t)interval, (uint32_t)amount};
  } while (skip(p, ','));
  return expect_end_of_list(p, ']');
}

// body ::= `<` pads? braces (`,` fields)? `>` | `<` fields? `>`
static bool parse_body(Parser *p, LayoutAttr *attr) {
  if (!expect(p, '<') || (attr->family->has_pads && !parse_pads(p, attr)))
    return false;
  if (attr->family->no_braces)
    return skip(p, '>') || (parse_fields(p, attr, false) && expect_end_of_list(p, '>'));
  return parse_braces(p, attr, false) && (!skip(p, ',') || parse_fields(p, attr, false)) &&
         expect(p, '>');
}

static bool is_permutation(const Field *field) {
  uint64_t seen = 0;
  for (uint32_t i = 0; i < field->count; i++)
    seen |= field->numbers[i] < field->count ? bit_at((unsigned)field->numbers[i]) : 0;
  return seen == bits_below(field->count);
}

// The first field that has an item for each axis gives the rank.
static bool check_field(Reporter *reporter, LayoutAttr *attr, const FieldSpec *spec,
                        const Field *field) {
  if (!field->present)
    return !spec->required ||
           report(reporter, attr->name, "%s needs `%s`", attr->family->name, spec->name);
  bool has_rows = spec->kind == FIELD_BASES && field->count;
  if (!has_rows && spec->kind != FIELD_SIZES && spec->kind != FIELD_ORDER)
    return true;
  uint32_t rank = has_rows ? field->width : field->count;
  if (rank < 1 || rank > LAYOUT_MAX_RANK)
    return report(reporter, field->text, "a layout has from 1 to %d axes", LAYOUT_MAX_RANK);
  if (attr->rank && rank != attr->rank)
    return report(reporter, field->text, "`%s` has rank %u, and the fields before it have rank %u",
                  spec->name, rank, attr->rank);
  attr->rank = rank;
  return spec->kind != FIELD_ORDER || is_permutation(field) ||
         report(reporter, field->text, "`%s` must list each axis from 0 to %u once", spec->name,
                rank - 1);
}

static bool check(Reporter *reporter, LayoutAttr *attr) {
  for (size_t i = 0; attr->family->fields[i].name; i++)
    if (!check_field(reporter, attr, &attr->family->fields[i], &attr->fields[i]))
      return false;
  if (attr->family->finish && !attr->family->finish(reporter, attr))
    return false;
  return attr->rank || report(reporter, attr->name, "nothing in this layout gives its rank");
}

static const LayoutAttr *parse_whole(Parser p, Str text) {
  p.lexer = mlir_lexer(text.ptr ? text : S(""));
  const LayoutAttr *attr = parse_attr(&p);
  if (attr && mlir_peek(p.lexer).kind != TOK_END) {
    report(p.reporter, here(&p), "unexpected text after the layout");
    return NULL;
  }
  return attr;
}

static const LayoutAttr *parse_named(Parser *p, Str name) {
  const MlirAlias *alias = p->module ? mlir_alias(p->module, name) : NULL;
  if (alias)
    return parse_whole(*p, alias->value);
  const Family *family = family_named(name);
  if (!family) {
    report(p->reporter, name,
           str_contains(name, S(".")) ? "%.*s is not a layout that irlens knows"
                                      : "the alias %.*s is not defined",
           STR_ARG(name));
    return NULL;
  }
  size_t field_count = 0;
  while (family->fields[field_count].name)
    field_count++;
  LayoutAttr *attr = ARENA_NEW(p->reporter->arena, LayoutAttr, 1);
  attr->family = family;
  attr->name = name;
  attr->fields = ARENA_NEW(p->reporter->arena, Field, field_count);
  return parse_body(p, attr) && check(p->reporter, attr) ? attr : NULL;
}

// attr ::= alias | `#` dialect `.` family body
static const LayoutAttr *parse_attr(Parser *p) {
  Str name = here(p);
  const LayoutAttr *attr = NULL;
  p->depth++;
  if (mlir_next(&p->lexer).kind != TOK_ATTR)
    report(p->reporter, name, "expected a layout, such as #ttg.blocked<{...}>");
  else if (p->depth > MAX_NESTING)
    report(p->reporter, name, "layouts nest more than %d deep", MAX_NESTING);
  else
    attr = parse_named(p, name);
  p->depth--;
  return attr;
}

const LayoutAttr *layout_attr_parse(Arena *arena, const MlirModule *module, Str text,
                                    LayoutError *error) {
  Reporter reporter = {arena, error};
  return parse_whole((Parser){.reporter = &reporter, .module = module}, text);
}

bool layout_attr_is_known(const MlirModule *module, Str text) {
  MlirToken name = mlir_peek(mlir_lexer(module ? mlir_resolve(module, text) : text));
  return name.kind == TOK_ATTR && family_named(name.text);
}
