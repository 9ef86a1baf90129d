// A file's bytes, decoded if they are compressed or UTF-16. Each decoder is a stream of its own,
// which reads from the one below it.
#pragma once

#include "base/buf.h"
#include "base/warnings.h"

// A stream ends, with a warning, once it is past both. Real traces and logs shrink 10 to 100 times.
enum { STREAM_FREE_GIB = 4, STREAM_MAX_EXPANSION = 1000 };
enum { STREAM_MAX_DEPTH = 32 };

typedef struct Stream Stream;

typedef struct {
  // Appends about `wanted` bytes to the stream's window, and none only at the end.
  void (*fill)(Stream *stream, size_t wanted);
  void (*close)(void *state); // may be NULL
  bool is_part;               // of the stream below, which stays open when this one is closed
} StreamKind;

struct Stream {
  const char *name; // the path, or "<stdin>"
  Warnings *warnings;
  bool is_plain_file; // its bytes can be read again from the file, at the same offsets
  uint64_t file_size; // of a plain file

  const StreamKind *kind;
  void *state;
  Stream *below, *source; // the next, and the lowest
  unsigned depth;
  int fd;

  Buf window;      // bytes that have been produced, and not yet dropped
  uint64_t start;  // the window's offset
  uint64_t offset; // of the next unread byte
  uint64_t mark;   // the stream above may go back to this offset, if it is not far behind
  uint64_t lines;  // that lines.h has taken
  bool ended;

  // Of a source: what all the streams above it have produced, at each depth. The members of an
  // archive have the same depth, and so share one limit.
  uint64_t produced[STREAM_MAX_DEPTH];
  bool is_past_limit; // which has been reported
};

// `path` is "-" for standard input. Returns NULL, with a warning, if it cannot be opened.
// `path` and `warnings` must outlive the stream.
Stream *stream_open(const char *path, Warnings *warnings);
void stream_close(Stream *stream);

// The next `count` bytes or more, fewer only at the end. They stay unread. The view is good until
// more is peeked at, and JSON_PADDING bytes follow it.
Str stream_peek(Stream *stream, size_t count);
// The same, but it passes over them.
Str stream_take(Stream *stream, size_t count);
// Passes over bytes that were peeked at.
static inline void stream_skip(Stream *stream, size_t count) {
  stream->offset = MIN(stream->offset + count, stream->start + stream->window.len);
}
// As lseek, for a plain file.
int64_t stream_seek(Stream *stream, int64_t offset, int whence);

// For those who make streams: a source, and one that reads from another and has its name.
Stream *stream_new(const char *name, const StreamKind *kind, void *state, Warnings *warnings);
Stream *stream_above(Stream *below, const StreamKind *kind, void *state);
// Takes a stream that has not been read from, and decodes it as stream_open does.
Stream *stream_unpack(Stream *stream);
