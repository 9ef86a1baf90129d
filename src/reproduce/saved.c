#include "reproduce/saved.h"

#include "base/base64.h"
#include "io/file.h"
#include "model/capture.h"
#include "reproduce/arguments.h"

#include <errno.h>

// Python takes several times this in memory to read the script.
enum { MAX_EMBEDDED_MIB = 256 };

static bool is_hex(char c) {
  return char_hex_value(c) >= 0;
}

// A trace may name any file, and only one that is named after a hash is read.
static bool is_named_like_tensor(Str name) {
  enum { HASH_DIGITS = 128 };
  return str_take_while(&name, is_hex).len == HASH_DIGITS && py_is_among(name, ".bin .bin.gz");
}

// Beside the trace, which may have moved, else where it was saved. The zero Str if it is gone.
static Str find_file(const SavedTensors *saved, Str recorded) {
  Arena *arena = saved->arena;
  Str name = path_base(recorded);
  if (!is_named_like_tensor(name))
    return (Str){0};
  Str folders[] = {arena_printf(arena, "%.*s/" CAPTURE_TENSORS "/%.2s",
                                STR_ARG(path_folder(str_of(saved->trace))), name.ptr),
                   arena_str(arena, path_folder(recorded))};
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    Str folder = path_resolved_folder(arena, folders[i].ptr);
    Str path = arena_printf(arena, "%.*s%.*s", STR_ARG(folder), STR_ARG(name));
    if (folder.len && path_is_file(path.ptr))
      return path;
  }
  return (Str){0};
}

// Its index in `_SAVED`, or NO_INDEX after a warning.
static uint32_t embed(SavedTensors *saved, Str path) {
  uint32_t index = map_get(&saved->embedded.ids, path);
  if (index != NO_INDEX)
    return index;
  Str bytes =
      file_read(saved->arena, path.ptr, ((size_t)MAX_EMBEDDED_MIB << 20) - saved->embedded_bytes);
  if (!bytes.ptr) {
    if (errno == EFBIG)
      warn(saved->warnings, "a script holds at most %d MiB of tensors, so it still needs %s",
           MAX_EMBEDDED_MIB, path.ptr);
    else
      warn(saved->warnings, "%s: cannot embed it: %s", path.ptr, strerror(errno));
    return NO_INDEX;
  }
  saved->embedded_bytes += bytes.len;
  VEC_PUSH(saved->arena, &saved->contents, bytes);
  return intern(saved->arena, &saved->embedded, path);
}

void saved_write_argument(SavedTensors *saved, Buf *out, const Json *tensor) {
  Str recorded = json_text(saved->arena, json_get(tensor, "blob_path"));
  Str path = recorded.len ? find_file(saved, recorded) : (Str){0};
  if (recorded.len && !path.len)
    warn(saved->warnings, "%.*s is gone, so the script makes up that tensor's values",
         STR_ARG(recorded));
  uint32_t index = path.len && saved->embeds ? embed(saved, path) : NO_INDEX;
  if (index != NO_INDEX)
    buf_printf(out, ", saved=base64.b64decode(_SAVED[%u])", index);
  else if (path.len)
    buf_printf(out, ", saved=%s", python_string(saved->arena, path));
}

void saved_write_embedded(const SavedTensors *saved, Buf *out) {
  if (!saved->contents.count)
    return;
  buf_add(out, S("_SAVED = [\n"));
  VEC_EACH (const Str, bytes, &saved->contents) {
    buf_add(out, S("    \""));
    buf_add(out, base64(saved->arena, *bytes));
    buf_add(out, S("\",\n"));
  }
  buf_add(out, S("]\n"));
}
