#include "model/load/record_reader.h"

#include "io/text.h"

#include <inttypes.h>

// Past this many, a file's damaged records are only counted.
enum { MAX_RECORD_WARNINGS = 20 };

void reader_warn(RecordReader *reader, const char *format, ...) {
  if (reader->warned++ >= MAX_RECORD_WARNINGS)
    return;
  va_list args;
  va_start(args, format);
  Str message = arena_vprintf(&reader->scratch, format, args);
  va_end(args);
  warn(reader->stream->warnings, "%s:%" PRIu64 ": %s", reader->stream->name, reader->line.number,
       message.ptr);
}

static JsonResult parse_record(RecordReader *reader, Str text) {
  Str braced = str_head(text, str_find_last_char(text, '}') + 1);
  text = braced.len ? braced : text;
  return json_parse_padded(&reader->scratch, text, reader->skipped);
}

// Inside a string a quote is escaped, so `{"event_type"` begins a record, or the launch that a
// launch_diff holds as "sames". Returns the length of `text` if no record begins after its start.
static size_t next_record(Str text) {
  for (size_t at = 1, found;
       (found = str_find(str_drop(text, at), S("{\"event_type\""))) != STR_NONE; at++) {
    at += found;
    if (!str_ends(str_trim(str_head(text, at)), S("\"sames\":")))
      return at;
  }
  return text.len;
}

// A line may hold other output around its record. After a program is killed, or when two write at
// once, it may also hold several records, whole or cut.
// `whole` is the result of parsing all of it, if that has been tried.
static void read_line(RecordReader *reader, Str text, const JsonResult *whole) {
  if (text.len && !str_starts(text, S("{"))) {
    size_t start = next_record(text);
    text = str_drop(text, start < text.len ? start : str_find_char(text, '{'));
    if (!text.len)
      reader_warn(reader, "skipped a line that is not a record");
  }
  for (bool is_first = true; text.len; is_first = false) {
    JsonResult json = !is_first ? (JsonResult){0} : whole ? *whole : parse_record(reader, text);
    bool fills_line = json.root && json.root->raw.len == text.len;
    size_t length = fills_line ? text.len : next_record(text);
    if (!fills_line)
      json = parse_record(reader, str_head(text, length));
    if (json.non_finite && reader->non_finite++ < MAX_RECORD_WARNINGS)
      warn_harmless(reader->stream->warnings,
                    "%s:%" PRIu64 ": read a bare NaN or Infinity at column %zu as null",
                    reader->stream->name, reader->line.number,
                    (size_t)(json.non_finite - json.root->raw.ptr) + 1);
    if (json.root &&
        str_contains(str_drop(str_head(text, length), json.root->raw.len), S("\"event_type\"")))
      reader_warn(reader, "skipped the rest of a line that holds several records");
    if (json.root)
      reader->visit(reader->context, json.root);
    else
      reader_warn(reader, "skipped a%s record: %s", json.is_past_limit ? "" : " cut or corrupt",
                  json.error);
    text = str_drop(text, length);
  }
}

// Cleans a line onto the end of `text`, which stays padded. Returns what it added.
static Str add_cleaned(Buf *text, Str line) {
  char *added = buf_reserve(text, line.len + JSON_PADDING);
  memcpy(added, line.ptr, line.len);
  memset(added + line.len, 0, JSON_PADDING);
  size_t length = text_clean(added, line.len);
  text->len += length;
  return (Str){added, length};
}

static size_t indent_of(Str line) {
  return line.len - str_trim_left(line).len;
}

// `jq .` spreads a record over lines, from a `{` to a `}` in the same column.
static void gather_spread_record(RecordReader *reader, Buf *record) {
  bool too_long = false;
  size_t indent = indent_of(buf_str(record));
  for (Line line; lines_next(reader->stream, &line);) {
    too_long |= record->len + line.text.len > LINE_MAX_BYTES;
    record->len = too_long ? 0 : record->len;
    Str added = add_cleaned(record, line.text);
    if (indent_of(added) <= indent && str_starts(str_trim_left(added), S("}")))
      break;
  }
  if (too_long) {
    record->len = 0;
    reader_warn(reader, "skipped a record longer than the limit of 256 MiB");
  }
}

void reader_run(RecordReader *reader) {
  Buf cleaned = {0};
  while (!reader->stops && lines_next(reader->stream, &reader->line) &&
         progress_read(reader->progress, reader->line.text.len)) {
    Str text = str_trim(reader->line.text);
    if (!text.len)
      continue;
    arena_reset(&reader->scratch);
    reader->in_place = str_starts(text, S("{\""));
    JsonResult whole = reader->in_place ? parse_record(reader, text) : (JsonResult){0};
    if (reader->in_place && !(whole.root && whole.root->raw.len == text.len))
      reader->in_place = str_find_char(text, '\0') == STR_NONE;
    if (!reader->in_place) {
      cleaned.len = 0;
      if (str_eq(str_trim(add_cleaned(&cleaned, reader->line.text)), S("{")))
        gather_spread_record(reader, &cleaned);
      text = str_trim(buf_str(&cleaned));
    }
    if (!str_eq(text, S("[")) && !str_eq(text, S("]"))) // as `jq -s` puts around the records
      read_line(reader, text, reader->in_place ? &whole : NULL);
  }
  buf_free(&cleaned);
  if (reader->warned > MAX_RECORD_WARNINGS)
    warn(reader->stream->warnings, "%s: and %" PRIu64 " more like these", reader->stream->name,
         reader->warned - MAX_RECORD_WARNINGS);
  if (reader->non_finite > MAX_RECORD_WARNINGS)
    warn_harmless(reader->stream->warnings,
                  "%s: and %" PRIu64 " more records with a bare NaN or Infinity",
                  reader->stream->name, reader->non_finite - MAX_RECORD_WARNINGS);
  arena_free(&reader->scratch);
}
