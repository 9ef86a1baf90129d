#include "io/blob.h"

#include "io/file.h"
#include "io/json.h"
#include "io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Most inputs fit in this, and so never touch the disk.
enum { SPOOL_MEMORY_BYTES = 16 << 20, COPY_SIZE = 256 * 1024 };

static const char *temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

static bool open_spool_file(Spool *spool) {
  Arena scratch = {0};
  char *name = (char *)arena_printf(&scratch, "%s/irlens-XXXXXX", temporary_folder()).ptr;
  spool->fd = mkostemp(name, O_CLOEXEC);
  spool->has_file = spool->fd >= 0;
  if (spool->has_file)
    unlink(name);
  arena_free(&scratch);
  return spool->has_file;
}

static bool spool_append(Spool *spool, Str bytes, const char *path, Warnings *warnings) {
  if (!spool->has_file && spool->memory.len + bytes.len <= SPOOL_MEMORY_BYTES) {
    buf_add(&spool->memory, bytes);
  } else if (!spool->failed &&
             !((spool->has_file || open_spool_file(spool)) && file_write_all(spool->fd, bytes))) {
    warn(warnings, "%s: cannot unpack into %s (set TMPDIR to another folder): %s", path,
         temporary_folder(), strerror(errno));
    spool->failed = true;
  }
  spool->size += bytes.len;
  return !spool->failed;
}

Blob blob_spool(Spool *spool, const char *path, Str bytes, BlobForm form, Warnings *warnings) {
  Blob blob = {.path = path, .spool = spool, .offset = spool->size, .length = bytes.len};
  blob.form = form;
  return spool_append(spool, bytes, path, warnings) ? blob : (Blob){0};
}

static void fill_from_blob(Stream *stream, size_t wanted) {
  const Blob *blob = stream->state;
  uint64_t at = stream->start + stream->window.len;
  size_t count = (size_t)MIN(wanted, blob->length - at);
  if (count && blob_read(blob, at, buf_reserve(&stream->window, count), count, stream->warnings))
    stream->window.len += count;
}

static const StreamKind blob_stream = {fill_from_blob, free};

Stream *blob_open(const Blob *blob, Warnings *warnings) {
  Blob *copy = xmalloc(sizeof *copy);
  *copy = *blob;
  return stream_new(blob->path, &blob_stream, copy, warnings);
}

Blob blob_of_stream(Spool *spool, Stream *stream, BlobForm form, uint64_t limit,
                    Progress *progress) {
  Blob blob = {.path = stream->name, .length = stream->file_size};
  if (stream->kind == &blob_stream) {
    blob = *(const Blob *)stream->state;
  } else if (!stream->is_plain_file) {
    blob.spool = spool;
    blob.offset = spool->size;
    for (Str part; blob.length <= limit && (part = stream_take(stream, COPY_SIZE)).len &&
                   progress_read(progress, part.len) &&
                   spool_append(spool, part, blob.path, stream->warnings);)
      blob.length += part.len;
    if (spool->failed)
      return (Blob){0};
  }
  blob.form = form;
  return blob;
}

void spool_free(Spool *spool) {
  if (spool->has_file)
    close(spool->fd);
  buf_free(&spool->memory);
  *spool = (Spool){0};
}

static bool read_at(int fd, uint64_t offset, char *out, size_t count) {
  while (count) {
    errno = 0;
    ssize_t got = TEMP_FAILURE_RETRY(pread(fd, out, count, (off_t)offset));
    if (got <= 0)
      return false;
    out += got;
    offset += (size_t)got;
    count -= (size_t)got;
  }
  return true;
}

static bool read_spool(const Spool *spool, uint64_t offset, char *out, size_t count) {
  Str held = str_head(str_drop(buf_str(&spool->memory), offset), count);
  if (held.len)
    memcpy(out, held.ptr, held.len);
  return read_at(spool->fd, offset + held.len - spool->memory.len, out + held.len,
                 count - held.len);
}

bool blob_read(const Blob *blob, uint64_t offset, char *out, size_t count, Warnings *warnings) {
  offset += blob->offset;
  int fd = blob->spool ? -1 : open(blob->path, O_RDONLY | O_CLOEXEC);
  bool done = blob->spool ? read_spool(blob->spool, offset, out, count)
                          : fd >= 0 && read_at(fd, offset, out, count);
  if (!done)
    warn(warnings, "%s: cannot read: %s", blob->path,
         errno ? strerror(errno) : "the file has become shorter");
  if (fd >= 0)
    close(fd);
  return done;
}

Str blob_load(Arena *arena, const Blob *blob, Warnings *warnings) {
  if (!blob->path)
    return (Str){0};
  if (blob->length > BLOB_MAX_BYTES) {
    warn(warnings, "%s: larger than the limit of 1 GiB for one stage", blob->path);
    return (Str){0};
  }
  size_t length = (size_t)blob->length;
  char *bytes = arena_bytes(arena, length + 2 + JSON_PADDING);
  // Quotes as padding end the string even if the file has changed since it was indexed.
  memset(bytes + length, '"', 2 + JSON_PADDING);
  if (!blob_read(blob, 0, bytes, length, warnings))
    return (Str){0};
  if (blob->form != BLOB_JSON_STRING)
    return (Str){bytes, blob->form == BLOB_TEXT ? text_clean(bytes, length) : length};
  Str text = json_unescape_padded(arena, (Str){bytes, length + 2});
  if (!text.ptr)
    warn(warnings, "%s: a string holds a bad escape", blob_position(arena, blob).ptr);
  return text;
}

Str blob_load_stream(Arena *arena, Stream *stream) {
  Spool spool = {0};
  Blob blob = blob_of_stream(&spool, stream, BLOB_BYTES, BLOB_MAX_BYTES, NULL);
  Str text = blob_load(arena, &blob, stream->warnings);
  spool_free(&spool);
  return text;
}

Str blob_position(Arena *arena, const Blob *blob) {
  return blob->record ? arena_printf(arena, "%s:%" PRIu64, blob->path, blob->record)
                      : str_of(blob->path);
}

Str blob_load_file(Arena *arena, const char *path, size_t limit) {
  Warnings unheard = {0};
  Stream *stream = file_size(path, limit) < 0 ? NULL : stream_open(path, &unheard);
  Str text = stream ? blob_load_stream(arena, stream) : (Str){0};
  stream_close(stream);
  warnings_free(&unheard);
  return text;
}
