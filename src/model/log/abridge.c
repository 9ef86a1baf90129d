#include "model/log/abridge.h"

#include "model/log/dump.h"

#include <inttypes.h>
#include <stdio.h>

// A piece stays in the CPU's cache from its reading to its copying.
enum { PIECE_BYTES = 128 << 10, WORD_BYTES = 17, RECENT_LISTS = 4 };

typedef struct {
  Str fields; // in the piece at hand
  char word[WORD_BYTES + 1];
} List;

typedef struct {
  char *out;
  List recent[RECENT_LISTS];
  unsigned count;
} Abridger;

static bool is_field_char(char c) {
  return char_is_word(c) || c == ',' || c == ' ' || c == '<' || c == '>';
}

// The list that `rest` begins with, or NULL. No word is longer than what it stands for.
static const List *list_at(Abridger *a, Str rest) {
  for (unsigned i = 0; i < MIN(a->count, RECENT_LISTS); i++) {
    Str fields = a->recent[i].fields;
    if (rest.len > fields.len && rest.ptr[fields.len] == ')' && str_starts(rest, fields))
      return &a->recent[i];
  }
  Str fields = str_take_while(&rest, is_field_char);
  if (fields.len < WORD_BYTES || !str_starts(rest, S(")")))
    return NULL;
  List *list = &a->recent[a->count++ % RECENT_LISTS];
  list->fields = fields;
  snprintf(list->word, sizeof list->word, "s%016" PRIx64, str_hash(fields));
  return list;
}

// `lines` are whole.
static void abridge(Abridger *a, Str lines) {
  const Str opening = S("struct<(");
  const char *copied = lines.ptr, *end = str_end(lines);
  a->count = 0;
  for (const char *at = copied; (at = memchr(at, '<', (size_t)(end - at)));) {
    at = MIN(at + 2, end);
    const List *list =
        str_ends(str_between(copied, at), opening) ? list_at(a, str_between(at, end)) : NULL;
    if (!list)
      continue;
    a->out = mempcpy(a->out, copied, (size_t)(at - copied));
    a->out = mempcpy(a->out, list->word, WORD_BYTES);
    copied = at += list->fields.len;
  }
  a->out = mempcpy(a->out, copied, (size_t)(end - copied));
}

static bool abridge_blob(Abridger *a, const Blob *blob, Warnings *warnings) {
  Buf piece = {0};
  bool is_read = true;
  for (uint64_t offset = 0, size = PIECE_BYTES; offset < blob->length;) {
    size_t count = (size_t)MIN(size, blob->length - offset);
    if (!(is_read = blob_read(blob, offset, buf_reserve(&piece, count), count, warnings)))
      break;
    Str lines = {piece.ptr, count};
    if (offset + count < blob->length)
      lines.len = str_find_last_char(lines, '\n') + 1;
    abridge(a, lines);
    offset += lines.len;
    size *= lines.len ? 1 : 2;
  }
  buf_free(&piece);
  return is_read;
}

Abridged snapshot_load_abridged(Arena *arena, const PassLog *log, SnapshotId id,
                                Warnings *warnings) {
  const Dump *dump = snapshot_dump(log, id);
  bool is_as_printed = dump && dump->text.form == BLOB_BYTES && !dump->has_intruders &&
                       !dump->prefix.len && dump->text.length <= BLOB_MAX_BYTES;
  Str whole = is_as_printed ? (Str){0} : snapshot_load(arena, log, id, warnings);
  if (!is_as_printed && !str_contains(whole, S("struct<(")))
    return (Abridged){whole, whole.len};
  size_t length = is_as_printed ? (size_t)dump->text.length : whole.len;
  char *text = arena_bytes(arena, length + 1);
  Abridger abridger = {text};
  if (!is_as_printed)
    abridge(&abridger, whole);
  else if (!abridge_blob(&abridger, &dump->text, warnings))
    return (Abridged){0};
  return (Abridged){str_between(text, abridger.out), length};
}
