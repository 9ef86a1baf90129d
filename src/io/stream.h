// A file's bytes, decompressed if they are gzip or zstd, in one member or in many.
#pragma once

#include "base/warnings.h"

typedef struct Stream Stream;

// A stream ends, with a warning, once it is past both. Real traces and logs shrink 10 to 100 times.
enum { STREAM_FREE_GIB = 4, STREAM_MAX_EXPANSION = 1000 };

// `path` is "-" for standard input. Returns NULL, with a warning, if it cannot be opened.
// A damaged member is reported, ends in a newline, and costs nothing but itself.
// `path` and `warnings` must outlive the stream.
Stream *stream_open(const char *path, Warnings *warnings);
void stream_close(Stream *stream);

// The path, or "<stdin>".
const char *stream_name(const Stream *stream);
// Whether the bytes can be read again from the file, at the same offsets.
bool stream_is_plain_file(const Stream *stream);
// The size of a plain file.
uint64_t stream_file_size(const Stream *stream);

// The next `count` bytes or more, fewer only at the end. They stay unread, and the view is good
// until the next call.
Str stream_peek(Stream *stream, size_t count);
// Returns how many bytes it put at `out`: 0 only at the end.
size_t stream_read(Stream *stream, char *out, size_t capacity);
