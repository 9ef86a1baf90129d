#include "reproduce/arguments.h"

#include "base/chars.h"
#include "model/view_target.h"

#include <math.h>
#include <stdlib.h>

// Allocators align to at least this, so an address's remainder can be restored by an offset.
enum { STORAGE_ALIGNMENT = 64 };

typedef struct {
  Arena *arena;
  Rebuild how;
  bool has_failed; // some part cannot be rebuilt, so the text is of no use
} Writer;

// These call each other for what a value holds. The parser bounds the depth.
typedef const char *Spelling(Writer *w, const Json *value);
static Spelling literal, argument;

static const char *fail(Writer *w) {
  w->has_failed = true;
  return "";
}

static Str text_at(const Writer *w, const Json *info, const char *key) {
  return json_text(w->arena, json_get(info, key));
}

static const char *call(Writer *w, const char *function, const char *inside) {
  return arena_printf(w->arena, "%s(%s)", function, inside).ptr;
}

static uint32_t code_point(Str sequence) {
  uint32_t point = (unsigned char)sequence.ptr[0] & (0xffU >> (sequence.len + 1));
  for (size_t i = 1; i < sequence.len; i++)
    point = point << 6 | (sequence.ptr[i] & 0x3f);
  return point;
}

const char *python_string(Arena *arena, Str text) {
  Buf out = {0};
  buf_add_char(&out, '"');
  for (size_t length; text.len; text = str_drop(text, MAX(length, 1))) {
    unsigned char c = (unsigned char)text.ptr[0];
    length = str_utf8_length(text);
    if (length > 1)
      buf_printf(&out, "\\U%08x", code_point(str_head(text, length)));
    else if (c < ' ' || c > '~')
      buf_printf(&out, "\\x%02x", c);
    else
      buf_printf(&out, c == '"' || c == '\\' ? "\\%c" : "%c", c);
  }
  buf_add_char(&out, '"');
  return buf_finish(&out, arena).ptr;
}

static bool is_number_char(char c) {
  return char_is_digit(c) || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E';
}

static bool is_number(Arena *arena, Str text) {
  char *end;
  return str_is_all(text, is_number_char) && !isnan(strtod(arena_str(arena, text).ptr, &end)) &&
         !*end;
}

static const char *number(Writer *w, Str text) {
  if (py_is_among(text, "nan inf -inf"))
    return call(w, "float", python_string(w->arena, text));
  return is_number(w->arena, text) ? arena_str(w->arena, text).ptr : fail(w);
}

static const char *integer(Writer *w, const Json *value) {
  Figure figure = json_integer(value);
  return figure.known ? arena_printf(w->arena, "%lld", (long long)figure.value).ptr : fail(w);
}

// "a, b"
static const char *items(Writer *w, const Json *list, Spelling *spell) {
  uint64_t constants = w->how.constant_items;
  w->how.constant_items = 0;
  w->has_failed |= !list || list->kind != JSON_ARRAY;
  Buf text = {0};
  for (const Json *item = list ? list->first : NULL; item && !w->has_failed; item = item->next) {
    bool is_constant = constants & 1 && !argument_is_wrapped(item) &&
                       (item->kind == JSON_NUMBER || json_get(item, "value"));
    buf_item(&text, ", ", is_constant ? "tl.constexpr(%s)" : "%s", spell(w, item));
    constants >>= 1;
  }
  return buf_finish(&text, w->arena).ptr;
}

static const char *tuple_of(Writer *w, const Json *list, Spelling *spell) {
  bool has_one = list && list->first && !list->first->next;
  return arena_printf(w->arena, "(%s%s)", items(w, list, spell), has_one ? "," : "").ptr;
}

static const char *list_of(Writer *w, const Json *list, Spelling *spell) {
  return arena_printf(w->arena, "[%s]", items(w, list, spell)).ptr;
}

// Of anything else, the text does not tell a string from an object.
static const char *wrapped_constant(Writer *w, Str inside) {
  bool is_word = py_is_among(inside, "True False None");
  return call(w, "tl.constexpr", is_word ? arena_str(w->arena, inside).ptr : number(w, inside));
}

