#include "io/gzip_parts.h"

#include "io/file.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

// Text is compressed while it is still in the CPU's cache.
enum { DRAIN_BYTES = 256 << 10, PIECE_BYTES = 1 << 20, ROOM = 64 << 10 };

Deflater deflater_open(Arena *arena) {
  struct isal_zstream *stream = arena_bytes(arena, sizeof *stream);
  isal_deflate_init(stream);
  stream->level = 1;
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->level_buf = arena_bytes(arena, ISAL_DEF_LVL1_DEFAULT);
  return (Deflater){.stream = stream};
}

static void compress(Deflater *deflater, bool is_last) {
  struct isal_zstream *stream = deflater->stream;
  GzipPart *part = &deflater->part;
  Str rest = buf_str(&deflater->text);
  part->size += rest.len;
  do {
    Str piece = str_head(rest, PIECE_BYTES);
    rest = str_drop(rest, PIECE_BYTES);
    stream->next_in = (uint8_t *)(piece.ptr ? piece.ptr : "");
    stream->avail_in = (uint32_t)piece.len;
    stream->flush = is_last && !rest.len ? SYNC_FLUSH : NO_FLUSH;
    part->crc = crc32_gzip_refl(part->crc, stream->next_in, piece.len);
    do {
      stream->next_out = (uint8_t *)buf_reserve(&part->packed, ROOM);
      stream->avail_out = ROOM;
      isal_deflate(stream);
      part->packed.len += ROOM - stream->avail_out;
    } while (stream->avail_in || !stream->avail_out);
  } while (rest.len);
  deflater->text.len = 0;
}

void deflater_drain(Deflater *deflater) {
  if (deflater->text.len >= DRAIN_BYTES)
    compress(deflater, false);
}

GzipPart deflater_close(Deflater *deflater) {
  compress(deflater, true);
  buf_free(&deflater->text);
  return deflater->part;
}

// A CRC is a polynomial over GF(2) modulo gzip's, with x^0 in the top bit.
static uint32_t crc_times(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; a; a <<= 1, b = b >> 1 ^ (b & 1 ? 0xedb88320 : 0))
    product ^= a >> 31 ? b : 0;
  return product;
}

// Appending n bytes multiplies the CRC so far by x^(8n).
static uint32_t crc_join(uint32_t first, uint32_t second, uint64_t second_size) {
  for (uint32_t power = 1U << (31 - 8); second_size; second_size >>= 1) {
    first = second_size & 1 ? crc_times(first, power) : first;
    power = crc_times(power, power);
  }
  return first ^ second;
}

bool gzip_file_add(GzipFile *file, const GzipPart *part) {
  if (!file->has_header && !file_write_all(file->fd, S("\x1f\x8b\x08\0\0\0\0\0\0\x03")))
    return false;
  file->has_header = true;
  file->crc = crc_join(file->crc, part->crc, part->size);
  file->size += part->size;
  return file_write_all(file->fd, buf_str(&part->packed));
}

bool gzip_file_end(GzipFile *file) {
  char end[10] = {3, 0}; // an empty final block
  for (unsigned i = 0; i < 4; i++) {
    end[2 + i] = (char)(file->crc >> 8 * i);
    end[6 + i] = (char)(file->size >> 8 * i);
  }
  return file_write_all(file->fd, (Str){end, sizeof end});
}
