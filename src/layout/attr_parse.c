#include "ir/mlir_lexer.h"
#include "layout/family.h"

// Real parents nest three deep. This also ends an alias that names itself.
enum { MAX_NESTING = 32 };

// Each attribute and each field is read with a copy of its own.
typedef struct {
  Reporter *reporter;
  const MlirModule *module;
  MlirLexer *lexer;
  unsigned depth;
  LayoutAttr *attr;
  const FieldSpec *spec; // NULL outside a field
  Field *field;
  Figure width; // of the field's first basis
} Parser;

typedef bool ItemParser(Parser *p);

static const LayoutAttr *parse_attr(Parser p);
static bool parse_field(Parser *outer);

static Str here(const Parser *p) {
  return mlir_peek(*p->lexer).text;
}

static bool expect(Parser *p, char c) {
  return mlir_skip_punct(p->lexer, c) || report(p->reporter, here(p), "expected `%c`", c);
}

// items ::= item (`,` item)*
static bool parse_items(Parser *p, ItemParser *parse_item) {
  do
    if (!parse_item(p))
      return false;
  while (mlir_skip_punct(p->lexer, ','));
  return true;
}

// list ::= opener items? closer
static bool parse_list(Parser *p, char opener, ItemParser *parse_item, char closer) {
  if (!expect(p, opener))
    return false;
  if (!mlir_is_punct(mlir_peek(*p->lexer), closer) && !parse_items(p, parse_item))
    return false;
  return mlir_skip_punct(p->lexer, closer) ||
         report(p->reporter, here(p), "expected `,` or `%c`", closer);
}

static bool parse_integer(Parser *p, FieldKind kind, uint64_t *number) {
  MlirToken token = mlir_next(p->lexer);
  int64_t value;
  if (token.kind != TOK_NUMBER || !str_to_i64(token.text, &value) ||
      (uint64_t)value > MAX_FIELD_NUMBER)
    return report(p->reporter, token.text, "expected a whole number from 0 to 2^31");
  *number = (uint64_t)value;
  if ((kind == FIELD_SIZE || kind == FIELD_SIZES) && !is_power_of_two(*number))
    return report(p->reporter, token.text, "%.*s is not a power of two", STR_ARG(token.text));
  return kind != FIELD_COUNT || value > 0 || report(p->reporter, token.text, "expected 1 or more");
}

// number ::= integer (`:` type)?
static bool parse_number(Parser *p) {
  uint64_t number = 0;
  if (!parse_integer(p, p->spec->kind, &number))
    return false;
  VEC_PUSH(p->reporter->arena, &p->field->numbers, number);
  return !mlir_skip_punct(p->lexer, ':') || mlir_next(p->lexer).kind == TOK_IDENT ||
         report(p->reporter, here(p), "expected an integer type before this");
}

// flag ::= `true` | `false`
static bool parse_flag(Parser *p) {
  Str text = mlir_next(p->lexer).text;
  bool is_true = str_eq(text, S("true")) || str_eq(text, S("1"));
  VEC_PUSH(p->reporter->arena, &p->field->numbers, is_true);
  return is_true || str_eq(text, S("false")) || str_eq(text, S("0")) ||
         report(p->reporter, text, "expected `true` or `false`");
}

static bool parse_basis(Parser *p) {
  Str start = here(p);
  uint32_t before = p->field->numbers.count;
  if (!parse_list(p, '[', parse_number, ']'))
    return false;
  uint32_t width = p->field->numbers.count - before;
  p->width = figure_or(p->width, figure_of(width));
  return width == p->width.value ||
         report(p->reporter, str_between(start.ptr, p->lexer->at),
                "expected %d coordinates, as in the first basis", (int)p->width.value);
}

static bool parse_value(Parser *p) {
  switch (p->spec->kind) {
  case FIELD_FLAG:
    return parse_flag(p);
  case FIELD_WORD: {
    MlirToken word = mlir_next(p->lexer);
    return word.kind == TOK_IDENT || report(p->reporter, word.text, "expected a name");
  }
  case FIELD_NUMBERS:
  case FIELD_SIZES:
  case FIELD_ORDER:
    return parse_list(p, '[', parse_number, ']');
  case FIELD_BASES:
    return parse_list(p, '[', parse_basis, ']');
  case FIELD_PARENT:
    p->attr->parent = parse_attr(*p);
    return p->attr->parent != NULL;
  case FIELD_GROUP:
    return parse_list(p, '{', parse_field, '}');
  default:
    return parse_number(p);
  }
}

static bool is_permutation(const Field *field) {
  uint64_t seen = 0;
  VEC_EACH (const uint64_t, axis, &field->numbers)
    seen |= *axis < field->numbers.count ? bit_at((unsigned)*axis) : 0;
  return seen == bits_below(field->numbers.count);
}

