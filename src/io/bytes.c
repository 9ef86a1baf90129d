#include "io/bytes.h"

Str bytes_take(ByteReader *reader, uint64_t count) {
  reader->failed |= count > reader->rest.len;
  Str taken = str_head(reader->rest, reader->failed ? 0 : count);
  reader->rest = str_drop(reader->rest, reader->failed ? SIZE_MAX : count);
  return taken;
}

uint64_t bytes_uint(ByteReader *reader, size_t size) {
  Str bytes = bytes_take(reader, size);
  uint64_t value = 0;
  while (bytes.len)
    value = value << 8 | (unsigned char)bytes.ptr[--bytes.len];
  return value;
}

static uint64_t read_leb128(ByteReader *reader, bool is_signed) {
  uint64_t value = 0, byte, shift = 0;
  do {
    byte = bytes_uint(reader, 1);
    if (shift < 64)
      value |= (byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80);
  return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

uint64_t bytes_uleb128(ByteReader *reader) {
  return read_leb128(reader, false);
}

int64_t bytes_sleb128(ByteReader *reader) {
  return (int64_t)read_leb128(reader, true);
}

Str bytes_cstring(ByteReader *reader) {
  Str text = str_before(reader->rest, '\0');
  bytes_take(reader, text.len + 1);
  return text;
}
