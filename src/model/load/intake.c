#include "model/load/intake.h"

#include "io/file.h"
#include "io/text.h"
#include "model/load/trace.h"
#include "model/messages/messages.h"
#include "model/profile/read.h"
#include "model/sniff/joined.h"
#include "model/sniff/kernels_apart.h"
#include "model/sniff/surroundings.h"

// A notebook's cell may show a literal, and the text around a literal is read again.
enum { MAX_NESTING = 4 };

typedef struct {
  Model *model;
  Folder *folder;
  const char *path;
  Str origin; // the path, or a piece's place in the file
  unsigned nesting;
  bool is_named; // by the user
} Intake;

static bool read_stream(Intake intake, Stream *stream, Content content);

static Intake at_line(Intake intake, size_t line) {
  if (intake.origin.ptr == intake.path)
    intake.origin = arena_printf(&intake.model->arena, "%s:%zu", intake.path, line);
  return intake;
}

static bool add_to_folder(Intake intake, Blob blob, Content content) {
  if (!blob.path)
    return true; // the spool has failed, and said so
  blob.form =
      content.kind == CONTENT_STAGE && !stage_is_text(content.stage) ? BLOB_BYTES : BLOB_TEXT;
  if (content.advice)
    warn(&intake.model->warnings, "%.*s %s", STR_ARG(intake.origin), content.advice);
  folder_add(intake.folder, intake.model, blob, content, intake.origin);
  return true;
}

static Blob spool(Intake intake, Str bytes) {
  return blob_spool(&intake.model->spool, intake.path, bytes, BLOB_BYTES, &intake.model->warnings);
}

static void keep(Intake intake, Blobs *blobs, Blob blob) {
  if (blob.path)
    VEC_PUSH(&intake.model->arena, blobs, blob);
}

static bool read_pieces(Intake intake, Pieces pieces) {
  bool found = false;
  intake.nesting++;
  VEC_EACH (const Piece, piece, &pieces) {
    Blob blob = spool(intake, piece->bytes);
    found |= !blob.path || read_stream(pieces.count > 1 ? at_line(intake, piece->line) : intake,
                                       blob_open(&blob, &intake.model->warnings), piece->content);
  }
  return found;
}

// `text` is what `blob` loads as. The zero Blob stands for text that the file does not hold so.
static bool add_stage(Intake intake, Arena *scratch, Blob blob, Str text, Content content) {
  Str alone = surroundings_remove(scratch, content.stage, text, content.is_pasted);
  Pieces kernels = content.stage < STAGE_MLIR && !intake.model->keeps_files_whole
                       ? kernels_apart(scratch, intake.path, alone, &intake.model->warnings)
                       : (Pieces){0};
  VEC_EACH (const Piece, piece, &kernels)
    add_to_folder(at_line(intake, piece->line), spool(intake, piece->bytes), piece->content);
  return kernels.count ||
         add_to_folder(intake, blob.path && alone.ptr == text.ptr ? blob : spool(intake, alone),
                       content);
}

// `content` is what some part of `text` showed.
static bool read_joined(Intake intake, Arena *scratch, Blob blob, Str text, Content content) {
  // Other MLIR may well be one program of several modules.
  StrVec parts = content.stage == STAGE_MLIR ? (StrVec){&text, 1} : joined_parts(scratch, text);
  if (parts.count == 1 && content.name.len && !content.is_partial)
    return add_stage(intake, scratch, blob, text, content);
  bool found = false;
  size_t line = 1;
  Arena arena = {0};
  VEC_EACH (const Str, part, &parts) {
    Content own = sniff(&arena, *part);
    own.is_pasted = content.is_pasted;
    if (own.kind == CONTENT_STAGE)
      found |= add_stage(parts.count > 1 ? at_line(intake, line) : intake, &arena, (Blob){0}, *part,
                         own);
    line += str_count_char(*part, '\n');
    arena_reset(&arena);
  }
  arena_free(&arena);
  return found || add_stage(intake, scratch, blob, text, content);
}

static bool begins_as_written(Content content) {
  return content.name.len && !content.after_other_text && !content.is_pasted && !content.is_partial;
}

