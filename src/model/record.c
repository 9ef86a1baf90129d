#include "model/record.h"

#include "base/order.h"
#include "io/file.h"

Str trace_file_stem(Str path) {
  Str stem = path_stem(path);
  str_eat_end(&stem, S(".bin"));
  return stem;
}

// Takes a final `_KEY_VALUE` from *name. A user's name may hold anything, so this goes from the
// right.
static Str take_last(Str *name, Str key) {
  size_t separator = str_find_last_char(*name, '_');
  Str before = str_head(*name, separator);
  if (separator == STR_NONE || !str_eat_end(&before, key))
    return (Str){0};
  Str value = str_drop(*name, separator + 1);
  *name = before;
  return value;
}

static Figure natural_number(Str text) {
  int64_t value;
  return str_to_i64(text, &value) && value >= 0 ? figure_of(value) : (Figure){0};
}

TraceFile trace_file_named(const char *path) {
  Str name = trace_file_stem(str_of(path));
  str_eat_end(&name, S("_mapped"));
  str_eat_end(&name, S("_"));
  TraceFile file = {.path = path};
  file.host = take_last(&name, S("_host"));
  file.pid = natural_number(take_last(&name, S("_pid")));
  file.named_rank = natural_number(take_last(&name, S("_rank")));
  Str folder = path_base(path_folder(str_of(path)));
  if (!file.named_rank.known && str_eat(&folder, S("rank_")))
    file.named_rank = natural_number(folder);
  file.rank = file.named_rank;
  return file;
}

int rank_compare(Figure first, Figure second) {
  return first.known != second.known ? second.known - first.known
                                     : ORDER(first.value, second.value);
}

Blob record_blob(const TraceRecord *record) {
  return (Blob){.path = record->file->path,
                .record = record->line,
                .spool = record->is_spooled ? record->file->spool : NULL,
                .offset = record->offset,
                .length = record->length,
                .form = BLOB_BYTES};
}

static JsonResult parse(Arena *arena, const Blob *blob, Str text, const char *const *skipped,
                        Warnings *warnings) {
  JsonResult json = text.ptr ? json_parse_padded(arena, text, skipped) : (JsonResult){0};
  if (json.error)
    warn(warnings, "%s: cannot read this record: %s", blob_position(arena, blob).ptr, json.error);
  return json;
}

JsonResult record_read(Arena *arena, const TraceRecord *record, const char *const *skipped,
                       Warnings *warnings) {
  Blob blob = record_blob(record);
  return parse(arena, &blob, blob_load(arena, &blob, warnings), skipped, warnings);
}

JsonResult record_read_without_stages(Arena *arena, const TraceRecord *compile,
                                      const char *const *skipped, Warnings *warnings) {
  Blob blob = record_blob(compile);
  size_t head = compile->stages.offset, length = compile->length - compile->stages.length;
  char *text = ARENA_NEW(arena, char, length + JSON_PADDING);
  bool is_read =
      blob_read(&blob, 0, text, head, warnings) &&
      blob_read(&blob, head + compile->stages.length, text + head, length - head, warnings);
  return parse(arena, &blob, is_read ? (Str){text, length} : (Str){0}, skipped, warnings);
}
