#include "reproduce/call.h"

#include "model/view_target.h"
#include "reproduce/assumed.h"
#include "reproduce/options.h"

typedef struct {
  Definitions *all;
  SavedTensors *saved;
  const Launch *launch;
  Buf text;
  Buf unspecialized, unaligned; // parameters, quoted
} Caller;

// What the user must fill in.
static const char *or_blank(const char *expression) {
  return expression ? expression : "...";
}

static const char *value_text(const Caller *c, Str name, const Json *info, Assumed assumed) {
  Rebuild how = {c->all, c->saved, assumed.constant != NULL, assumed.needs_large_storage,
                 assumed.constant_items};
  const char *text = argument_expression(how, info, assumed.constant);
  if (!text)
    definitions_doubt(c->all, "the argument %.*s %s%.*s; give it a value", STR_ARG(name),
                      info ? "cannot be rebuilt from " : "was not recorded",
                      STR_ARG(str_head(argument_text(c->all->arena, info), 200)));
  return or_blank(text);
}

static const char *grid_text(const Caller *c, bool in_full) {
  const Figure *extents = c->launch->extents;
  if (!c->launch->programs.known) {
    definitions_doubt(c->all, "the grid was not recorded, so the script has one program");
    return "(1, 1, 1)";
  }
  Str full = arena_printf(c->all->arena, "(%lld, %lld, %lld)", (long long)extents[0].value,
                          (long long)extents[1].value, (long long)extents[2].value);
  return in_full ? full.ptr : or_blank(python_literal(c->all->arena, c->launch->grid));
}

// A launch that Triton specialises

// A keyword such as num_stages sets the option of that name too, so a parameter that differs from
// the option was given by position. So then were those before it.
static uint32_t positional_count(const Definitions *all, const Launch *launch) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < all->parameters.count; i++) {
    const Parameter *parameter = &all->parameters.items[i];
    const Json *option = json_member(all->arena, all->metadata, parameter->name);
    const Json *value = json_get(launch_argument(launch, parameter->name), "value");
    bool is_option = str_eq(parameter->name, S("num_warps"))
                         ? json_integer(value).value == view_requested_warps(all->view).value
                         : value && option && str_eq(value->raw, option->raw);
    if (parameter->is_positional || (option && !is_option))
      count = i + 1;
    if (parameter->is_starred)
      break;
  }
  return count;
}

static void write_parameter(Caller *c, uint32_t position, bool by_position) {
  const Parameter *parameter = &c->all->parameters.items[position];
  Str name = parameter->name;
  const Json *info = launch_argument(c->launch, name);
  Assumed assumed = assumed_of(c->all, position, info);
  if (!info && !assumed.constant && parameter->has_default && !by_position)
    return;
  if (assumed.is_unspecialized || assumed.is_unaligned)
    buf_item(assumed.is_unaligned ? &c->unaligned : &c->unspecialized, ", ", "\"%.*s\"",
             STR_ARG(name));
  const char *value = value_text(c, name, info, assumed), *star = parameter->is_starred ? "*" : "";
  if (!parameter->is_constexpr && constant_is_forced(assumed.constant) &&
      !argument_is_wrapped(info))
    value = arena_printf(c->all->arena, "tl.constexpr(%s)", value).ptr;
  if (by_position)
    buf_printf(&c->text, "        %s%s,  # %.*s\n", star, value, STR_ARG(name));
  else
    buf_printf(&c->text, "        %s%.*s=%s,\n", star, STR_ARG(name), value);
}

static void write_launch(Caller *c) {
  Definitions *all = c->all;
  buf_printf(&c->text, "    _compiled = %.*s[%s](\n", STR_ARG(all->kernel_name),
             grid_text(c, false));
  Interner taken = {0};
  for (uint32_t i = 0, count = positional_count(all, c->launch); i < all->parameters.count; i++) {
    write_parameter(c, i, i < count);
    intern(all->arena, &taken, all->parameters.items[i].name);
  }
  write_options(all, &c->text, &taken);
}

// A compile from the recorded signature

static bool is_path_char(char c) {
  return char_is_digit(c) || c == ',' || c == ' ';
}

// The inside of a key such as "(3,)" or "(3, 1)", or the zero Str.
static Str path_of(const Json *member) {
  Str rest = member->key;
  Str path = str_eat(&rest, S("\"(")) ? str_take_while(&rest, is_path_char) : (Str){0};
  return str_eq(rest, S(")\"")) ? path : (Str){0};
}

static bool is_keyed_by_paths(const Json *table) {
  JSON_EACH (member, table)
    if (!path_of(member).len)
      return false;
  return table && table->kind == JSON_OBJECT;
}