// The first field that has an item for each axis gives the rank.
static bool check_rank(Parser *p) {
  if (!p->width.known && p->spec->kind != FIELD_SIZES && p->spec->kind != FIELD_ORDER)
    return true;
  uint32_t rank = p->width.known ? (uint32_t)p->width.value : p->field->numbers.count;
  Str text = p->field->text;
  if (rank < 1 || rank > LAYOUT_MAX_RANK)
    return report(p->reporter, text, "a layout has from 1 to %d axes", LAYOUT_MAX_RANK);
  if (p->attr->rank && rank != p->attr->rank)
    return report(p->reporter, text, "`%s` has rank %u, and the fields before it have rank %u",
                  p->spec->name, rank, p->attr->rank);
  p->attr->rank = rank;
  return p->spec->kind != FIELD_ORDER || is_permutation(p->field) ||
         report(p->reporter, text, "`%s` must list each axis from 0 to %u once", p->spec->name,
                rank - 1);
}

// field ::= name `=` value
static bool parse_field(Parser *outer) {
  Parser p = *outer;
  const Family *family = p.attr->family;
  MlirToken name = mlir_next(p.lexer);
  if (name.kind != TOK_IDENT)
    return report(p.reporter, name.text, "expected the name of a field");
  bool grouped = outer->spec != NULL;
  p.spec = family->fields;
  while (p.spec->name && (p.spec->grouped != grouped || !str_eq(name.text, str_of(p.spec->name))))
    p.spec++;
  if (!p.spec->name)
    return report(p.reporter, name.text, "%s has no field `%.*s`", family->name,
                  STR_ARG(name.text));
  p.field = &p.attr->fields[p.spec - family->fields];
  if (p.field->present)
    return report(p.reporter, name.text, "`%s` is given twice", p.spec->name);
  p.field->present = true;
  if (!expect(&p, '='))
    return false;
  Str start = here(&p);
  if (!parse_value(&p))
    return false;
  p.field->text = str_between(start.ptr, p.lexer->at);
  return check_rank(&p);
}

// pad ::= integer `:` `+` integer
static bool parse_pad(Parser *p) {
  uint64_t interval = 0, amount = 0;
  if (p->attr->pad_count == LAYOUT_MAX_PADS)
    return report(p->reporter, here(p), "the limit is %d paddings", LAYOUT_MAX_PADS);
  if (!parse_integer(p, FIELD_SIZE, &interval) || !expect(p, ':') || !expect(p, '+') ||
      !parse_integer(p, FIELD_SIZE, &amount))
    return false;
  p->attr->pads[p->attr->pad_count++] = (Pad){(uint32_t)interval, (uint32_t)amount};
  return true;
}

// body ::= `<` (`[` pads `]`)? `{` fields? `}` (`,` fields)? `>` | `<` fields? `>`
static bool parse_body(Parser *p) {
  if (p->attr->family->no_braces)
    return parse_list(p, '<', parse_field, '>');
  return expect(p, '<') && (!p->attr->family->has_pads || parse_list(p, '[', parse_pad, ']')) &&
         parse_list(p, '{', parse_field, '}') &&
         (!mlir_skip_punct(p->lexer, ',') || parse_items(p, parse_field)) && expect(p, '>');
}

static bool check(Reporter *reporter, LayoutAttr *attr) {
  const Family *family = attr->family;
  for (size_t i = 0; family->fields[i].name; i++)
    if (family->fields[i].required && !attr->fields[i].present)
      return report(reporter, attr->name, "%s needs `%s`", family->name, family->fields[i].name);
  if (family->finish && !family->finish(reporter, attr))
    return false;
  return attr->rank || report(reporter, attr->name, "nothing in this layout gives its rank");
}

static const LayoutAttr *parse_whole(Parser p, Str text) {
  MlirLexer lexer = mlir_lexer(text.ptr ? text : S(""));
  p.lexer = &lexer;
  const LayoutAttr *attr = parse_attr(p);
  if (attr && mlir_peek(lexer).kind != TOK_END) {
    report(p.reporter, here(&p), "unexpected text after the layout");
    return NULL;
  }
  return attr;
}

// attr ::= alias | `#` dialect `.` family body
static const LayoutAttr *parse_attr(Parser p) {
  MlirToken token = mlir_next(p.lexer);
  Str name = token.text;
  const MlirAlias *alias = p.module ? mlir_alias(p.module, name) : NULL;
  if (token.kind != TOK_ATTR) {
    report(p.reporter, name, "expected a layout, such as #ttg.blocked<{...}>");
  } else if (++p.depth > MAX_NESTING) {
    report(p.reporter, name, "layouts nest more than %d deep", MAX_NESTING);
  } else if (alias) {
    return parse_whole(p, alias->value);
  } else if (family_named(name)) {
    p.attr = attr_new(p.reporter->arena, name);
    p.spec = NULL;
    return parse_body(&p) && check(p.reporter, p.attr) ? p.attr : NULL;
  } else {
    report(p.reporter, name,
           str_contains(name, S(".")) ? "%.*s is not a layout that irlens knows"
                                      : "the alias %.*s is not defined",
           STR_ARG(name));
  }
  return NULL;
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