static bool read_printed(Intake intake, Arena *scratch, Blob blob, Str raw, Content content) {
  if (begins_as_written(content) && !surroundings_may_follow(content.stage, raw)) {
    if (content.stage == STAGE_MLIR)
      return add_to_folder(intake, blob, content);
    Str text = text_clean_copy(scratch, raw);
    if (joined_parts(scratch, text).count == 1)
      return add_stage(intake, scratch, blob, text, content);
  }
  Pasted pasted = pasted_undo(scratch, raw, PASTED_STAGES);
  content.is_pasted = pasted.is_changed;
  Pieces pieces = pieces_of_literals(scratch, (char *)pasted.text.ptr, pasted.text.len);
  if (pieces.count) {
    Piece rest = {pasted.text, sniff(scratch, pasted.text), 1};
    if (!rest.content.kind && messages_are_in(rest.bytes))
      rest.content.kind = CONTENT_MESSAGES;
    if (content_is_input(rest.content))
      VEC_PUSH(scratch, &pieces, rest);
    return read_pieces(intake, pieces);
  }
  if (content.kind == CONTENT_MESSAGES || messages_are_in(pasted.text))
    keep(intake, &intake.model->transcripts, pasted.is_changed ? spool(intake, pasted.text) : blob);
  if (content.kind != CONTENT_STAGE)
    return content.kind == CONTENT_MESSAGES;
  return read_joined(intake, scratch, pasted.is_changed ? (Blob){0} : blob, pasted.text, content);
}

// Triton names a file after its one kernel, so a cache needs no second look.
static bool is_as_written(Intake intake, Content content) {
  Str path = str_of(intake.path);
  return begins_as_written(content) && stage_named(path_extension(path)) != STAGE_COUNT &&
         (content.stage == STAGE_MLIR ||
          (!intake.is_named && str_eq(content.name, path_stem(path))));
}

static bool read_whole(Intake intake, Blob blob, Content content) {
  Warnings *warnings = &intake.model->warnings;
  bool is_stage = content.kind == CONTENT_STAGE;
  if (is_stage && (!stage_is_text(content.stage) || is_as_written(intake, content) ||
                   blob.length > BLOB_MAX_BYTES))
    return add_to_folder(intake, blob, content);
  if (intake.nesting > MAX_NESTING)
    return false;
  Arena scratch = {0};
  Str raw = blob_load(&scratch, &blob, warnings);
  bool found = !raw.ptr || // which has had its warning
               (content.kind == CONTENT_NOTEBOOK
                    ? read_pieces(intake, pieces_of_notebook(&scratch, intake.path, raw, warnings))
                    : read_printed(intake, &scratch, blob, raw, content));
  arena_free(&scratch);
  return found;
}

static bool read_stream(Intake intake, Stream *stream, Content content) {
  Model *model = intake.model;
  bool found = content_is_input(content);
  bool is_whole = content.kind == CONTENT_STAGE || content.kind >= CONTENT_LITERALS;
  if (found && !is_whole && content.is_pasted)
    stream = pasted_stream(stream);
  if (content.kind == CONTENT_TRACE) {
    trace_load(model, stream);
  } else if (content.kind == CONTENT_PROFILE) {
    TimingsList profiles = profile_read(&model->arena, stream, model->progress, intake.is_named);
    VEC_APPEND(&model->arena, &model->profiles, &profiles);
  } else if (content.kind == CONTENT_LOG) {
    keep(intake, &model->logs,
         blob_of_stream(&model->spool, stream, BLOB_TEXT, UINT64_MAX, model->progress));
  } else if (content.kind == CONTENT_BASELINE) {
    keep(intake, &model->baselines,
         blob_of_stream(&model->spool, stream, BLOB_TEXT, BLOB_MAX_BYTES, NULL));
  } else if (found) {
    Blob blob = blob_of_stream(&model->spool, stream, BLOB_BYTES, BLOB_MAX_BYTES, NULL);
    found = is_whole ? read_whole(intake, blob, content) : add_to_folder(intake, blob, content);
  }
  stream_close(stream);
  return found;
}

bool intake_read(Model *model, Folder *folder, Stream *stream, Content content, bool named) {
  const char *path = stream->name;
  return read_stream((Intake){model, folder, path, str_of(path), .is_named = named}, stream,
                     content);
}
