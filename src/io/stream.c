#include "io/stream.h"

#include "io/archive.h"
#include "io/codec.h"
#include "io/json.h"
#include "io/utf16.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MIN_FILL = 16 * 1024,
  MAX_BEHIND_MARK = 16 << 20,
  // Per-record compression inside a compressed file makes two.
  MAX_LAYERS = 4,
};

static void spend(const Stream *stream, size_t count) {
  Stream *source = stream->source;
  uint64_t produced = source->produced[MIN(stream->depth, STREAM_MAX_DEPTH - 1)] += count;
  // The members of a zip file may overlap, so more may have been read than it holds.
  uint64_t read = MIN(source->produced[0], source->file_size ? source->file_size : UINT64_MAX);
  if (produced <= (uint64_t)STREAM_FREE_GIB << 30 || produced / STREAM_MAX_EXPANSION <= read)
    return;
  source->is_past_limit = true;
  warn(stream->warnings,
       "%s: stopped at the limit: it unpacks to over %d GiB and over %d times its size",
       stream->name, STREAM_FREE_GIB, STREAM_MAX_EXPANSION);
}

static void drop_read_bytes(Stream *stream) {
  bool keeps_mark =
      stream->mark <= stream->offset && stream->offset - stream->mark <= MAX_BEHIND_MARK;
  size_t count = (size_t)((keeps_mark ? stream->mark : stream->offset) - stream->start);
  if (!count)
    return;
  stream->window.len -= count;
  memmove(stream->window.ptr, stream->window.ptr + count, stream->window.len);
  stream->start += count;
}

static Str unread(const Stream *stream) {
  return str_drop(buf_str(&stream->window), (size_t)(stream->offset - stream->start));
}

Str stream_peek(Stream *stream, size_t count) {
  Buf *window = &stream->window;
  while (unread(stream).len < count && !stream->ended) {
    drop_read_bytes(stream);
    size_t before = window->len, wanted = MAX(count - unread(stream).len, MIN_FILL);
    buf_reserve(window, wanted + JSON_PADDING);
    if (!stream->source->is_past_limit)
      stream->kind->fill(stream, wanted);
    memset(buf_reserve(window, JSON_PADDING), 0, JSON_PADDING);
    stream->ended = window->len == before;
    if (!stream->ended)
      spend(stream, window->len - before);
  }
  return unread(stream);
}

Str stream_take(Stream *stream, size_t count) {
  Str bytes = stream_peek(stream, count);
  stream->offset += bytes.len;
  return bytes;
}

int64_t stream_seek(Stream *stream, int64_t offset, int whence) {
  off_t reached =
      lseek(stream->fd, whence == SEEK_CUR ? offset - (int64_t)unread(stream).len : offset, whence);
  if (reached >= 0) {
    stream->start = stream->offset = (uint64_t)reached;
    stream->window.len = 0;
    stream->ended = false;
  }
  return reached;
}

Stream *stream_new(const char *name, const StreamKind *kind, void *state, Warnings *warnings) {
  Stream *stream = xmalloc(sizeof *stream);
  *stream = (Stream){name,     warnings,          .kind = kind, .state = state, .source = stream,
                     .fd = -1, .mark = UINT64_MAX};
  return stream;
}

Stream *stream_above(Stream *below, const StreamKind *kind, void *state) {
  Stream *stream = stream_new(below->name, kind, state, below->warnings);
  stream->below = below;
  stream->source = below->source;
  stream->depth = below->depth + 1;
  return stream;
}

Stream *stream_unpack(Stream *stream) {
  unsigned layers = 0;
  for (Stream *above; (above = codec_decompress(stream)) || (above = archive_decompress(stream)) ||
                      (above = utf16_decode(stream));) {
    stream = above;
    if (++layers > MAX_LAYERS) {
      warn(stream->warnings, "%s: compressed more than the limit of %d times over", stream->name,
           MAX_LAYERS);
      stream->ended = true;
    }
  }
  return stream;
}

static void fill_from_file(Stream *stream, size_t wanted) {
  ssize_t count =
      TEMP_FAILURE_RETRY(read(stream->fd, buf_reserve(&stream->window, wanted), wanted));
  if (count < 0)
    warn(stream->warnings, "%s: cannot read: %s", stream->name, strerror(errno));
  else
    stream->window.len += (size_t)count;
}

Stream *stream_open(const char *path, Warnings *warnings) {
  static const StreamKind kind = {fill_from_file};
  bool is_stdin = strcmp(path, "-") == 0;
  int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    warn(warnings, "%s: cannot open: %s", path, strerror(errno));
    return NULL;
  }
  Stream *stream = stream_new(is_stdin ? "<stdin>" : path, &kind, NULL, warnings);
  struct stat status;
  stream->fd = fd;
  stream->is_plain_file = !is_stdin && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
  stream->file_size = stream->is_plain_file ? (uint64_t)status.st_size : 0;
  return stream_unpack(stream);
}

void stream_close(Stream *stream) {
  for (Stream *below; stream; stream = below) {
    below = stream->kind->is_part ? NULL : stream->below;
    if (stream->kind->close)
      stream->kind->close(stream->state);
    if (stream->fd >= 0)
      close(stream->fd);
    buf_free(&stream->window);
    free(stream);
  }
}
