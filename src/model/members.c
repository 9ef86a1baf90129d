#include "model/members.h"

#include "base/order.h"
#include "io/file.h"

#include <errno.h>

// Returns its index, and sets *is_new.
static uint32_t member_at(Arena *arena, Members *members, Str path, bool *is_new) {
  uint32_t *index = map_at(arena, &members->by_path, path);
  *is_new = *index == NO_INDEX;
  if (*is_new) {
    *index = members->all.count;
    VEC_PUSH(arena, &members->all, (Member){0});
  }
  return *index;
}

void members_add(Arena *arena, Members *members, Str archive, Str path, Blob bytes) {
  bool is_new;
  uint32_t index = member_at(arena, members, path, &is_new);
  members->all.items[index].bytes = bytes;
  for (; is_new && path.len > archive.len; path = path_folder(path)) {
    index = member_at(arena, members, path_folder(path), &is_new);
    VEC_PUSH(arena, &members->all.items[index].names, path_base(path));
  }
}

const Member *members_find(const Members *members, Str path) {
  uint32_t index = members ? map_get(&members->by_path, path) : NO_INDEX;
  return index == NO_INDEX ? NULL : &members->all.items[index];
}

bool members_has_file(const Members *members, Str path) {
  const Member *member = members_find(members, path);
  return member && member->bytes.path;
}

bool members_is_regular(const Members *members, Str path) {
  return members_find(members, path) ? members_has_file(members, path)
                                     : S_ISREG(path_own_type(path.ptr));
}

bool members_list(Arena *arena, const Members *members, Str path, StrVec *names) {
  const Member *folder = members_find(members, path);
  if (!folder)
    return folder_list(arena, path.ptr, names);
  VEC_EACH (const Str, name, &folder->names)
    VEC_PUSH(arena, names, arena_str(arena, *name));
  VEC_SORT(names, order_strs);
  return true;
}

StrVec members_files(Arena *arena, const Members *members, Str folder) {
  if (!members_find(members, folder))
    return folder_files(arena, folder);
  StrVec files = {0}, queue = {0};
  VEC_PUSH(arena, &queue, folder);
  for (uint32_t i = 0; i < queue.count; i++) {
    Str path = queue.items[i];
    const Member *member = members_find(members, path);
    VEC_EACH (const Str, name, &member->names)
      VEC_PUSH(arena, &queue, path_join(arena, path, *name));
    if (i && !member->names.count)
      VEC_PUSH(arena, &files, str_drop(path, folder.len + 1));
  }
  return files;
}

Str members_read(Arena *arena, const Members *members, Str path, size_t limit) {
  if (!members_has_file(members, path))
    return file_read(arena, path.ptr, limit);
  const Blob *bytes = &members_find(members, path)->bytes;
  if (bytes->length > limit) {
    errno = EFBIG;
    return (Str){0};
  }
  Warnings ignored = {0};
  Str text = blob_load(arena, bytes, &ignored);
  warnings_free(&ignored);
  return text;
}

Stream *members_open(const Members *members, Str path, Warnings *warnings) {
  return members_has_file(members, path) ? blob_open(&members_find(members, path)->bytes, warnings)
                                         : stream_open(path.ptr, warnings);
}
