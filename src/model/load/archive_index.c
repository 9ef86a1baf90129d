#include "model/load/archive_index.h"

#include "io/archive.h"
#include "io/file.h"
#include "io/text.h"
#include "model/capture.h"
#include "model/sniff/identify.h"

typedef struct {
  Str path, target;
} Link;

typedef struct {
  Model *model;
  Arena arena, scratch;
  VEC(Link) links; // symbolic ones
  size_t members;  // those of nested archives included
} Indexer;

// Follows `name` from `folder`, and never out of `archive`, which `folder` begins with.
static Str resolve(Arena *arena, Str archive, Str folder, Str name) {
  Str inside =
      path_normal(arena, arena_printf(arena, "%.*s/%.*s", STR_ARG(str_drop(folder, archive.len)),
                                      STR_ARG(name)));
  return arena_printf(arena, "%.*s%s", STR_ARG(archive), inside.len > 1 ? inside.ptr : "");
}

// Its manifest may come last, so the names have to tell.
static bool may_be_of_capture(Str path, Str head) {
  return str_eq(path_base(path), S(CAPTURE_MANIFEST)) ||
         (str_contains(path, S("/" CAPTURE_SOURCES "/")) && str_ends(path, S(".txt"))) ||
         (str_contains(path, S("/" CAPTURE_PROCESSES "/")) && !text_is_binary(head));
}

static bool is_wanted(Indexer *indexer, Stream *stream) {
  Str path = str_of(stream->name);
  if (identify_is_named_like_input(path) ||
      may_be_of_capture(path, stream_peek(stream, IDENTIFY_HEAD)))
    return true;
  Content content = identify(&indexer->scratch, stream, PATIENCE_PACKED);
  if (content.kind)
    return content_is_input(content) || content.kind == CONTENT_UNSUPPORTED;
  if (content_is_input(identify_further(&indexer->scratch, stream, content)))
    warn(&indexer->model->warnings,
         "%s: skipped compiler output after more than the limit of 64 MiB of other text in an "
         "archive; unpack it",
         path.ptr);
  return false;
}

static void index_archive(Indexer *indexer, Stream *stream, unsigned nesting);

static void index_file(Indexer *indexer, Archive *archive, Str root, Str path, unsigned nesting) {
  Model *model = indexer->model;
  Stream *stream = archive_open_entry(archive, path.ptr);
  bool is_archive = archive_begins(stream);
  Blob bytes = {0};
  if (!is_archive && is_wanted(indexer, stream))
    bytes = blob_of_stream(&model->spool, stream, BLOB_BYTES, UINT64_MAX, model->progress);
  members_add(&model->arena, &model->members, root, path, bytes);
  if (is_archive && nesting == ARCHIVE_MAX_NESTING)
    warn(&model->warnings, "%s: archives are nested more than %d deep", path.ptr,
         ARCHIVE_MAX_NESTING);
  else if (is_archive)
    index_archive(indexer, stream, nesting + 1);
  stream_close(stream);
}

// What a symbolic link leads to is read under its own name, as in a folder.
static void index_link(Indexer *indexer, Str root, Str path, const ArchiveEntry *entry) {
  Model *model = indexer->model;
  bool is_hard = entry->kind == ENTRY_HARD_LINK;
  Str target = resolve(&indexer->arena, root, is_hard ? root : path_folder(path), entry->link);
  const Member *same = is_hard ? members_find(&model->members, target) : NULL;
  Blob bytes = same ? same->bytes : (Blob){0};
  bytes.path = bytes.path ? path.ptr : NULL;
  members_add(&model->arena, &model->members, root, path, bytes);
  VEC_PUSH(&indexer->arena, &indexer->links,
           (Link){path, !is_hard && str_starts(entry->link, S("/")) ? (Str){0} : target});
}

static void index_archive(Indexer *indexer, Stream *stream, unsigned nesting) {
  Model *model = indexer->model;
  Str root = str_of(stream->name);
  Archive *archive = archive_open(stream);
  for (ArchiveEntry entry; !model->spool.failed && !progress_is_cut(model->progress) &&
                           indexer->members <= ARCHIVE_MAX_MEMBERS &&
                           archive_next(archive, &entry);) {
    if (++indexer->members > ARCHIVE_MAX_MEMBERS) {
      warn(&model->warnings, "%s: stopped at the limit of %d members", root.ptr,
           ARCHIVE_MAX_MEMBERS);
    } else if (MAX(entry.name.len, entry.link.len) > ARCHIVE_MAX_NAME) {
      warn(&model->warnings, "%s: skipped a member whose name is past the limit of %d bytes",
           root.ptr, ARCHIVE_MAX_NAME);
    } else if (entry.kind != ENTRY_OTHER) {
      Str path = arena_str(&model->arena, resolve(&indexer->scratch, root, root, entry.name));
      arena_reset(&indexer->scratch);
      if (path.len == root.len)
        path = arena_printf(&model->arena, "%s/%zu", root.ptr, indexer->members);
      if (entry.kind == ENTRY_FILE)
        index_file(indexer, archive, root, path, nesting);
      else
        index_link(indexer, root, path, &entry);
    }
  }
  archive_close(archive);
}

void archive_index(Model *model, Stream *stream) {
  Indexer indexer = {.model = model};
  index_archive(&indexer, stream, 1);
  VEC_EACH (const Link, link, &indexer.links)
    if (!members_find(&model->members, link->target) || str_eq(link->target, link->path))
      warn(&model->warnings, "%s: cannot open: it links to nothing in the archive", link->path.ptr);
  arena_free(&indexer.arena);
  arena_free(&indexer.scratch);
}
