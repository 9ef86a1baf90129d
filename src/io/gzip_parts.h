// Writes one gzip member whose parts are compressed apart, so that threads can share the work.
// Browsers refuse a file of several members.
#pragma once

#include "base/buf.h"

// Compressed bytes that end on a byte boundary, and what they unpack to.
typedef struct {
  Buf packed;
  uint32_t crc;
  uint64_t size;
} GzipPart;

// Append to `text`, and call deflater_drain now and then to keep it small.
typedef struct {
  Buf text;
  GzipPart part;
  struct isal_zstream *stream;
} Deflater;

// `arena` holds the compressor's tables.
Deflater deflater_open(Arena *arena);
void deflater_drain(Deflater *deflater);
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
