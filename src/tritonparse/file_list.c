#include "tritonparse/file_list.h"

#include "base/chars.h"
#include "io/file.h"
#include "model/sniff/identify.h"
#include "model/sniff/signs.h"
#include "tritonparse/output.h"

enum { MAX_LIST_BYTES = 64 << 20 };

static bool holds_records(const char *path) {
  Warnings unused = {0};
  Stream *stream = path_is_file(path) ? stream_open(path, &unused) : NULL;
  Str head = stream ? stream_peek(stream, IDENTIFY_HEAD) : (Str){0};
  bool found = str_starts(head, S("{")) && sign_of_event(head);
  stream_close(stream);
  warnings_free(&unused);
  return found;
}

// What is listed will be deleted, so the list cannot name anything but a trace beside it.
static void add_listed(Arena *arena, StrVec *files, Str rank_folder, const Json *listed) {
  Str name = json_text(arena, listed);
  if (str_eq(path_base(name), name) && str_eq(path_extension(name), S("ndjson")))
    VEC_PUSH(arena, files, path_join(arena, rank_folder, name));
}

StrVec parsed_files_in(Arena *arena, Str folder) {
  Str text = file_read(arena, path_join(arena, folder, S(FILE_LIST_NAME)).ptr, MAX_LIST_BYTES);
  const Json *list = json_parse(arena, text).root;
  StrVec files = {0};
  if (!json_get(list, "tritonparse_url_prefix"))
    return files;
  VEC_PUSH(arena, &files, S(FILE_LIST_NAME));
  JSON_EACH (rank, list) {
    Str key = json_key_text(arena, rank), rest = key;
    Str rank_folder =
        str_eat(&rest, S("rank_")) && str_is_all(rest, char_is_digit) ? key : (Str){0};
    JSON_EACH (listed, json_get(rank, "regular_files"))
      add_listed(arena, &files, rank_folder, listed);
    add_listed(arena, &files, rank_folder, json_get(rank, "mapped_file"));
  }
  uint32_t kept = 1;
  for (uint32_t i = kept; i < files.count; i++)
    if (holds_records(path_join(arena, folder, files.items[i]).ptr))
      files.items[kept++] = files.items[i];
  files.count = kept;
  return files;
}
