#include "analysis/launch/variant_labels.h"

#include "analysis/launch/variants.h"

// The constants come first, since they are what its author chose.
static Str label_of(Arena *arena, const Family *family, uint32_t place) {
  Buf label = {0};
  VEC_EACH (const VariantDifference, each, &family->differences)
    if (each->traits[place]->constant.len)
      buf_item(&label, " ", "%s=%s", each->name.ptr, each->traits[place]->constant.ptr);
  VEC_EACH (const VariantDifference, each, &family->differences) {
    const Trait *trait = each->traits[place];
    bool is_passed = !trait->constant.ptr && !trait_is_absent(trait);
    if (trait->type.len && (each->changes[DIFFERS_IN_TYPE] || each->changes[DIFFERS_IN_VALUE]))
      buf_item(&label, " ", "%s:%s", each->name.ptr, trait->type.ptr);
    if (is_passed && each->changes[DIFFERS_IN_DIVISIBILITY])
      buf_item(&label, " ", "%s%%16%s0", each->name.ptr, trait->is_multiple ? "=" : "!=");
    if (is_passed && each->changes[DIFFERS_IN_RANGE])
      buf_item(&label, " ", "%s%s2GiB", each->name.ptr, trait->is_small ? "<" : ">");
  }
  return buf_finish(&label, arena);
}

static Str family_key(Arena *arena, const Kernel *kernel) {
  return arena_printf(arena, "%.*s %.*s", STR_ARG(kernel->name), STR_ARG(kernel->target.arch));
}

// Each release has families of its own.
static void add_releases(KernelSet set, Str *labels) {
  const Kernel *kernels = set.model->kernels.items;
  Map first = {0}, mixed = {0};
  for (uint32_t i = 0; i < set.model->kernels.count; i++) {
    Str key = family_key(set.arena, &kernels[i]);
    uint32_t *other = map_at(set.arena, &first, key);
    if (*other == NO_INDEX)
      *other = i;
    else if (!str_eq(kernels[*other].triton_version, kernels[i].triton_version))
      *map_at(set.arena, &mixed, key) = i;
  }
  VEC_EACH (const uint32_t, index, &set.kernels)
    if (kernels[*index].triton_version.len &&
        map_get(&mixed, family_key(set.arena, &kernels[*index])) != NO_INDEX)
      labels[*index] =
          str_trim(arena_printf(set.arena, "triton_version=%.*s %.*s",
                                STR_ARG(kernels[*index].triton_version), STR_ARG(labels[*index])));
}

const Str *variant_labels(KernelSet set) {
  Str *labels = ARENA_NEW(set.arena, Str, set.model->kernels.count);
  Families families = all_families_of(set);
  VEC_EACH (const Family, family, &families)
    for (uint32_t i = 0; i < family->kernels.count; i++)
      labels[family->kernels.items[i]] = label_of(set.arena, family, i);
  add_releases(set, labels);
  return labels;
}

Str variant_label_cut(Arena *arena, Str label) {
  enum { MAX_LABEL = 96 };
  if (label.len <= MAX_LABEL)
    return label;
  label = str_head(label, MAX_LABEL);
  while (label.len && label.ptr[label.len - 1] != ' ')
    label.len--;
  return arena_printf(arena, "%.*s...", STR_ARG(label));
}
