#include "reproduce/hashing.h"

#include "base/buf.h"
#include "reproduce/lookup.h"

static bool is_at(Arena *arena, const Json *function, const Place *place) {
  return json_integer(json_get(function, "line")).value == place->line &&
         str_eq(json_text(arena, json_get(function, "file")), place->path);
}

// Empty for one that the script lacks.
static Str name_of(Definitions *all, const Json *function) {
  Arena *arena = all->arena;
  Str module = json_text(arena, json_get(function, "module"));
  Str name = json_text(arena, json_get(function, "name"));
  if (module.len && name.len)
    return definitions_import(all, module, name);
  VEC_EACH (const Place, place, &all->places)
    if (is_at(arena, function, place))
      return place->name;
  return (Str){0};
}

// `entry` is the hook's, and may be NULL.
static void write_place(Definitions *all, Buf *out, Place place, const Json *entry) {
  buf_printf(out, "        (%.*s, %u, %lld", STR_ARG(place.name),
             intern(all->arena, &all->files, place.path), (long long)place.line);
  JSON_EACH (helper, json_get(entry, "unseen")) {
    Str name = name_of(all, helper);
    buf_printf(out, "%s%.*s", name.len ? ", " : "", STR_ARG(name));
  }
  buf_add(out, S("),\n"));
}

Str hashing_call(Definitions *all) {
  Arena *arena = all->arena;
  const Json *order = json_get(all->metadata, "src_hash_order");
  JSON_EACH (doubt, json_get(all->metadata, "src_hash_doubts"))
    definitions_doubt(all, "%.*s", STR_ARG(json_text(arena, doubt)));
  Buf text = {0};
  buf_add(&text, S("    _hash_as_recorded(\n"));
  // A library's functions call none of the program's, so they come first.
  JSON_EACH (entry, order) {
    Place place = {json_get(entry, "module") ? name_of(all, entry) : (Str){0},
                   json_text(arena, json_get(entry, "file")),
                   json_integer(json_get(entry, "line")).value};
    if (place.name.len)
      write_place(all, &text, place, entry);
  }
  VEC_EACH (const Place, place, &all->places) {
    const Json *own = NULL;
    JSON_EACH (entry, order)
      own = is_at(arena, entry, place) ? entry : own;
    write_place(all, &text, *place, own);
  }
  buf_add(&text, S("    )\n"));
  return buf_finish(&text, arena);
}
