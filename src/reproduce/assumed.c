#include "reproduce/assumed.h"

#include "model/view_target.h"

enum { SPECIALIZED_MULTIPLE = 16 };

// Whether this target's backend looks at a tensor's size.
static bool heeds_sizes(const Definitions *all) {
  VEC_EACH (const Trait, trait, &all->given.traits)
    if (trait->is_small)
      return true;
  const Json *setting = json_get(json_get(all->metadata, "env"), "AMDGCN_USE_BUFFER_OPS");
  return all->given.form == ATTRS_BY_POSITION &&
         view_kernel(all->view)->target.vendor == VENDOR_AMD &&
         (setting ? str_eq(json_text(all->arena, setting), S("true"))
                  : view_target(all->view)->rules->buffer_ops_by_default);
}

// `name` is a parameter's, or that of an item of its tuple. The parser bounds the depth.
static void match(const Definitions *all, const Json *info, Str name, Assumed *assumed) {
  const Trait *listed = specialization_trait(&all->given, name);
  Trait told = listed ? *listed : (Trait){0};
  if (told.constant.ptr)
    return;
  uint32_t index = 0;
  JSON_EACH (item, json_get(info, "items"))
    match(all, item, arena_printf(all->arena, "%.*s[%u]", STR_ARG(name), index++), assumed);
  bool is_tensor = argument_is(info, "tensor");
  if (!is_tensor && !argument_is(info, "int"))
    return;
  AttrsForm form = all->given.form;
  bool is_unlisted = !listed && form == ATTRS_BY_POSITION; // as only do_not_specialize leaves it
  bool can_unalign = form == ATTRS_BY_POSITION || (is_tensor && form == ATTRS_OF_3_2);
  Figure number = is_tensor ? argument_address(info) : json_integer(json_get(info, "value"));
  bool is_overlooked =
      (is_tensor || number.known) && number.value % SPECIALIZED_MULTIPLE == 0 && !told.is_multiple;
  assumed->is_unspecialized |=
      is_unlisted || (!is_tensor && number.value == 1) || (is_overlooked && !can_unalign);
  assumed->is_unaligned |= is_overlooked;
  assumed->needs_large_storage |=
      is_tensor && !str_ends(name, S("]")) && !told.is_small && !is_unlisted && heeds_sizes(all);
}

Assumed assumed_of(const Definitions *all, uint32_t position, const Json *info) {
  Arena *arena = all->arena;
  const Parameter *parameter = &all->parameters.items[position];
  const Json *constants = json_get(all->metadata, "src_constants");
  const Json *attrs = json_get(all->metadata, "src_attrs");
  const Json *placed = json_get(constants, arena_printf(arena, "(%u,)", position).ptr);
  Assumed assumed = {.constant = placed ? placed : json_member(arena, constants, parameter->name)};
  if (parameter->is_constexpr)
    return assumed;
  if (attrs && attrs->kind == JSON_OBJECT)
    match(all, info, parameter->name, &assumed);
  assumed.is_unaligned &= !assumed.is_unspecialized;
  Str prefix = arena_printf(arena, "\"(%u, ", position);
  JSON_EACH (constant, constants) {
    Str rest = constant->key;
    uint32_t item;
    if (str_eat(&rest, prefix) && str_take_u32(&rest, &item) && item < 64 &&
        str_starts(rest, S(")")) && constant_is_forced(constant))
      assumed.constant_items |= UINT64_C(1) << item;
  }
  return assumed;
}

bool constant_is_forced(const Json *constant) {
  return constant && !py_is_among(constant->raw, "1 null") && constant->kind != JSON_STRING;
}
