#include "model/load/load.h"

#include "io/archive.h"
#include "io/file.h"
#include "model/capture.h"
#include "model/load/archive_index.h"
#include "model/load/capture_notes.h"
#include "model/load/intake.h"
#include "model/load/processes.h"
#include "model/messages/messages.h"
#include "model/sniff/identify.h"

#include <errno.h>

enum { MAX_FOLDER_DEPTH = 128 };

typedef struct {
  Model *model;
  KnownFolders *known; // may be NULL
  Arena arena, scratch;
  Interner seen; // files and folders, by device and inode
  Folder folder; // the stage files since the last change of folder
  size_t found;  // grows with each file of Triton's, and each path that is met again
} Loader;

static bool can_be_read_twice(const Model *model, Str path) {
  return members_has_file(&model->members, path) ||
         (!str_eq(path, S("-")) && path_is_file(path.ptr));
}

// Other tools' errors look much the same, so only a file that was named is taken for Triton's.
static bool holds_messages(Arena *scratch, Stream *stream) {
  Str head = stream_peek(stream, LONG_HEAD);
  return head.len < LONG_HEAD && messages_are_in(pasted_undo(scratch, head, PASTED_STAGES).text);
}

// These have cache entries of their own, which `~/.triton/cache/*` names with the kernels'.
static bool is_cached_beside_kernels(Str path) {
  Str name = path_base(path);
  return str_ends(name, S(".autotune.json")) ||
         (str_ends(name, S(".so")) &&
          (str_contains(name, S("_launcher")) || str_contains(name, S("_utils"))));
}

// `path` must last. If it is an archive, returns the name of the folder that it now stands for.
static Str load_file(Loader *loader, Str path, bool named) {
  Model *model = loader->model;
  if (model->spool.failed || !progress_read(model->progress, IDENTIFY_HEAD))
    return (Str){0};
  uint32_t losses = model->warnings.losses.texts.count;
  Stream *stream = members_open(&model->members, path, &model->warnings);
  if (!stream)
    return (Str){0};
  Str name = str_of(stream->name);
  if (archive_begins(stream)) {
    archive_index(model, stream);
    stream_close(stream);
    return name;
  }
  Content content = identify(&loader->scratch, stream, named ? PATIENCE_NAMED : PATIENCE_FOUND);
  bool is_other = !named && identify_is_other_records(&loader->scratch, stream, content);
  content = is_other && content.kind ? (Content){.kind = CONTENT_OTHER} : content;
  if (content.kind == CONTENT_UNKNOWN && named && holds_messages(&loader->scratch, stream))
    content.kind = CONTENT_MESSAGES;
  if (content.kind == CONTENT_UNKNOWN && can_be_read_twice(model, path)) {
    content = identify_further(&loader->scratch, stream, content);
    if (content_is_input(content)) {
      stream_close(stream);
      if (!(stream = members_open(&model->members, path, &model->warnings)))
        return (Str){0};
    }
  }
  bool is_read = intake_read(model, &loader->folder, stream, content, named);
  if (content.kind == CONTENT_PROFILE)
    warnings_forgive(&model->warnings, losses); // such as the decompressor's
  loader->found += is_read || is_cached_beside_kernels(name);
  if (!is_read && !is_other &&
      (named || content.kind == CONTENT_UNSUPPORTED || identify_is_named_like_input(name)))
    warn(&model->warnings, "%s %s", name.ptr,
         content.advice ? content.advice : "is not compiler output that irlens knows");
  return (Str){0};
}

static bool is_new(Loader *loader, const struct stat *status) {
  uint64_t key[] = {status->st_dev, status->st_ino};
  bool is_first = intern_is_new(&loader->arena, &loader->seen, BYTES_OF(key));
  loader->found += !is_first;
  return is_first;
}

// A file may vanish while a compile runs, and Emacs locks a file with a link that leads nowhere.
static void warn_of_missing(Model *model, Str path) {
  int error = errno;
  bool has_vanished = !path_own_type(path.ptr) && errno == ENOENT;
  if (!str_starts(path_base(path), S(".#")) &&
      (!has_vanished || identify_is_named_like_input(path)))
    warn(&model->warnings, "%s: cannot open: %s", path.ptr, strerror(error));
}

// Loads a folder's entry if it is a file. Returns whether it is a folder or an archive to go into.
static bool load_entry(Loader *loader, Str path) {
  Model *model = loader->model;
  const Member *member = members_find(&model->members, path);
  struct stat status;
  if (!member && stat(path.ptr, &status) != 0) {
    warn_of_missing(model, path);
    return false;
  }
  if (member ? member->names.count > 0 : S_ISDIR(status.st_mode))
    return !folder_is_skipped(path_base(path)) && (member || is_new(loader, &status));
  if (member ? !member->bytes.path
             : !S_ISREG(status.st_mode) || (!is_new(loader, &status) && status.st_nlink <= 1))
    return false;
  return members_find(&model->members, load_file(loader, arena_str(&model->arena, path), false));
}

