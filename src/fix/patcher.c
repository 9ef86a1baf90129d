#include "fix/patcher.h"

#include "io/file.h"
#include "io/json_writer.h"

#include <unistd.h>

// Absolute. The file itself may be a link.
static Str local_path(const Workshop *shop, Str recorded) {
  Arena *arena = shop->arena;
  Str path = python_locate(arena, &shop->set.model->python, recorded);
  Str folder = path_resolved_folder(arena, arena_str(arena, path_folder(path)).ptr);
  return folder.len ? arena_printf(arena, "%s%.*s", folder.ptr, STR_ARG(path_base(path))) : path;
}

// Both end in a slash.
static Str parent_of(Str folder) {
  return str_head(folder, str_find_last_char(str_head(folder, folder.len - 1), '/') + 1);
}

// The current folder if it holds them all; else their repository, or what they have in common.
void patcher_choose_root(Workshop *shop, Complaints complaints) {
  Arena *arena = shop->arena;
  Str here = path_resolved_folder(arena, "."), common = {0};
  Interner seen = {0};
  VEC_EACH (const Complaint, complaint, &complaints)
    VEC_EACH (const Changes, remedy, &complaint->remedies)
      VEC_EACH (const Change, change, remedy)
        intern(arena, &seen, change->place.file);
  VEC_EACH (const Str, recorded, &seen.texts) {
    Str path = local_path(shop, *recorded);
    if (!path_is_file(path.ptr))
      continue;
    common = common.len ? common : parent_of(path);
    while (!str_starts(path, common))
      common = parent_of(common);
  }
  Str root = !common.len || (here.len && str_starts(common, here)) ? here : common;
  for (Str above = common; above.len > 1 && !str_eq(root, here); above = parent_of(above))
    if (access(arena_printf(arena, "%.*s.git", STR_ARG(above)).ptr, F_OK) == 0) {
      root = above;
      break;
    }
  shop->all->root = arena_str(arena, root);
}

static PatchedFile local_file(const Workshop *shop, Str recorded) {
  Str path = local_path(shop, recorded), name = path;
  if (!str_eat(&name, shop->all->root))
    str_eat(&name, S("/"));
  return (PatchedFile){path, name};
}

// Variants may each know a part of a file, and it must agree with them all.
static void write_file(JsonWriter *json, const Workshop *shop, Str recorded) {
  Interner digests = {0}, excerpts = {0};
  Arena scratch = {0};
  VEC_EACH (const Variant, variant, &shop->variants)
    VEC_EACH (const RecordedFile, file, &variant->files)
      if (str_eq(file->path, recorded)) {
        intern(&scratch, &digests, file->digest);
        intern(&scratch, &excerpts, file->excerpt);
      }
  PatchedFile local = local_file(shop, recorded);
  json_key(json, recorded);
  json_begin_object(json, NULL);
  json_string(json, "path", local.path);
  json_string(json, "name", local.name);
  json_strings(json, "digests", digests.texts);
  json_strings(json, "excerpts", excerpts.texts);
  json_end_object(json);
  arena_free(&scratch);
}

static void write_change(JsonWriter *json, const Workshop *shop, const Change *change) {
  json_cstring(json, "kind", change_editor(change)->name);
  json_string(json, "file", change->place.file);
  json_int(json, "line", change->place.line);
  json_string(json, "value", change->fix.value);
  json_int(json, "amount", change->fix.amount);
  json_string(json, "other", change->fix.other);
  json_int(json, "variant", change->kernel);
  const Variant *variant = &shop->variants.items[change->kernel];
  json_raw(json, "kernel", variant->signature);
  json_begin_object(json, "definition");
  json_string(json, "file", variant->definition.file);
  json_int(json, "line", variant->definition.line);
  json_end_object(json);
}

static StrVec captured_paths(const Workshop *shop) {
  Interner recorded = {0};
  StrVec paths = {0};
  VEC_EACH (const Variant, variant, &shop->variants)
    VEC_EACH (const RecordedFile, file, &variant->files)
      if (intern_is_new(shop->arena, &recorded, file->path))
        VEC_PUSH(shop->arena, &paths, local_path(shop, file->path));
  return paths;
}

static Str plan_of(const Workshop *shop, Edits edits) {
  Interner files = {0};
  JsonWriter *json = json_open(shop->arena);
  JSON_OBJECTS (json, "patches", Edit *const, edit, &edits)
    JSON_OBJECTS (json, "changes", const Change, change, &(*edit)->changes) {
      write_change(json, shop, change);
      intern(shop->arena, &files, change->place.file);
      intern(shop->arena, &files, shop->variants.items[change->kernel].definition.file);
    }
  json_strings(json, "captured_paths", captured_paths(shop));
  json_begin_object(json, "files");
  VEC_EACH (const Str, file, &files.texts)
    write_file(json, shop, *file);
  json_end_object(json);
  return json_close(json, shop->arena);
}

static void read_edit(Workshop *shop, const Json *result, Edit *edit) {
  Arena *arena = shop->arena;
  *edit = (Edit){edit->changes,
                 result_text(arena, result, "error"),
                 result_text(arena, result, "diff"),
                 json_is_true(json_get(result, "is_guarded")),
                 json_get(result, "changed") != NULL,
                 .json = result->raw};
  if (edit->is_outdated)
    intern(arena, &shop->all->changed_files, result_text(arena, result, "changed"));
  JSON_EACH (member, json_get(result, "files")) {
    Str recorded = json_key_text(arena, member);
    EditedFile file = {recorded, result_text(arena, member, "original"),
                       result_text(arena, member, "copy"), .file = local_file(shop, recorded)};
    JSON_EACH (origin, json_get(member, "origins"))
      VEC_PUSH(arena, &file.origins, (uint32_t)json_integer(origin).value);
    VEC_PUSH(arena, &edit->files, file);
  }
}

void patcher_run(Workshop *shop, Edits edits) {
  if (!edits.count || has_halted(shop->halt))
    return;
  PythonRun run = python_run(shop->arena, shop->python, "irlens_hook.patching",
                             workshop_next_folder(shop), plan_of(shop, edits));
  shop->halt = run.halt;
  shop->all->triton = result_text(shop->arena, run.results, "triton");
  uint32_t index = 0;
  JSON_EACH (result, json_get(run.results, "patches"))
    if (index < edits.count)
      read_edit(shop, result, edits.items[index++]);
}

Frame edit_origin(const void *edit, Frame frame) {
  VEC_EACH (const EditedFile, file, &((const Edit *)edit)->files)
    if (str_eq(frame.file, file->copy) && frame.line && frame.line <= file->origins.count)
      return (Frame){file->recorded, file->origins.items[frame.line - 1], NO_COLUMN};
  return frame;
}
