#include "model/sniff/option_text.h"

#include "io/archive.h"
#include "model/sniff/identify.h"
#include "model/sniff/pieces.h"
#include "model/sniff/surroundings.h"

// Each file of the archive that holds a stage, a literal or a notebook.
static Pieces pieces_of_archive(Arena *arena, Stream *stream) {
  Pieces pieces = {0};
  Archive *archive = archive_open(stream);
  Arena scratch = {0};
  uint64_t size = 0;
  for (ArchiveEntry entry; size <= BLOB_MAX_BYTES && archive_next(archive, &entry);
       arena_reset(&scratch)) {
    Stream *member = archive_open_entry(archive, stream->name);
    Piece piece = {.content = identify(&scratch, member, PATIENCE_FOUND)};
    if (content_is_input(piece.content)) {
      piece.bytes = blob_load_stream(arena, member);
      size += piece.bytes.len;
      VEC_PUSH(arena, &pieces, piece);
    }
    stream_close(member);
  }
  arena_free(&scratch);
  archive_close(archive);
  return pieces;
}

typedef struct {
  Arena *arena;
  const char *path;
  Warnings *warnings;
  Buf mlir;  // every module, as sections
  Str other; // the first text that is not MLIR
} Gatherer;

// A notebook holds literals, and a literal only plain text, so this ends.
static void gather(Gatherer *gatherer, Pieces pieces, bool in_notebook) {
  VEC_EACH (const Piece, piece, &pieces) {
    Content content = piece->content;
    Str text = pasted_undo(gatherer->arena, piece->bytes, PASTED_STAGES).text;
    if (content.kind == CONTENT_NOTEBOOK && !in_notebook) {
      gather(gatherer,
             pieces_of_notebook(gatherer->arena, gatherer->path, piece->bytes, gatherer->warnings),
             true);
    } else if (content.kind == CONTENT_LITERALS) {
      gather(gatherer, pieces_of_literals(gatherer->arena, (char *)text.ptr, text.len), true);
    } else if (content.kind == CONTENT_STAGE && content.stage <= STAGE_MLIR) {
      buf_add(&gatherer->mlir, gatherer->mlir.len ? S("\n// -----\n") : S(""));
      buf_add(&gatherer->mlir, surroundings_remove(gatherer->arena, content.stage, text, false));
    } else if (!gatherer->other.ptr) {
      gatherer->other = text;
    }
  }
}

Str option_text_load(Arena *arena, const char *path, Warnings *warnings) {
  Stream *stream = stream_open(path, warnings);
  if (!stream)
    return (Str){0};
  bool is_archive = archive_begins(stream);
  Piece whole = {is_archive ? S("") : blob_load_stream(arena, stream)};
  whole.content = sniff(arena, whole.bytes);
  Pieces pieces = is_archive ? pieces_of_archive(arena, stream) : (Pieces){&whole, 1};
  stream_close(stream);
  if (!whole.bytes.ptr)
    return (Str){0};
  if (whole.content.advice && !content_is_input(whole.content)) {
    warn(warnings, "%s: %s", path, whole.content.advice);
    return (Str){0};
  }
  Gatherer gatherer = {arena, path, warnings};
  gather(&gatherer, pieces, false);
  if (gatherer.mlir.len)
    return buf_finish(&gatherer.mlir, arena);
  buf_free(&gatherer.mlir);
  if (!gatherer.other.ptr)
    warn(warnings, "%s: holds no compiler output that irlens knows", path);
  return gatherer.other;
}
