#include "reproduce/options.h"

#include "model/view_target.h"
#include "reproduce/arguments.h"

enum { LINE_COLUMNS = 100 };

// Leaving these out only shortens the script, but for `cluster_dims`, an option that a compile
// overwrites.
static bool is_result(Str name) {
  return !name.len || !char_is_lower(name.ptr[0]) || str_starts(name, S("src_")) ||
         str_contains(name, S("_scratch_")) ||
         py_is_among(name, "cache_hit cluster_dims env hash name shared target tensordesc_meta "
                           "times tmem_size triton_version");
}

// ("cuda", 90, 32), or None where it takes more than that to name it.
static const char *target_text(Arena *arena, const Json *target) {
  const char *backend = python_literal(arena, json_get(target, "backend"));
  const char *arch = python_literal(arena, json_get(target, "arch"));
  const char *lanes = python_literal(arena, json_get(target, "warp_size"));
  return backend && arch && lanes ? arena_printf(arena, "(%s, %s, %s)", backend, arch, lanes).ptr
                                  : "None";
}

// Pairs of a name and a path. Triton adds its own again, wherever it is installed. NULL for none.
static const char *libraries_text(Definitions *all, const Json *libraries) {
  Buf text = {0};
  JSON_EACH (library, libraries) {
    Str path = json_text(all->arena, library->first ? library->first->next : NULL);
    if (!path.len || str_contains(str_after(path, S("triton/backends/")), S("/lib/")))
      continue;
    definitions_doubt(all, "it links %.*s, which must be as it was", STR_ARG(path));
    buf_item(&text, ", ", "%s: %s",
             python_string(all->arena, json_text(all->arena, library->first)),
             python_string(all->arena, path));
  }
  return text.len ? arena_printf(all->arena, "{%s}", buf_finish(&text, all->arena).ptr).ptr : NULL;
}

// "NAME": VALUE, or the zero Str for what is no option or has no value.
static Str entry_text(Definitions *all, Str name, const Json *option) {
  if (is_result(name) || py_is_among(name, "num_warps num_stages") || option->kind == JSON_NULL)
    return (Str){0};
  const char *value = str_eq(name, S("extern_libs")) ? libraries_text(all, option)
                                                     : python_literal(all->arena, option);
  if (value && str_eq(name, S("ir_override")))
    definitions_doubt(all, "its IR was replaced by %.*s, which must be as it was",
                      STR_ARG(json_display(all->arena, option)));
  return value ? arena_printf(all->arena, "%s: %s", python_string(all->arena, name), value)
               : (Str){0};
}

static void write_count(Buf *out, const Interner *taken, Str name, Figure count) {
  if (count.known && map_get(&taken->ids, name) == NO_INDEX)
    buf_printf(out, "        %s=%lld,\n", name.ptr, (long long)count.value);
}

void write_options(Definitions *all, Buf *out, const Interner *taken) {
  write_count(out, taken, S("num_warps"), view_requested_warps(all->view));
  write_count(out, taken, S("num_stages"), view_kernel(all->view)->num_stages);
  buf_printf(out, "        **_options(%s, {",
             target_text(all->arena, json_get(all->metadata, "target")));
  size_t column = LINE_COLUMNS;
  JSON_EACH (member, all->metadata) {
    Str name = json_key_text(all->arena, member);
    Str entry = map_get(&taken->ids, name) == NO_INDEX ? entry_text(all, name, member) : (Str){0};
    if (!entry.len)
      continue;
    Str gap = column + entry.len + 2 > LINE_COLUMNS ? S("\n            ") : S(" ");
    column = (gap.len > 1 ? gap.len - 1 : column + 1) + entry.len + 1;
    buf_printf(out, "%s%s,", gap.ptr, entry.ptr);
  }
  buf_add(out, S("\n        }),\n"));
}
