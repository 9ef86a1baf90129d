// Reads little-endian binary data. Reading past the end gives zeros and sets `failed`, so a
// parser checks once, after a run of reads.
#pragma once

#include "base/str.h"

typedef struct {
  Str rest;
  bool failed;
} ByteReader;

static inline ByteReader bytes_reader(Str data, uint64_t offset) {
  return (ByteReader){str_drop(data, offset), offset > data.len};
}

Str bytes_take(ByteReader *reader, uint64_t count);
// `size` is at most 8.
uint64_t bytes_uint(ByteReader *reader, size_t size);
uint64_t bytes_uleb128(ByteReader *reader);
int64_t bytes_sleb128(ByteReader *reader);
// Without its NUL.
Str bytes_cstring(ByteReader *reader);
