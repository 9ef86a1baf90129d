#include "io/lines.h"

#include <inttypes.h>

// Small enough that a line is still in the CPU's cache when it is parsed.
enum { READ_SIZE = 256 * 1024 };

Str lines_ahead(Stream *stream) {
  return str_head(stream_peek(stream, 0), READ_SIZE);
}

bool lines_next(Stream *stream, Line *line) {
  uint64_t offset = stream->offset;
  Str ahead = stream_peek(stream, 0), text = str_before(ahead, '\n');
  while (text.len == ahead.len && !stream->ended) {
    size_t searched = text.len > LINE_MAX_BYTES ? 0 : text.len;
    stream_skip(stream, text.len - searched);
    ahead = stream_peek(stream, searched + READ_SIZE);
    text = str_head(ahead, searched + str_before(str_drop(ahead, searched), '\n').len);
  }
  bool too_long = stream->offset + text.len - offset > LINE_MAX_BYTES;
  if (!ahead.len && !too_long)
    return false;
  *line =
      (Line){too_long ? str_head(text, 0) : text, offset, ++stream->lines, text.len < ahead.len};
  stream_skip(stream, text.len + 1);
  if (too_long)
    warn(stream->warnings, "%s:%" PRIu64 ": skipped a line longer than the limit of 256 MiB",
         stream->name, line->number);
  return true;
}
