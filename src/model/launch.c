#include "model/launch.h"

#include "base/buf.h"

enum { FULL_ALIGNMENT = 16 };

// Each of TorchInductor's arguments may be in either list.
static void add_arguments(Arena *arena, Launch *launch, const Json *list) {
  bool may_repeat = launch->arguments.count > 0;
  JSON_EACH (member, list) {
    Str name = json_key_text(arena, member);
    if (str_eq(name, S("_note")))
      launch->note = json_text(arena, member);
    else if (name.len && !(may_repeat && launch_argument(launch, name)))
      VEC_PUSH(arena, &launch->arguments, (Argument){name, member});
  }
}

Launch launch_of(Arena *arena, const Json *record) {
  Launch launch = {.record = record, .grid = json_get(record, "grid")};
  add_arguments(arena, &launch, json_get(record, "extracted_args"));
  add_arguments(arena, &launch, json_get(record, "extracted_inductor_args"));
  return launch;
}

Launch launch_read(Arena *arena, const TraceRecord *record, Warnings *warnings) {
  static const char *const skipped[] = {"\"stack\"", "\"compilation_metadata\"", NULL};
  return launch_of(arena, record_read(arena, record, skipped, warnings).root);
}

const Json *launch_argument(const Launch *launch, Str name) {
  VEC_EACH (const Argument, argument, &launch->arguments)
    if (str_eq(argument->name, name))
      return argument->info;
  return NULL;
}

Figure launch_programs(const Launch *launch) {
  Figure product = {1, launch->grid && launch->grid->first};
  JSON_EACH (extent, launch->grid) {
    Figure each = json_integer(extent);
    if (!each.known || each.value < 0 ||
        __builtin_mul_overflow(product.value, each.value, &product.value))
      return (Figure){0};
  }
  return product.known ? product : (Figure){0};
}

static void add_joined(Buf *text, const Json *list, Str separator) {
  JSON_EACH (item, list) {
    buf_add(text, item->raw);
    buf_add(text, item->next ? separator : S(""));
  }
}

Str launch_grid_text(Arena *arena, const Launch *launch) {
  Buf text = {0};
  add_joined(&text, launch->grid, S(" x "));
  return buf_finish(&text, arena);
}

// The names that are compared here never need an escape.
static Str unquoted(const Json *value) {
  bool is_string = value && value->kind == JSON_STRING && value->raw.len >= 2;
  return is_string ? (Str){value->raw.ptr + 1, value->raw.len - 2} : (Str){0};
}

bool argument_is(const Json *info, const char *type) {
  return str_eq(unquoted(json_get(info, "type")), str_of(type));
}

Figure argument_address(const Json *info) {
  const Json *base = json_get(info, "base");
  Str digits = unquoted(json_get(base ? base : info, "data_ptr"));
  if (!str_eat(&digits, S("0x")) || !digits.len)
    return (Figure){0};
  uint64_t address = 0;
  for (size_t i = 0; i < digits.len; i++) {
    if (char_hex_value(digits.ptr[i]) < 0)
      return (Figure){0};
    address = address << 4 | (unsigned)char_hex_value(digits.ptr[i]);
  }
  return figure_of((int64_t)(address & INT64_MAX));
}

Figure argument_alignment(const Json *info) {
  Figure address = argument_address(info);
  return address.known ? figure_of(1 << __builtin_ctzll((uint64_t)address.value | FULL_ALIGNMENT))
                       : address;
}

static void add_list(Buf *text, Str label, const Json *list) {
  buf_add(text, label);
  buf_add_char(text, '[');
  add_joined(text, list, S(", "));
  buf_add_char(text, ']');
}

static void add_tensor(Buf *text, const Json *info) {
  const Json *base = json_get(info, "base"), *dense = json_get(info, "is_contiguous");
  const Json *strides = json_get(info, base ? "strides" : "stride");
  Str dtype = unquoted(json_get(base ? base : info, "dtype"));
  str_eat(&dtype, S("torch."));
  buf_add(text, base ? S("descriptor of ") : S(""));
  if (json_get(info, "shape"))
    add_list(text, dtype, json_get(info, "shape"));
  else
    buf_printf(text, "pointer to %.*s", STR_ARG(dtype));
  if (strides && !json_is_true(dense))
    add_list(text, S(" strides "), strides);
  if (base)
    add_list(text, S(" in blocks of "), json_get(info, "block_shape"));
  Figure alignment = argument_alignment(info);
  if (alignment.known && alignment.value < FULL_ALIGNMENT)
    buf_printf(text, ", aligned to %d byte%s", (int)alignment.value,
               alignment.value > 1 ? "s" : "");
}

// The parser bounds the depth.
static Str tuple_text(Arena *arena, const Json *items, const Json *fields) {
  Buf text = {0};
  const Json *field = fields ? fields->first : NULL;
  buf_add_char(&text, '(');
  JSON_EACH (item, items) {
    if (field) {
      buf_printf(&text, "%.*s=", STR_ARG(json_text(arena, field)));
      field = field->next;
    }
    buf_add(&text, argument_text(arena, item));
    buf_add(&text, item->next ? S(", ") : item == items->first && !fields ? S(",") : S(""));
  }
  buf_add_char(&text, ')');
  return buf_finish(&text, arena);
}

Str constexpr_inside(Str text) {
  return str_eat(&text, S("constexpr[")) && str_ends(text, S("]")) ? str_head(text, text.len - 1)
                                                                   : (Str){0};
}

Str argument_text(Arena *arena, const Json *info) {
  const Json *value = json_get(info, "value"), *repr = json_get(info, "repr");
  if (json_get(info, "items"))
    return tuple_text(arena, json_get(info, "items"), json_get(info, "fields"));
  if (json_get(info, "shape") || (argument_is(info, "tensor") && json_get(info, "dtype"))) {
    Buf text = {0};
    add_tensor(&text, info);
    return buf_finish(&text, arena);
  }
  if (value && value->kind == JSON_BOOL)
    return json_is_true(value) ? S("True") : S("False");
  Str text = json_display(arena, value ? value : repr ? repr : json_get(info, "type"));
  if (value && argument_is(info, "str"))
    return arena_printf(arena, "\"%.*s\"", STR_ARG(text));
  return constexpr_inside(text).ptr ? constexpr_inside(text) : text;
}
