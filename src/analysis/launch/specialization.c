#include "analysis/launch/specialization.h"

#include "analysis/access/names/naming.h"
#include "analysis/counts/config.h"
#include "analysis/launch/program.h"
#include "analysis/launch/stage_head.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_loc.h"
#include "ir/mlir_type.h"
#include "model/view_python.h"
#include "model/view_target.h"

typedef struct {
  Arena *arena, *scratch;
  KernelView *view;
  StrVec parameters;
  Specialization result;
} Reader;

const Trait *specialization_trait(const Specialization *specialization, Str name) {
  uint32_t index = map_get(&specialization->by_name, name);
  return index == NO_INDEX ? NULL : &specialization->traits.items[index];
}

Str setting_as_python(Str value) {
  static const Str words[][2] = {{S_INIT("true"), S_INIT("True")},
                                 {S_INIT("false"), S_INIT("False")},
                                 {S_INIT("null"), S_INIT("None")}};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (str_eq(value, words[i][0]))
      return words[i][1];
  return str_eat(&value, S("triton.language.core.dtype('")) ? str_before(value, '\'') : value;
}

static Trait *trait_named(Reader *r, Str name) {
  uint32_t index = map_get(&r->result.by_name, name);
  if (index == NO_INDEX) {
    name = arena_str(r->arena, name);
    index = *map_at(r->arena, &r->result.by_name, name) = r->result.traits.count;
    VEC_PUSH(r->arena, &r->result.traits, (Trait){name});
  }
  return &r->result.traits.items[index];
}

static Str name_at(const Reader *r, const Json *member) {
  Str key = member->key.len ? json_key_text(r->scratch, member) : member->raw;
  return config_argument_name(r->scratch, key, r->parameters);
}

static void set_constant(Reader *r, Str name, Str value, bool is_option) {
  Trait *trait = trait_named(r, name);
  *trait = (Trait){trait->name, arena_str(r->arena, setting_as_python(value)), is_option};
}

static IdRange parameters_of(const MlirModule *module) {
  OpId function = launched_function(module);
  BlockId entry = function == NO_INDEX ? NO_INDEX : mlir_entry_block(module, function, 0);
  return entry == NO_INDEX ? (IdRange){0} : module->blocks.items[entry].arguments;
}

// A parameter is located at its `def`. Where the trace has that statement, no more is read.
static StrVec python_parameters(KernelView *view, const MlirModule *head) {
  Arena *arena = view_arena(view);
  IdRange values = parameters_of(head);
  Source source = {0};
  if (values.count) {
    Str loc = mlir_split_declaration(head->values.items[values.first].declaration).loc;
    source = mlir_location(arena, head, loc).source;
  }
  Frame definition = source.count ? source.frames[0] : view_definition(view);
  const RecordedPython *recorded = &view_kernel(view)->python;
  Str code = {0}, line;
  if (!view_model(view)->python.disabled && str_eq(recorded->path, definition.file))
    code = blob_load(arena, &recorded->code, view_warnings(view));
  for (uint32_t at = recorded->first_line; at != definition.line && str_next_line(&code, &line);)
    at++;
  PyLine def = {python_tokens(arena, code)};
  return py_is(def.tokens, "def") ? def_parameter_names(arena, &def)
                                  : view_python_parameters(view, &definition);
}

// A tuple's type is the list of its items'. The parser bounds the depth.
// NOLINTNEXTLINE(misc-no-recursion)
static void read_type(Reader *r, Str name, const Json *type) {
  uint32_t index = 0;
  if (type->kind != JSON_ARRAY)
    trait_named(r, name)->type = arena_str(r->arena, json_text(r->scratch, type));
  else
    JSON_EACH (item, type)
      read_type(r, arena_printf(r->scratch, "%.*s[%u]", STR_ARG(name), index++), item);
}

// Empty for any other.
static Str scalar_type(Arena *arena, const MlirType *type) {
  Str pointee = mlir_pointee(type->element);
  if (type->kind != TYPE_SCALAR)
    return (Str){0};
  return pointee.len ? arena_printf(arena, "*%.*s", STR_ARG(pointee))
                     : arena_str(arena, type->element);
}

// The parameters that are no constants. A tuple gives those of its items that have traits, which
// were read in order.
static StrVec passed_names(const Reader *r) {
  StrVec passed = {0};
  const Trait *traits = r->result.traits.items;
  uint32_t next = 0;
  VEC_EACH (const Str, name, &r->parameters) {
    uint32_t first = next;
    for (; next < r->result.traits.count && str_eq(member_root(traits[next].name), *name); next++)
      if (!traits[next].constant.ptr)
        VEC_PUSH(r->scratch, &passed, traits[next].name);
    const Trait *own = specialization_trait(&r->result, *name);
    if (next == first && !(own && own->constant.ptr))
      VEC_PUSH(r->scratch, &passed, *name);
  }
  return passed;
}

// TritonParse records no signature. The IR has what is passed, in order, unless a descriptor has
// become several parameters. Only then do their names take all of it.
static void read_types_of_ir(Reader *r, const MlirModule *head) {
  StrVec passed = passed_names(r);
  bool is_in_step = passed.count == parameters_of(head).count;
  const MlirModule *module = is_in_step ? head : view_module(r->view, STAGE_TTIR);
  IdRange values = parameters_of(module);
  for (uint32_t i = 0; i < values.count; i++) {
    Str type = scalar_type(r->arena, mlir_type_of(module, values.first + i));
    Str name = is_in_step ? passed.items[i]
                          : name_of_parameter(view_namer(r->view, STAGE_TTIR), values.first + i);
    // The namer only guesses at a tuple's items.
    bool is_sure = is_in_step || !passed.count || str_is_any(name, passed.items, passed.count);
    if (is_sure && name.len && type.len)
      trait_named(r, name)->type = type;
  }
}

