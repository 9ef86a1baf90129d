#include "base/buf.h"
#include "layout/family.h"

static void print_attr(Buf *out, const LayoutAttr *attr);
static void print_fields(Buf *out, const LayoutAttr *attr, bool grouped, bool after_braces);

static void print_list(Buf *out, const uint64_t *numbers, uint32_t count) {
  buf_add_char(out, '[');
  for (uint32_t i = 0; i < count; i++) {
    buf_add(out, i ? S(", ") : S(""));
    buf_add_int(out, (int64_t)numbers[i]);
  }
  buf_add_char(out, ']');
}

static void print_value(Buf *out, const LayoutAttr *attr, FieldKind kind, const Field *field) {
  const uint64_t *numbers = field->numbers.items;
  switch (kind) {
  case FIELD_FLAG:
    buf_add(out, numbers[0] ? S("true") : S("false"));
    break;
  case FIELD_WORD:
    buf_add(out, field->text);
    break;
  case FIELD_NUMBERS:
  case FIELD_SIZES:
  case FIELD_ORDER:
    print_list(out, numbers, field->numbers.count);
    break;
  case FIELD_BASES:
    buf_add_char(out, '[');
    for (uint32_t first = 0; first < field->numbers.count; first += attr->rank) {
      buf_add(out, first ? S(", ") : S(""));
      print_list(out, &numbers[first], attr->rank);
    }
    buf_add_char(out, ']');
    break;
  case FIELD_PARENT:
    print_attr(out, attr->parent);
    break;
  case FIELD_GROUP:
    buf_add_char(out, '{');
    print_fields(out, attr, true, false);
    buf_add_char(out, '}');
    break;
  default:
    buf_add_int(out, (int64_t)numbers[0]);
  }
}

static bool is_trivial(FieldKind kind, const Field *field) {
  VEC_EACH (const uint64_t, number, &field->numbers)
    if (kind == FIELD_BASES || *number != (kind == FIELD_SIZES))
      return false;
  return true;
}

static bool is_hidden(const LayoutAttr *attr, const FieldSpec *spec, const Field *field) {
  if (!field->present)
    return !spec->shown;
  if (spec->describes_ctas)
    return is_trivial(FIELD_SIZES, attr_field(attr, "CTAsPerCGA")) && !attr->shows_ctas;
  return spec->hides_trivial && is_trivial(spec->kind, field);
}

static void print_fields(Buf *out, const LayoutAttr *attr, bool grouped, bool after_braces) {
  bool first = !after_braces;
  for (const FieldSpec *spec = attr->family->fields; spec->name; spec++) {
    const Field *field = &attr->fields[spec - attr->family->fields];
    if (spec->grouped != grouped || spec->after_braces != after_braces ||
        is_hidden(attr, spec, field))
      continue;
    size_t start = out->len;
    buf_printf(out, spec->tight ? "%s%s=" : "%s%s = ", first ? "" : ", ", spec->name);
    size_t value_start = out->len;
    if (field->present)
      print_value(out, attr, spec->kind, field);
    else
      buf_add(out, str_of(spec->shown));
    if (spec->assumed && str_eq(str_drop(buf_str(out), value_start), str_of(spec->assumed)))
      out->len = start;
    else
      first = false;
  }
}

static void print_attr(Buf *out, const LayoutAttr *attr) {
  buf_printf(out, "%.*s<", STR_ARG(attr->name));
  for (unsigned i = 0; i < attr->pad_count; i++)
    buf_printf(out, "%s%u:+%u%s", i ? ", " : "[", attr->pads[i].interval, attr->pads[i].amount,
               i + 1 == attr->pad_count ? "] " : "");
  buf_add(out, attr->family->no_braces ? S("") : S("{"));
  print_fields(out, attr, false, false);
  buf_add(out, attr->family->no_braces ? S("") : S("}"));
  print_fields(out, attr, false, true);
  buf_add_char(out, '>');
}

Str layout_attr_text(Arena *arena, const LayoutAttr *attr) {
  Buf out = {0};
  print_attr(&out, attr);
  return buf_finish(&out, arena);
}
