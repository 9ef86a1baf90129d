#include "io/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

// Little enough that looking at the head of each member does not read a whole file of weights.
enum { READ_SIZE = 64 * 1024, TAR_MAGIC_AT = 257, TAR_BLOCK = 512 };

struct Archive {
  struct archive *reader;
  Stream *below;
  locale_t names; // libarchive drops a name that the locale cannot spell
  bool in_entry;  // some of its bytes may be left
  bool is_lost;   // nothing more can be read, and that was reported
};

static la_ssize_t give_input(struct archive *reader, void *state, const void **bytes) {
  (void)reader;
  Str input = stream_take(((Archive *)state)->below, READ_SIZE);
  *bytes = input.ptr;
  return (la_ssize_t)input.len;
}

static la_int64_t seek_input(struct archive *reader, void *state, la_int64_t offset, int whence) {
  (void)reader;
  int64_t reached = stream_seek(((Archive *)state)->below, offset, whence);
  return reached < 0 ? ARCHIVE_FATAL : reached;
}

// It stops at the end of the file, so that libarchive notices a cut.
static la_int64_t skip_input(struct archive *reader, void *state, la_int64_t count) {
  (void)reader;
  Stream *below = ((Archive *)state)->below;
  int64_t at = stream_seek(below, 0, SEEK_CUR);
  count = MIN(count, (int64_t)below->file_size - at);
  return at >= 0 && count > 0 && stream_seek(below, count, SEEK_CUR) >= 0 ? count : 0;
}

static void report(Archive *archive, const char *name, bool is_lost) {
  const char *cause = archive_error_string(archive->reader);
  if (!archive->is_lost && !archive->below->source->is_past_limit)
    warn(archive->below->warnings, "%s: byte %lld: cannot unpack: %.*s", name,
         (long long)MAX(archive_filter_bytes(archive->reader, -1), 0),
         STR_ARG(str_trim(str_of(cause ? cause : "the data is cut short or corrupt"))));
  archive->is_lost |= is_lost;
}

static Archive *new_archive(Stream *below) {
  Archive *archive = xcalloc(1, sizeof *archive);
  archive->below = below;
  archive->reader = archive_read_new();
  if (!archive->reader)
    out_of_memory();
  return archive;
}

static void start(Archive *archive) {
  archive_read_set_callback_data(archive->reader, archive);
  archive_read_set_read_callback(archive->reader, give_input);
  if (archive_read_open1(archive->reader) < ARCHIVE_WARN)
    report(archive, archive->below->name, true);
}

void archive_close(Archive *archive) {
  archive_read_free(archive->reader);
  if (archive->names)
    freelocale(archive->names);
  free(archive);
}

static EntryKind kind_of(struct archive_entry *header) {
  if (archive_entry_hardlink(header))
    return ENTRY_HARD_LINK;
  if (archive_entry_filetype(header) == AE_IFLNK)
    return ENTRY_SYMBOLIC_LINK;
  return archive_entry_filetype(header) == AE_IFREG ? ENTRY_FILE : ENTRY_OTHER;
}

bool archive_next(Archive *archive, ArchiveEntry *entry) {
  if (archive->is_lost || archive->below->source->is_past_limit)
    return false;
  locale_t before = uselocale(archive->names);
  struct archive_entry *header;
  int status = archive_read_next_header(archive->reader, &header);
  bool found = status == ARCHIVE_OK || status == ARCHIVE_WARN;
  if (found) {
    EntryKind kind = kind_of(header);
    *entry = (ArchiveEntry){kind, str_of(archive_entry_pathname(header)),
                            str_of(kind == ENTRY_HARD_LINK ? archive_entry_hardlink(header)
                                                           : archive_entry_symlink(header))};
  } else if (status != ARCHIVE_EOF) {
    report(archive, archive->below->name, status == ARCHIVE_FATAL);
    *entry = (ArchiveEntry){ENTRY_OTHER};
  }
  uselocale(before);
  archive->in_entry = found;
  return status != ARCHIVE_EOF && !archive->is_lost;
}

// archive_read_data forgets what it has copied if it then meets damage, so this asks for little.
static void read_entry(Stream *stream, size_t wanted) {
  enum { STEP = 4096 };
  Archive *archive = stream->state;
  Buf *out = &stream->window;
  for (size_t end = out->len + wanted; out->len < end && archive->in_entry;) {
    size_t room = MIN(end - out->len, STEP);
    la_ssize_t count = archive_read_data(archive->reader, buf_reserve(out, room), room);
    if (count < 0)
      report(archive, stream->name, false);
    archive->in_entry = count > 0;
    out->len += (size_t)MAX(count, 0);
  }
}

Stream *archive_open_entry(Archive *archive, const char *name) {
  static const StreamKind kind = {read_entry, .is_part = true};
  Stream *entry = stream_above(archive->below, &kind, archive);
  entry->name = name;
  return stream_unpack(entry);
}

bool archive_begins(Stream *stream) {
  Str head = stream_peek(stream, TAR_BLOCK), magic = str_drop(head, TAR_MAGIC_AT);
  return str_starts(head, S("PK\x03\x04")) || str_starts(magic, S("ustar\0")) ||
         str_starts(magic, S("ustar  \0"));
}

Archive *archive_open(Stream *stream) {
  Archive *archive = new_archive(stream);
  archive->names = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  if (stream->is_plain_file) {
    archive_read_set_seek_callback(archive->reader, seek_input);
    archive_read_set_skip_callback(archive->reader, skip_input);
  }
  // A tar file that ends with a zip file looks like both.
  if (str_starts(stream_peek(stream, TAR_BLOCK), S("PK\x03\x04")))
    archive_read_support_format_zip(archive->reader);
  else
    archive_read_support_format_tar(archive->reader);
  start(archive);
  return archive;
}

static void close_decompressor(void *state) {
  archive_close(state);
}

Stream *archive_decompress(Stream *below) {
  static const StreamKind kind = {read_entry, close_decompressor};
  static const struct {
    Str magic, later; // the second follows a byte that varies
    int (*support)(struct archive *reader);
  } filters[] = {
      {S_INIT("\3757zXZ\0"), .support = archive_read_support_filter_xz},
      {S_INIT("BZh"), S_INIT("1AY&SY"), archive_read_support_filter_bzip2},
      {S_INIT("]\0\0"), .support = archive_read_support_filter_lzma},
      {S_INIT("LZIP\1"), .support = archive_read_support_filter_lzip},
      {S_INIT("\37\235"), .support = archive_read_support_filter_compress},
  };
  enum { MAGIC_BYTES = 10 };
  Str head = stream_peek(below, MAGIC_BYTES);
  size_t i = 0;
  while (!str_starts(head, filters[i].magic) ||
         !str_starts(str_drop(head, filters[i].magic.len + 1), filters[i].later))
    if (++i == COUNT_OF(filters))
      return NULL;
  Archive *archive = new_archive(below);
  archive_read_support_format_raw(archive->reader);
  archive_read_support_format_empty(archive->reader);
  // Any other status says that libarchive would start a program to do the work.
  if (filters[i].support(archive->reader) == ARCHIVE_OK)
    start(archive);
  else
    report(archive, below->name, true);
  archive_next(archive, &(ArchiveEntry){0});
  return stream_above(below, &kind, archive);
}
