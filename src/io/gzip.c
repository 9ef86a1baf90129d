#include "io/gzip.h"

#include "io/file.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

// Text is compressed while it is still in the CPU's cache.
enum { DRAIN_BYTES = 256 << 10, PIECE_BYTES = 1 << 20, ROOM = 64 << 10 };

// A spill waits for the parts before it, so only a part far larger than usual should need one.
enum { MAX_HELD_BYTES = 16 << 20 };
// Deflate refers back this far. A shorter refrain may shrink to a reference to its last copy.
enum { WINDOW_BYTES = 32 << 10 };
// Less text than this does not pay for a table of codes.
enum { MAX_STORED_BYTES = 256 };

static struct isal_zstream *new_compressor(Arena *arena, uint32_t level, uint32_t table_bytes) {
  struct isal_zstream *stream = arena_bytes(arena, sizeof *stream);
  isal_deflate_init(stream);
  stream->level = level;
  stream->level_buf_size = table_bytes;
  stream->level_buf = arena_bytes(arena, table_bytes);
  return stream;
}

// ISA-L counts in 32 bits, so it is fed in pieces. `flush` follows the last.
static void feed(struct isal_zstream *stream, Str rest, Buf *out, uint16_t flush) {
  do {
    stream->next_in = (uint8_t *)(rest.ptr ? rest.ptr : "");
    stream->avail_in = (uint32_t)MIN(rest.len, PIECE_BYTES);
    rest = str_drop(rest, PIECE_BYTES);
    stream->flush = rest.len ? NO_FLUSH : flush;
    stream->end_of_stream = stream->gzip_flag && !rest.len;
    do {
      stream->next_out = (uint8_t *)buf_reserve(out, ROOM);
      stream->avail_out = ROOM;
      isal_deflate(stream);
      out->len += ROOM - stream->avail_out;
    } while (stream->end_of_stream ? stream->internal_state.state != ZSTATE_END
                                   : stream->avail_in || !stream->avail_out);
  } while (rest.len);
}

void gzip_append(Buf *out, Str bytes) {
  Arena arena = {0};
  struct isal_zstream *stream = new_compressor(&arena, 2, ISAL_DEF_LVL2_DEFAULT);
  stream->gzip_flag = IGZIP_GZIP;
  feed(stream, bytes, out, NO_FLUSH);
  arena_free(&arena);
}

Deflater deflater_open(Arena *arena, Spill spill) {
  return (Deflater){.spill = spill,
                    .arena = arena,
                    .stream = new_compressor(arena, 1, ISAL_DEF_LVL1_DEFAULT),
                    .is_fresh = true};
}

static void count_text(GzipPart *part, Str text) {
  part->size += text.len;
  part->crc = crc32_gzip_refl(part->crc, (const uint8_t *)(text.ptr ? text.ptr : ""), text.len);
}

// With `is_last` it ends on a byte boundary, and what follows will not refer back to it.
static void pack(Deflater *deflater, Str text, GzipPart *part, bool is_last) {
  count_text(part, text);
  feed(deflater->stream, text, &part->packed, is_last ? SYNC_FLUSH : NO_FLUSH);
  if (is_last)
    isal_deflate_reset(deflater->stream);
  deflater->is_fresh = is_last;
}

// A block that is not compressed: RFC 1951, section 3.2.4.
static void store(Str text, GzipPart *part) {
  const char header[] = {0, (char)text.len, (char)(text.len >> 8), (char)~text.len,
                         (char)(~text.len >> 8)};
  buf_add(&part->packed, (Str){header, sizeof header});
  buf_add(&part->packed, text);
  count_text(part, text);
}

static void flush_text(Deflater *deflater) {
  if (deflater->is_fresh && deflater->text.len <= MAX_STORED_BYTES)
    store(buf_str(&deflater->text), &deflater->part);
  else
    pack(deflater, buf_str(&deflater->text), &deflater->part, true);
  deflater->text.len = 0;
}

void deflater_drain(Deflater *deflater) {
  GzipPart *part = &deflater->part;
  if (deflater->text.len >= DRAIN_BYTES) {
    pack(deflater, buf_str(&deflater->text), part, false);
    deflater->text.len = 0;
  }
  if (part->packed.len > MAX_HELD_BYTES) {
    deflater->spill.take(deflater->spill.context, part);
    deflater->spilled += part->size;
    part->packed.len = 0;
    *part = (GzipPart){part->packed};
  }
}

void deflater_repeat(Deflater *deflater, Refrain *refrain) {
  if (refrain->text.len < WINDOW_BYTES) {
    buf_add(&deflater->text, refrain->text);
    return;
  }
  flush_text(deflater);
  if (!refrain->packed.len) {
    GzipPart alone = {0};
    pack(deflater, refrain->text, &alone, true);
    refrain->packed = buf_finish(&alone.packed, deflater->arena);
    refrain->crc = alone.crc;
  }
  GzipPart *part = &deflater->part;
  buf_add(&part->packed, refrain->packed);
  part->crc = (uint32_t)crc32_combine(part->crc, refrain->crc, (z_off_t)refrain->text.len);
  part->size += refrain->text.len;
}

uint64_t deflater_size(const Deflater *deflater) {
  return deflater->spilled + deflater->part.size + deflater->text.len;
}

GzipPart deflater_close(Deflater *deflater) {
  flush_text(deflater);
  buf_free(&deflater->text);
  return deflater->part;
}

bool gzip_file_add(GzipFile *file, const GzipPart *part) {
  if (!file->has_header && !file_write_all(file->fd, S("\x1f\x8b\x08\0\0\0\0\0\0\x03")))
    return false;
  file->has_header = true;
  file->crc = (uint32_t)crc32_combine(file->crc, part->crc, (z_off_t)part->size);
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
