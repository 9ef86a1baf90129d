#include "io/gzip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

// ISA-L counts in 32 bits, so it is fed in pieces.
enum { PIECE_BYTES = 1 << 20, LEVEL = 2 };

void gzip_append(Buf *out, Str bytes) {
  struct isal_zstream *stream = xmalloc(sizeof *stream);
  isal_deflate_init(stream);
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = LEVEL;
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->level_buf = xmalloc(ISAL_DEF_LVL2_DEFAULT);
  stream->avail_in = 0;
  while (stream->internal_state.state != ZSTATE_END) {
    if (!stream->avail_in) {
      stream->next_in = (uint8_t *)bytes.ptr;
      stream->avail_in = (uint32_t)MIN(bytes.len, PIECE_BYTES);
      bytes = str_drop(bytes, PIECE_BYTES);
      stream->end_of_stream = !bytes.len;
    }
    enum { ROOM = 64 << 10 };
    stream->next_out = (uint8_t *)buf_reserve(out, ROOM);
    stream->avail_out = ROOM;
    isal_deflate(stream);
    out->len += ROOM - stream->avail_out;
  }
  free(stream->level_buf);
  free(stream);
}