// Returns whether the folder needs no reading.
static bool recall_folder(Loader *loader, Str path) {
  if (!loader->known)
    return false;
  const KnownFolder *folder = known_folder(loader->known, path);
  if (folder) {
    folder_flush(&loader->folder, loader->model);
    folder_kernels_add(loader->model, folder->path, folder->kernels);
  } else if (!watch_is_unfinished(loader->known->watch, path)) {
    return false;
  }
  loader->found++;
  return true;
}

// It grows with whatever loading adds to a model, other than kernels whose files are plain.
static uint64_t other_gains(const Model *model) {
  return model->spool.size + model->warnings.messages.texts.count + model->logs.count +
         model->transcripts.count + model->profiles.count + model->unfinished.count +
         model->traces.count + model->python.copies.count;
}

// A folder's files come before its subfolders, so that each kernel's stages arrive together.
static void load_folder(Loader *loader, Str path, unsigned depth, bool in_capture) {
  Model *model = loader->model;
  if (progress_is_cut(model->progress) || recall_folder(loader, path))
    return;
  folder_flush(&loader->folder, model);
  uint64_t gains = other_gains(model);
  size_t found = loader->found;
  Arena listing = {0};
  StrVec names = {0}, subfolders = {0};
  if (depth > MAX_FOLDER_DEPTH)
    warn(&model->warnings, "%s: folders are nested more than %d deep", path.ptr, MAX_FOLDER_DEPTH);
  else if (!members_list(&listing, &model->members, path, &names))
    warn(&model->warnings, "%s: cannot open: %s", path.ptr, strerror(errno));

  bool has_manifest = str_is_any(S(CAPTURE_MANIFEST), names.items, names.count);
  Str current = has_manifest ? capture_current(&listing, &model->members, path) : path;
  if (!str_eq(current, path)) {
    names.count = 0;
    VEC_PUSH(&listing, &subfolders, current);
  }
  bool is_capture = has_manifest && names.count && capture_open(model, path);
  in_capture |= is_capture;
  VEC_EACH (Str, name, &names) {
    Str child = path_join(&listing, path, *name);
    if ((is_capture && capture_skips(*name)) || (in_capture && capture_read_note(model, child)))
      continue;
    if (load_entry(loader, child))
      VEC_PUSH(&listing, &subfolders, child);
  }
  FolderKernels kernels = folder_gather(&loader->folder, model);
  folder_kernels_add(model, loader->folder.path, kernels);
  if (loader->known && loader->found > found && !subfolders.count && other_gains(model) == gains &&
      !progress_is_cut(model->progress))
    known_folders_keep(loader->known, path, kernels);
  folder_flush(&loader->folder, model);
  VEC_EACH (Str, subfolder, &subfolders)
    load_folder(loader, *subfolder, depth + 1, in_capture);
  arena_free(&listing);
}

// A shell expands `*/k.{ttir,ptx}` stage by stage, so move each file up to the first of its folder.
static StrVec group_by_folder(Arena *arena, const char *const *paths, size_t count) {
  StrVec *groups = ARENA_NEW(arena, StrVec, count), grouped = {0};
  Map first_by_folder = {0};
  for (uint32_t i = 0; i < count; i++) {
    uint32_t group = i;
    if (path_is_file(paths[i])) {
      uint32_t *first = map_at(arena, &first_by_folder, path_folder(str_of(paths[i])));
      group = *first = MIN(*first, i);
    }
    VEC_PUSH(arena, &groups[group], path_trimmed(str_of(paths[i])));
  }
  for (size_t i = 0; i < count; i++)
    VEC_APPEND(arena, &grouped, &groups[i]);
  return grouped;
}

void model_load(Model *model, const char *const *paths, size_t count) {
  model_load_again(model, paths, count, NULL);
}

void model_load_again(Model *model, const char *const *paths, size_t count, KnownFolders *known) {
  Loader loader = {model, known};
  struct stat ignored;
  if (model->ignored_folder && stat(model->ignored_folder, &ignored) == 0)
    is_new(&loader, &ignored);
  StrVec operands = group_by_folder(&loader.arena, paths, count);
  VEC_EACH (const Str, operand, &operands) {
    Str path = arena_str(&model->arena, *operand);
    struct stat status;
    bool exists = !str_eq(path, S("-")) && stat(path.ptr, &status) == 0;
    if (exists && !is_new(&loader, &status))
      continue;
    bool in_capture = exists && capture_open_around(model, path);
    bool is_folder = exists && S_ISDIR(status.st_mode);
    size_t before = loader.found + model->warnings.losses.texts.count;
    Str folder = is_folder ? path : load_file(&loader, path, true);
    if (is_folder || members_find(&model->members, folder))
      load_folder(&loader, folder, 0, in_capture);
    // Alone, it is the caller's to refuse.
    if (count > 1 && loader.found + model->warnings.losses.texts.count == before)
      warn(&model->warnings, "%s holds no kernel and no log", path.ptr);
  }
  folder_flush(&loader.folder, model);
  processes_reconcile(model);
  arena_free(&loader.arena);
  arena_free(&loader.scratch);
}