static const char *literal(Writer *w, const Json *value) {
  Str text = json_text(w->arena, value);
  if (!value || value->kind == JSON_OBJECT)
    return fail(w);
  if (value->kind == JSON_ARRAY)
    return tuple_of(w, value, literal);
  if (value->kind == JSON_NUMBER)
    return number(w, value->raw);
  if (constexpr_inside(text).ptr)
    return wrapped_constant(w, constexpr_inside(text));
  if (str_eat(&text, S("triton.language.core.dtype('")))
    return call(w, "tl.dtype", python_string(w->arena, str_before(text, '\'')));
  if (value->kind == JSON_STRING)
    return python_string(w->arena, text);
  return value->kind == JSON_NULL ? "None" : json_is_true(value) ? "True" : "False";
}

static const char *list_literal(Writer *w, const Json *value) {
  return value->kind == JSON_ARRAY ? list_of(w, value, list_literal) : literal(w, value);
}

// What the trace knows of the contents: their saved file, or their range.
static void add_contents(Writer *w, Buf *text, const Json *info) {
  saved_write_argument(w->how.saved, text, info);
  const Json *low = json_get(info, "min"), *high = json_get(info, "max");
  if (low && high && is_number(w->arena, low->raw) && is_number(w->arena, high->raw))
    buf_printf(text, ", low=%.*s, high=%.*s", STR_ARG(low->raw), STR_ARG(high->raw));
}

// Triton takes any object with a dtype and an address, and only PyTorch's are rebuilt with data.
static const char *tensor(Writer *w, const Json *info) {
  Str dtype = text_at(w, info, "dtype"), base_dtype = text_at(w, info, "base_dtype"), seen_as = {0};
  if (str_starts(base_dtype, S("torch.")) && py_is_identifier(dtype)) { // triton.reinterpret
    seen_as = dtype;
    dtype = base_dtype;
  }
  bool is_torch = str_eat(&dtype, S("torch.")) && json_get(info, "stride");
  if (!w->how.saved || !py_is_identifier(dtype))
    return fail(w);
  Buf text = {0};
  buf_printf(&text, "\"%.*s\"", STR_ARG(dtype));
  if (is_torch)
    buf_printf(&text, ", %s, %s", list_of(w, json_get(info, "shape"), integer),
               list_of(w, json_get(info, "stride"), integer));
  int64_t offset = argument_address(info).value % STORAGE_ALIGNMENT;
  if (offset)
    buf_printf(&text, ", offset=%lld", (long long)offset);
  bool has_size = is_torch || json_get(info, "ptr_range"); // else AMD's backend assumes the worst
  if (w->how.needs_large_storage || !has_size ||
      json_integer(json_get(info, "storage_bytes")).value > INT32_MAX ||
      json_integer(json_get(info, "ptr_range")).value > INT32_MAX)
    buf_add(&text, S(", least_bytes=2**31"));
  if (is_torch && seen_as.len)
    buf_printf(&text, ", seen_as=\"%.*s\"", STR_ARG(seen_as));
  if (is_torch && !w->has_failed)
    add_contents(w, &text, info);
  return call(w, is_torch ? "_tensor" : "_Pointer", buf_finish(&text, w->arena).ptr);
}

// A call of one of Triton's classes: the arguments in `text`, and then its recorded members.
static const char *instance(Writer *w, const Json *info, Str usual_module, Buf *text) {
  Str module = text_at(w, info, "module");
  Str class = definitions_import(w->how.definitions, module.len ? module : usual_module,
                                 text_at(w, info, "type"));
  w->has_failed |= !class.len || (module.len && !str_starts(module, S("triton.")));
  JSON_EACH (member, json_get(info, "members")) {
    Str name = json_key_text(w->arena, member);
    w->has_failed |= !py_is_identifier(name);
    buf_item(text, ", ", "%.*s=%s", STR_ARG(name), argument(w, member));
  }
  return call(w, arena_str(w->arena, class).ptr, buf_finish(text, w->arena).ptr);
}

// Gluon's has a layout, which only the hook records.
static const char *descriptor(Writer *w, const Json *info) {
  static const char *const lists[] = {"shape", "strides", "block_shape"};
  if (!json_get(info, "members") && view_is_gluon(w->how.definitions->view))
    return fail(w);
  Buf text = {0};
  buf_add(&text, str_of(tensor(w, json_get(info, "base"))));
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    buf_printf(&text, ", %s", list_of(w, json_get(info, lists[i]), integer));
  if (str_eq(text_at(w, info, "padding"), S("nan")))
    buf_add(&text, S(", padding=\"nan\""));
  return instance(w, info, S("triton.tools.tensor_descriptor"), &text);
}

static bool is_tuple_char(char c) {
  return char_is_digit(c) || (c && strchr("(), -.", c));
}

