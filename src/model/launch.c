#include "model/launch.h"

#include "base/buf.h"

#include <stdlib.h>

enum { FULL_ALIGNMENT = 16 };

// The names that are compared here never need an escape.
static Str unquoted(const Json *value) {
  bool is_string = value && value->kind == JSON_STRING && value->raw.len >= 2;
  return is_string ? (Str){value->raw.ptr + 1, value->raw.len - 2} : (Str){0};
}

static Argument argument_of(Str name, const Json *info) {
  Argument argument = {name, info};
  const Json *value = info && info->kind == JSON_NUMBER ? info : json_get(info, "value");
  if (value) {
    argument.integer =
        value->kind == JSON_BOOL ? figure_of(json_is_true(value)) : json_integer(value);
    return argument;
  }
  const Json *base = json_get(info, "base"), *tensor = base ? base : info;
  Figure count = json_integer(json_get(tensor, "numel")),
         size = json_integer(json_get(tensor, "element_size"));
  argument.address = argument_address(info);
  argument.bytes.known = count.known && size.known &&
                         !__builtin_mul_overflow(count.value, size.value, &argument.bytes.value);
  return argument;
}

static void read_grid(Launch *launch) {
  const Json *extent = launch->grid ? launch->grid->first : NULL;
  bool is_read = extent != NULL;
  int64_t programs = 1;
  for (size_t axis = 0; axis < GRID_AXES && is_read;
       axis++, extent = extent ? extent->next : NULL) {
    Figure each = launch->extents[axis] = extent ? json_integer(extent) : figure_of(1);
    is_read =
        each.known && each.value >= 0 && !__builtin_mul_overflow(programs, each.value, &programs);
  }
  launch->programs = is_read ? figure_of(programs) : (Figure){0};
}

// Each of TorchInductor's arguments may be in either list.
static void add_arguments(Arena *arena, Launch *launch, const Json *list) {
  bool may_repeat = launch->arguments.count > 0;
  JSON_EACH (member, list) {
    Str name = json_key_text(arena, member);
    if (str_eq(name, S("_note")))
      launch->note = json_text(arena, member);
    else if (name.len && !(may_repeat && launch_argument(launch, name)))
      VEC_PUSH(arena, &launch->arguments, argument_of(name, member));
  }
}

Launch launch_of(Arena *arena, const Json *record) {
  Launch launch = {.record = record, .grid = json_get(record, "grid")};
  read_grid(&launch);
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

static const Json *item_at(const Json *list, uint32_t index) {
  const Json *item = list ? list->first : NULL;
  for (; item && index; index--)
    item = item->next;
  return item;
}

// A named tuple's field, or a descriptor's list of sizes.
static const Json *field_of(const Json *info, Str name) {
  uint32_t index = 0;
  JSON_EACH (field, json_get(info, "fields"))
    if (index++, str_eq(unquoted(field), name))
      return item_at(json_get(info, "items"), index - 1);
  return !json_get(info, "base")         ? NULL
         : str_eq(name, S("shape"))      ? json_get(info, "shape")
         : str_starts(name, S("stride")) ? json_get(info, "strides")
                                         : NULL;
}

Str member_root(Str path) {
  return str_before(str_before(path, '.'), '[');
}

Argument launch_member(const Launch *launch, Str path) {
  Str rest = path, root = member_root(path);
  const Json *info = launch_argument(launch, root);
  for (rest = str_drop(rest, root.len); info && rest.len;) {
    uint32_t index;
    if (str_eat(&rest, S(".")))
      info = field_of(info, str_take_while(&rest, char_is_word));
    else if (str_eat(&rest, S("[")) && str_take_u32(&rest, &index) && str_eat(&rest, S("]")))
      info = item_at(info->kind == JSON_ARRAY ? info : json_get(info, "items"), index);
    else
      info = NULL;
  }
  return argument_of(path, info);
}

// One from each of `size` equal stretches. Its place there varies, or a sample would fall in step
// with a training loop and see the same launch each time.
uint32_t sample_index(uint32_t i, uint32_t size, uint32_t count) {
  uint64_t first = (uint64_t)i * count / size, end = ((uint64_t)i + 1) * count / size;
  return (uint32_t)(first + ((end - first) * (uint32_t)(i * 0x9e3779b9U) >> 32));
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

bool argument_is(const Json *info, const char *type) {
  return str_eq(unquoted(json_get(info, "type")), str_of(type));
}

Figure argument_address(const Json *info) {
  const Json *base = json_get(info, "base");
  Str digits = unquoted(json_get(base ? base : info, "data_ptr"));
  char *end = NULL; // the closing quote stops it
  uint64_t address = str_starts(digits, S("0x")) ? strtoull(digits.ptr, &end, 16) : 0;
  return end && end == str_end(digits) ? figure_of((int64_t)(address & INT64_MAX)) : (Figure){0};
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
  return str_eat(&text, S("constexpr[")) && str_eat_end(&text, S("]")) ? text : (Str){0};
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
