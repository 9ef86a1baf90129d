// Writes gzip.
#pragma once

#include "base/buf.h"

// Appends `bytes` to `out` as one member.
void gzip_append(Buf *out, Str bytes);

// The rest writes one member whose parts are compressed apart, so that threads can share the work.
// Browsers refuse a file of several members.

// Compressed bytes, and the text that went into them. A deflater's last ends on a byte boundary.
typedef struct {
  Buf packed;
  uint32_t crc;
  uint64_t size;
} GzipPart;

// Takes over what is compressed so far. The bytes are good only during the call.
typedef struct {
  void (*take)(void *context, const GzipPart *part);
  void *context;
} Spill;

// Append to `text`, and call deflater_drain now and then: its memory is then bounded.
typedef struct {
  Buf text;
  GzipPart part;
  uint64_t spilled; // bytes of text
  Spill spill;
  Arena *arena;
  struct isal_zstream *stream;
  bool is_fresh; // the stream has had no text since it was reset
} Deflater;

// Text that comes many times. Set `text`, and leave the rest zero.
typedef struct {
  Str text;
  Str packed;
  uint32_t crc;
} Refrain;

// `arena` holds the compressor's tables, and the compressed refrains.
Deflater deflater_open(Arena *arena, Spill spill);
void deflater_drain(Deflater *deflater);
// The same as appending its text, but a long one is compressed only the first time.
void deflater_repeat(Deflater *deflater, Refrain *refrain);
// Of all the text so far.
uint64_t deflater_size(const Deflater *deflater);
// The caller frees the result's `packed`.
GzipPart deflater_close(Deflater *deflater);

// Set `fd`, and leave the rest zero. These return false, with errno set, on failure.
typedef struct {
  int fd;
  bool has_header;
  uint32_t crc;
  uint64_t size;
} GzipFile;

bool gzip_file_add(GzipFile *file, const GzipPart *part);
// After at least one part. It leaves `fd` open.
bool gzip_file_end(GzipFile *file);