// From Python's text for a value, such as "None", "fp16" or "JITFunction(module:name)".
static const char *from_repr(Writer *w, const Json *info) {
  Str text = text_at(w, info, "repr");
  if (constexpr_inside(text).ptr)
    return wrapped_constant(w, constexpr_inside(text));
  if (argument_is(info, "NoneType"))
    return "None";
  if (argument_is(info, "dtype") && py_is_identifier(text))
    return call(w, "tl.dtype", python_string(w->arena, text));
  if (w->how.saved && (str_starts(text, S("JITFunction(")) || json_get(info, "file"))) {
    Str name = str_before(str_after(text, S(":")), ')');
    name = str_drop(name, str_find_last_char(name, '.') + 1);
    name = definitions_add_function(w->how.definitions, name, info);
    return name.len ? arena_str(w->arena, name).ptr : fail(w);
  }
  if (!argument_is(info, "tuple") || !str_is_all(text, is_tuple_char) || str_ends(text, S("...")))
    return fail(w);
  definitions_import(w->how.definitions, S("ast"), (Str){0});
  return call(w, "ast.literal_eval", python_string(w->arena, text));
}

static const char *named_tuple(Writer *w, const Json *info) {
  definitions_import(w->how.definitions, S("collections"), (Str){0});
  const char *values = tuple_of(w, json_get(info, "items"), argument);
  return arena_printf(w->arena, "collections.namedtuple(%s, %s)%s",
                      python_string(w->arena, text_at(w, info, "type")),
                      list_of(w, json_get(info, "fields"), literal), values)
      .ptr;
}

// Triton hashes a constant's text, and an enum's or a torch.Size's is not that of its value.
static void doubt_class(Writer *w, const Json *info) {
  bool is_tuple = json_get(info, "items") && !json_get(info, "fields");
  Str name = text_at(w, info, is_tuple ? "type" : "class");
  if (w->how.is_constant && name.len && !str_eq(name, S("tuple")))
    definitions_doubt(w->how.definitions,
                      "a constant was a %.*s, and the script has only its value, %.*s",
                      STR_ARG(name), STR_ARG(str_head(argument_text(w->arena, info), 200)));
}

static const char *unwrapped(Writer *w, const Json *info) {
  const Json *value = json_get(info, "value");
  doubt_class(w, info);
  if (argument_is(info, "tensor"))
    return tensor(w, info);
  if (argument_is(info, "TensorDescriptor"))
    return descriptor(w, info);
  if (json_get(info, "members"))
    return str_ends(text_at(w, info, "type"), S("Layout")) ? instance(w, info, (Str){0}, &(Buf){0})
                                                           : fail(w);
  if (json_get(info, "elements"))
    return list_of(w, json_get(info, "elements"), argument);
  if (json_get(info, "fields"))
    return named_tuple(w, info);
  if (json_get(info, "items"))
    return tuple_of(w, json_get(info, "items"), argument);
  if (value && argument_is(info, "float")) {
    const char *text = number(w, json_display(w->arena, value));
    return json_integer(value).known ? arena_printf(w->arena, "%s.0", text).ptr : text;
  }
  return value ? literal(w, value) : from_repr(w, info);
}

static const char *argument(Writer *w, const Json *info) {
  const char *text = unwrapped(w, info);
  return json_is_true(json_get(info, "constexpr")) ? call(w, "tl.constexpr", text) : text;
}

static const char *spelled(Writer w, Spelling *spell, const Json *value) {
  const char *text = spell(&w, value);
  return w.has_failed ? NULL : text;
}

const char *python_literal(Arena *arena, const Json *value) {
  return spelled((Writer){arena}, literal, value);
}

const char *python_list_literal(Arena *arena, const Json *value) {
  return spelled((Writer){arena}, list_literal, value);
}

// The compiler's record of an object is only its text, which must not pass for a string.
static bool is_plain_constant(Arena *arena, const Json *info, const Json *constant) {
  return constant && (constant->kind != JSON_STRING || !info || argument_is(info, "constexpr") ||
                      str_starts(json_text(arena, constant), S("triton.language.core.dtype(")));
}

bool argument_is_wrapped(const Json *info) {
  return json_is_true(json_get(info, "constexpr")) || argument_is(info, "constexpr");
}

const char *argument_expression(Rebuild how, const Json *info, const Json *constant) {
  Arena *arena = how.definitions->arena;
  const char *text = spelled((Writer){arena, how}, argument, info);
  return text || !is_plain_constant(arena, info, constant) ? text : python_literal(arena, constant);
}