static void note_property(Trait *trait, Str property) {
  trait->is_multiple |= py_is_among(property, "tt.divisibility divisible_by_16");
  trait->is_small |= str_eq(property, S("tt.pointer_range"));
}

static AttrsForm form_of(const Json *attrs) {
  return json_get(attrs, "arg_properties")    ? ATTRS_OF_3_2
         : json_get(attrs, "divisible_by_16") ? ATTRS_OF_3_1
                                              : ATTRS_BY_POSITION;
}

static void read_given(Reader *r) {
  const Json *metadata = view_metadata(r->view), *attrs = json_get(metadata, "src_attrs");
  AttrsForm form = r->result.form = form_of(attrs);
  JSON_EACH (member, form == ATTRS_OF_3_2 ? json_get(attrs, "arg_properties") : attrs) {
    Trait *own = form == ATTRS_BY_POSITION ? trait_named(r, name_at(r, member)) : NULL;
    JSON_EACH (item, member)
      if (own)
        note_property(own, json_text(r->scratch, item->first));
      else
        note_property(trait_named(r, name_at(r, item)), json_key_text(r->scratch, member));
  }
  JSON_EACH (constant, json_get(metadata, "src_constants"))
    set_constant(r, name_at(r, constant), json_display(r->scratch, constant), false);
}

static void read_examples(Reader *r) {
  const TraceRecords *records = &kernel_events(view_kernel(r->view))->launches;
  if (!records->count)
    return;
  Launch launch = launch_read(r->scratch, records->items, view_warnings(r->view));
  VEC_EACH (Trait, trait, &r->result.traits)
    if (!trait->constant.ptr)
      trait->example = launch_member(&launch, trait->name).integer;
}

// An argument of that name comes first.
static void add_option(Reader *r, Str name, Str value) {
  if (value.len && !specialization_trait(&r->result, name))
    set_constant(r, name, value, true);
}

// Those that an autotuner's config can set.
static void read_options(Reader *r) {
  static const char *const options[] = {"num_stages",   "num_ctas", "maxnreg",
                                        "waves_per_eu", "kpack",    "matrix_instr_nonkdim"};
  Figure warps = mlir_attr_int(
      module_attribute(stage_head(r->view, STAGE_TTGIR, HEAD_OF_MODULE), S("ttg.num-warps")));
  warps = warps.known ? warps : view_requested_warps(r->view);
  if (warps.known)
    add_option(r, S("num_warps"), arena_printf(r->scratch, "%lld", (long long)warps.value));
  for (size_t i = 0; i < COUNT_OF(options); i++)
    add_option(r, str_of(options[i]),
               json_display(r->scratch, json_get(view_metadata(r->view), options[i])));
}

Specialization specialization_given(Arena *arena, KernelView *view, StrVec parameters) {
  Reader r = {arena, view_arena(view), view, parameters};
  read_given(&r);
  return r.result;
}

Specialization specialization_recorded(Arena *arena, KernelView *view) {
  Reader r = {arena, view_arena(view), view};
  const Json *metadata = view_metadata(view), *signature = json_get(metadata, "src_signature");
  r.result.function = arena_str(arena, json_text(arena, json_get(metadata, "src_cache_key")));
  if (!r.result.function.len)
    return r.result;
  r.result.lists_all = signature && form_of(json_get(metadata, "src_attrs")) == ATTRS_BY_POSITION;
  const MlirModule *head =
      r.result.lists_all ? NULL : stage_head(view, STAGE_TTIR, HEAD_OF_FUNCTION);
  if (!r.result.lists_all)
    r.parameters = python_parameters(view, head);
  else
    JSON_EACH (type, signature)
      VEC_PUSH(r.scratch, &r.parameters, json_key_text(r.scratch, type));
  JSON_EACH (type, signature)
    read_type(&r, name_at(&r, type), type);
  read_given(&r);
  if (!signature)
    read_types_of_ir(&r, head);
  read_examples(&r);
  read_options(&r);
  return r.result;
}

Specialization specialization_of(Arena *arena, KernelView *view) {
  Reader r = {arena, view_arena(view), view, .result = specialization_recorded(arena, view)};
  if (r.result.function.len)
    return r.result;
  const MlirModule *module = view_module(view, STAGE_TTIR);
  IdRange values = parameters_of(module);
  for (uint32_t i = 0; i < values.count; i++) {
    ValueId value = values.first + i;
    Str name = name_of_parameter(view_namer(view, STAGE_TTIR), value);
    Trait *trait = trait_named(&r, name.len ? name : arena_printf(r.scratch, "arg%u", i));
    trait->type = scalar_type(arena, mlir_type_of(module, value));
    trait->is_multiple |= mlir_argument_attr(module, value, S("tt.divisibility")).len > 0;
    trait->is_small |= mlir_argument_attr(module, value, S("tt.pointer_range")).len > 0;
  }
  add_option(&r, S("tile"), config_tile(view));
  read_options(&r);
  return r.result;
}
