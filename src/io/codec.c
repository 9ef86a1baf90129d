#include "io/codec.h"

#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

enum { MAGIC_BYTES = 4, READ_SIZE = 256 * 1024 };

typedef enum { CODEC_NONE, CODEC_GZIP, CODEC_ZSTD } Codec;
typedef enum { STEP_MORE, STEP_MEMBER_END, STEP_ERROR } Step;

typedef struct {
  Codec codec; // of the latest member
  bool in_member;
  bool is_lost;    // looking for a member after damage
  ZSTD_DCtx *zstd; // NULL until a member needs it
  // isal_inflate can read a header too, but forgets its flags and its CRC between calls, so one
  // that straddles two reads would be misread. isal_read_gzip_header resumes from `header`.
  bool in_header;
  struct isal_gzip_header header;
  struct inflate_state inflate;
} Decoder;

// Of the member that begins at `bytes`.
static Codec codec_at(Str bytes) {
  // pzstd puts a skippable frame, whose magic is 0x184D2A5?, before each real one.
  if (str_starts(bytes, S("\x28\xb5\x2f\xfd")) ||
      (str_starts(str_drop(bytes, 1), S("\x2a\x4d\x18")) && (bytes.ptr[0] & 0xf0) == 0x50))
    return CODEC_ZSTD;
  return str_starts(bytes, S("\x1f\x8b\x08")) ? CODEC_GZIP : CODEC_NONE;
}

static void gzip_begin(Decoder *decoder) {
  isal_inflate_init(&decoder->inflate);
  decoder->inflate.crc_flag = ISAL_GZIP_NO_HDR_VER;
  decoder->header = (struct isal_gzip_header){0};
  decoder->in_header = true;
}

static void zstd_begin(Decoder *decoder) {
  if (!decoder->zstd && !(decoder->zstd = ZSTD_createDCtx()))
    out_of_memory();
  ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only);
  // Accept what `zstd --long` writes.
  ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
}

// A step drops what it reads from *input, and appends up to `room` bytes to `out`.
static Step gzip_step(Decoder *decoder, Str *input, Buf *out, size_t room) {
  struct inflate_state *state = &decoder->inflate;
  uint32_t offered = (uint32_t)MIN(input->len, INT32_MAX);
  room = MIN(room, INT32_MAX);
  state->next_in = (uint8_t *)input->ptr;
  state->avail_in = offered;
  state->next_out = (uint8_t *)buf_reserve(out, room);
  state->avail_out = (uint32_t)room;
  int status = decoder->in_header ? isal_read_gzip_header(state, &decoder->header) : ISAL_DECOMP_OK;
  decoder->in_header = status == ISAL_END_INPUT;
  if (status == ISAL_DECOMP_OK)
    status = isal_inflate(state);
  *input = str_drop(*input, offered - state->avail_in);
  out->len += room - state->avail_out;
  if (status != ISAL_DECOMP_OK && !decoder->in_header)
    return STEP_ERROR;
  return state->block_state == ISAL_BLOCK_FINISH ? STEP_MEMBER_END : STEP_MORE;
}

// A call that meets damage forgets what it wrote. So each either writes, or decodes one block.
static Step zstd_step(Decoder *decoder, Str *input, Buf *out, size_t room) {
  ZSTD_inBuffer from = {input->ptr, input->len, 0}, nothing = {"", 0, 0};
  ZSTD_outBuffer to = {buf_reserve(out, room), room, 0}, nowhere = {to.dst, 0, 0};
  size_t status = ZSTD_decompressStream(decoder->zstd, &to, &nothing);
  if (!to.pos && status && !ZSTD_isError(status))
    status = ZSTD_decompressStream(decoder->zstd, &nowhere, &from);
  *input = str_drop(*input, from.pos);
  out->len += to.pos;
  return ZSTD_isError(status) ? STEP_ERROR : status ? STEP_MORE : STEP_MEMBER_END;
}

static const struct {
  const char *name;
  void (*begin)(Decoder *decoder);
  Step (*step)(Decoder *decoder, Str *input, Buf *out, size_t room);
} codecs[] = {
    [CODEC_GZIP] = {"gzip", gzip_begin, gzip_step},
    [CODEC_ZSTD] = {"zstd", zstd_begin, zstd_step},
};

static void report_damage(Decoder *decoder, const Stream *below, const char *what) {
  if (!decoder->is_lost && !below->source->is_past_limit)
    warn(below->warnings, "%s: byte %" PRIu64 ": %s data %s", below->name, below->mark,
         codecs[decoder->codec].name, what);
  decoder->is_lost = true;
}

static bool begin_member(Decoder *decoder, Stream *below) {
  for (;; stream_skip(below, 1)) {
    below->mark = below->offset;
    Str next = stream_peek(below, MAGIC_BYTES);
    if (!next.len)
      return false;
    if (codec_at(next)) {
      decoder->codec = codec_at(next);
      codecs[decoder->codec].begin(decoder);
      return decoder->in_member = true;
    }
    if (next.ptr[0] != '\0' && !char_is_space(next.ptr[0])) // padding, as gzip itself allows
      report_damage(decoder, below, "was expected here");
  }
}

// A decoder can run well past the cut in a member before it notices, so the search for the next
// one starts over from this one's head.
static void abandon_member(Decoder *decoder, Stream *below, const char *why) {
  report_damage(decoder, below, why);
  if (below->mark >= below->start)
    below->offset = below->mark + 1;
  decoder->in_member = false;
}

static void decode(Stream *stream, size_t wanted) {
  Decoder *decoder = stream->state;
  Stream *below = stream->below;
  Buf *out = &stream->window;
  size_t before = out->len;
  while (out->len == before && (decoder->in_member || begin_member(decoder, below))) {
    Str offered = stream_peek(below, stream_peek(below, 0).len ? 1 : READ_SIZE), input = offered;
    Step step = codecs[decoder->codec].step(decoder, &input, out, wanted);
    stream_skip(below, offered.len - input.len);
    if (step == STEP_MEMBER_END) {
      decoder->in_member = decoder->is_lost = false;
    } else if (step == STEP_ERROR || (!offered.len && out->len == before)) {
      abandon_member(decoder, below, step == STEP_ERROR ? "is corrupt" : "is cut short");
      buf_add_char(out, '\n');
    }
  }
}

static void close_decoder(void *decoder) {
  ZSTD_freeDCtx(((Decoder *)decoder)->zstd);
  free(decoder);
}

Stream *codec_decompress(Stream *below) {
  static const StreamKind kind = {decode, close_decoder};
  return codec_at(stream_peek(below, MAGIC_BYTES))
             ? stream_above(below, &kind, xcalloc(1, sizeof(Decoder)))
             : NULL;
}
