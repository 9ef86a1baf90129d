#include "model/load/capture_log.h"

#include "io/file.h"
#include "model/capture.h"
#include "model/log/dump_header.h"
#include "model/log/log_lines.h"

// Room for a stack trace. Debug records can make the rest any size.
enum { MAX_LAST_WORDS = 32 << 10 };

static void keep_end(Buf *words, Str line) {
  if (words->len > MAX_LAST_WORDS) {
    Str kept = str_after(str_drop(buf_str(words), words->len - MAX_LAST_WORDS / 2), S("\n"));
    if (kept.len)
      memmove(words->ptr, kept.ptr, kept.len);
    words->len = kept.len;
  }
  buf_add(words, str_head(line, MAX_LAST_WORDS));
  buf_add_char(words, '\n');
}

LogEnd capture_log_end(Arena *arena, const Members *members, Str folder, Warnings *warnings) {
  Str path = path_join(arena, folder, S(CAPTURE_PASS_LOG));
  Stream *stream = members_is_regular(members, path) ? members_open(members, path, warnings) : NULL;
  LogEnd end = {0};
  if (!stream)
    return end;
  Spool spool = {0};
  Blob log = blob_of_stream(&spool, stream, BLOB_TEXT, UINT64_MAX, NULL);
  stream_close(stream);
  LogLines lines = {.blob = &log, .warnings = warnings};
  Buf words = {0};
  bool in_dump = false;
  for (const LogLine *line; (line = log_lines_next(&lines));) {
    DumpHeader header;
    if (dump_header_is_possible(line->text) && dump_header_parse(line->text, &header)) {
      in_dump = true;
      words.len = 0;
      // The passes around one that fails then fail too.
      if (header.kind != DUMP_STEP && !end.failed) {
        end.pass = arena_str(arena, header.argument.len ? header.argument : header.name);
        end.failed = header.kind == DUMP_FAILED;
      }
    } else if (in_dump) {
      in_dump = line->text.len > 0;
    } else {
      keep_end(&words, line->text);
    }
  }
  end.last_words = str_trim(buf_finish(&words, arena));
  log_lines_free(&lines);
  spool_free(&spool);
  return end;
}