// The compiler's record of a string or a tuple may stand for an object, which the launch's tells.
static void write_constants(Caller *c) {
  const Parameters *parameters = &c->all->parameters;
  JSON_EACH (constant, json_get(c->all->metadata, "src_constants")) {
    Str path = path_of(constant), rest = path;
    uint32_t position;
    bool is_whole =
        str_take_u32(&rest, &position) && str_eq(rest, S(",")) && position < parameters->count;
    Str name = is_whole ? parameters->items[position].name : path;
    const Json *info = is_whole ? launch_argument(c->launch, name) : NULL;
    bool is_plain = constant->kind < JSON_STRING && !argument_is_wrapped(info);
    buf_printf(&c->text, "(%.*s): %s%s", STR_ARG(path),
               value_text(c, name, is_plain ? NULL : info, (Assumed){.constant = constant}),
               constant->next ? ", " : "");
  }
}

// Triton hashes their text, in which a list is no tuple. The hook keeps it where it has tuples.
static void write_attributes(Definitions *all, Buf *out) {
  Str text = json_text(all->arena, json_get(all->metadata, "src_attrs_text"));
  if (text.len) {
    definitions_import(all, S("ast"), (Str){0});
    buf_printf(out, "        ast.literal_eval(%s),\n", python_string(all->arena, text));
    return;
  }
  buf_add(out, S("        {\n"));
  JSON_EACH (attributes, json_get(all->metadata, "src_attrs"))
    buf_printf(out, "            (%.*s): %s,\n", STR_ARG(path_of(attributes)),
               or_blank(python_list_literal(all->arena, attributes)));
  buf_add(out, S("        },\n"));
}

static void write_direct(Caller *c, const Json *signature) {
  Definitions *all = c->all;
  Buf *out = &c->text;
  buf_printf(out, "    _compiled = _compile(\n        %.*s,\n        {\n",
             STR_ARG(all->kernel_name));
  JSON_EACH (type, signature)
    buf_printf(out, "            %s: %s,\n",
               python_string(all->arena, json_key_text(all->arena, type)),
               or_blank(python_literal(all->arena, type)));
  buf_add(out, S("        },\n        {"));
  write_constants(c);
  buf_add(out, S("},\n"));
  write_attributes(all, out);
  write_options(all, out, &(Interner){0});
  buf_printf(out, "    )\n    _compiled[%s](\n", grid_text(c, true));
  for (uint32_t i = 0; i < all->parameters.count; i++) {
    Str name = all->parameters.items[i].name;
    const Json *info = launch_argument(c->launch, name);
    Assumed assumed = {.constant = assumed_of(all, i, info).constant};
    if (json_member(all->arena, signature, name))
      buf_printf(out, "        %s,  # %.*s\n", value_text(c, name, info, assumed), STR_ARG(name));
  }
}

static Str jit_options(Caller *c) {
  Arena *arena = c->all->arena;
  Buf text = {0};
  if (c->unspecialized.len)
    buf_printf(&text, "do_not_specialize=[%s]", buf_finish(&c->unspecialized, arena).ptr);
  if (c->unaligned.len)
    buf_item(&text, ", ", "do_not_specialize_on_alignment=[%s]",
             buf_finish(&c->unaligned, arena).ptr);
  Str name = view_kernel(c->all->view)->name;
  if (!str_eq(name, c->all->kernel.binding->name))
    buf_item(&text, ", ", "repr=lambda _: %s", python_string(arena, name));
  return buf_finish(&text, arena);
}

Call call_of(Definitions *all, SavedTensors *saved, const Launch *launch) {
  Caller c = {all, saved, launch};
  const Json *signature = json_get(all->metadata, "src_signature");
  const Json *attributes = json_get(all->metadata, "src_attrs");
  bool is_direct = all->origin.is_direct && signature && signature->kind == JSON_OBJECT &&
                   is_keyed_by_paths(attributes) && !view_is_gluon(all->view) &&
                   is_keyed_by_paths(json_get(all->metadata, "src_constants"));
  if (is_direct)
    write_direct(&c, signature);
  else
    write_launch(&c);
  buf_add(&c.text, S("    )\n"));
  if (all->origin.is_direct && !is_direct)
    definitions_doubt(all,
                      "the program chose its argument types itself, as torch.compile does, and the "
                      "script leaves them to Triton, so its hash may differ");
  else if (!attributes)
    definitions_doubt(
        all, "what Triton assumed of its arguments was not recorded, so its hash may differ");
  return (Call){buf_finish(&c.text, all->arena), jit_options(&c), is_direct};
}
