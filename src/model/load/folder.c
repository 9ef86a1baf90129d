#include "model/load/folder.h"

#include "io/file.h"
#include "model/reproducer.h"

// One file, as a kernel of which little is known yet.
struct FolderFile {
  Kernel kernel;
  Str stem;
  bool is_part; // of a file that holds several stages
  unsigned rank;
  uint32_t next; // the next group with the same stem
  bool absorbed;
};

// Files that name a target claim their kernel first. When two compiles have shared a dump folder,
// TTIR then joins the TTGIR, and the last compile wrote both.
enum { RANK_METADATA, RANK_TTGIR, RANK_OTHER, RANK_TARGETLESS, RANK_COUNT };

static bool read_metadata(Folder *folder, Model *model, Blob blob, Kernel *kernel) {
  Str text = blob_load(&folder->arena, &blob, &model->warnings);
  JsonResult json = json_parse(&folder->arena, text);
  if (!json.root) {
    warn(&model->warnings, "%s:1: skipped this metadata: %s", blob.path, json.error);
    return false;
  }
  kernel_read_metadata(&model->arena, kernel, json.root);
  kernel->metadata = blob;
  return true;
}

static void read_file_list(Folder *folder, Model *model, Blob blob) {
  Arena *arena = &folder->arena;
  const Json *list = json_parse(arena, blob_load(arena, &blob, &model->warnings)).root;
  JSON_EACH (child, json_get(list, "child_paths"))
    *map_at(arena, &folder->listed, json_key_text(arena, child)) = 0;
}

static FolderFile stage_file(Model *model, Blob blob, Content content) {
  // Nothing in the text tells a first IR from the TTIR or TTGIR that it becomes.
  Stage named = stage_named(path_extension(str_of(blob.path)));
  if (stage_info(content.stage)->syntax == SYNTAX_MLIR &&
      (named < STAGE_TTIR || (named <= STAGE_TTGIR && content.may_be_either)))
    content.stage = named;
  unsigned rank = content.stage == STAGE_TTGIR ? RANK_TTGIR
                  : content.target.vendor      ? RANK_OTHER
                                               : RANK_TARGETLESS;
  return (FolderFile){content_kernel(&model->arena, content, blob), .rank = rank};
}

void folder_add(Folder *folder, Model *model, Blob blob, Content content, Str origin) {
  Str path = str_of(blob.path);
  if (!str_eq(path_folder(path), folder->path))
    folder_flush(folder, model);
  folder->path = path_folder(path);
  if (content.kind == CONTENT_FILE_LIST) {
    read_file_list(folder, model, blob);
    return;
  }
  FolderFile file = {.rank = RANK_METADATA};
  if (content.kind == CONTENT_STAGE)
    file = stage_file(model, blob, content);
  else if (!read_metadata(folder, model, blob, &file.kernel))
    return;
  file.stem = path_stem(path);
  file.is_part = !str_eq(path, origin);
  file.kernel.origin = origin;
  file.next = NO_INDEX;
  VEC_PUSH(&folder->arena, &folder->files, file);
}

// One bit for each stage, and one for the metadata.
static uint32_t parts_of(const Kernel *kernel) {
  uint32_t parts = kernel->metadata.path ? 1U << STAGE_COUNT : 0;
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    parts |= (uint32_t)kernel_has(kernel, stage) << stage;
  return parts;
}

static bool absorb(Folder *folder, FolderFile *group, FolderFile *file) {
  const Kernel *a = &group->kernel, *b = &file->kernel;
  if ((parts_of(a) & parts_of(b)) || (a->name.len && b->name.len && !str_eq(a->name, b->name)) ||
      (a->target.vendor && b->target.vendor && a->target.vendor != b->target.vendor))
    return false;
  // Triton's own files may name one GPU differently, as sm_110 and sm_101.
  if (!a->metadata.path && a->target.arch.len && b->target.arch.len &&
      !str_eq(a->target.arch, b->target.arch))
    return false;
  kernel_merge(&group->kernel, b);
  group->kernel.origin = folder->path;
  return file->absorbed = true;
}

// A file may hold thousands of kernels, so its parts look only among those of their name.
static Str stem_key(Arena *arena, const FolderFile *file) {
  return file->is_part
             ? arena_printf(arena, "%.*s/%.*s", STR_ARG(file->stem), STR_ARG(file->kernel.name))
             : file->stem;
}

// All that decides which group takes a file.
static Str likeness(Arena *arena, Str key, const Kernel *kernel) {
  return arena_printf(arena, "%u %u %.*s/%.*s/%.*s", parts_of(kernel), kernel->target.vendor,
                      STR_ARG(kernel->target.arch), STR_ARG(kernel->name), STR_ARG(key));
}

// Each file joins the first group of its stem that takes it. A group only fills up, so the search
// goes on from where the last file like this one ended.
static void group_by_stem(Folder *folder) {
  Arena *arena = &folder->arena;
  FolderFile *files = folder->files.items;
  Map first_by_stem = {0}, last_by_likeness = {0};
  for (unsigned rank = 0; rank < RANK_COUNT; rank++) {
    for (uint32_t i = 0; i < folder->files.count; i++) {
      if (files[i].rank != rank)
        continue;
      Str key = stem_key(arena, &files[i]);
      uint32_t *last = map_at(arena, &last_by_likeness, likeness(arena, key, &files[i].kernel));
      uint32_t *link = *last == NO_INDEX ? map_at(arena, &first_by_stem, key) : &files[*last].next;
      while (*link != NO_INDEX && !absorb(folder, &files[*link], &files[i]))
        link = &files[*link].next;
      if (*link == NO_INDEX)
        *link = i;
      *last = *link;
    }
  }
}

// Renamed files join by the kernel's name, unless one stage of that name is there twice, which
// leaves open which goes with which.
static void group_by_name(Folder *folder) {
  FolderFile *files = folder->files.items;
  Map first_by_name = {0};
  uint32_t *parts = ARENA_NEW(&folder->arena, uint32_t, folder->files.count);
  bool *ambiguous = ARENA_NEW(&folder->arena, bool, folder->files.count);
  for (uint32_t i = 0; i < folder->files.count; i++) {
    if (files[i].absorbed || !files[i].kernel.name.len)
      continue;
    uint32_t *first = map_at(&folder->arena, &first_by_name, files[i].kernel.name);
    *first = MIN(*first, i);
    ambiguous[*first] |= (parts[*first] & parts_of(&files[i].kernel)) != 0;
    parts[*first] |= parts_of(&files[i].kernel);
  }
  for (uint32_t i = 0; i < folder->files.count; i++) {
    uint32_t first = map_get(&first_by_name, files[i].kernel.name);
    if (!files[i].absorbed && first < i && !ambiguous[first])
      absorb(folder, &files[first], &files[i]);
  }
}

static void warn_if_listed(Folder *folder, Model *model, const FolderFile *file,
                           const char *extension) {
  Str name = arena_printf(&folder->arena, "%.*s.%s", STR_ARG(file->stem), extension);
  if (map_get(&folder->listed, name) != NO_INDEX)
    warn(&model->warnings, "%.*s/%s is missing or unreadable", STR_ARG(folder->path), name.ptr);
}

// A cache entry lists its files. Binaries are often pruned, and their figures just read n/a.
static void warn_of_missing_stages(Folder *folder, Model *model, const FolderFile *file) {
  const Kernel *kernel = &file->kernel;
  if (!kernel->metadata.path)
    warn_if_listed(folder, model, file, "json");
  for (Stage stage = STAGE_TTIR; kernel->metadata.path && stage_is_text(stage); stage++)
    if (!kernel_has(kernel, stage))
      warn_if_listed(folder, model, file, stage_info(stage)->name);
}

// A reproducer's pipeline follows its module, and so may lie far past the head that was sniffed.
static void read_pipeline(Model *model, Kernel *kernel) {
  if (kernel->metadata.path || (kernel->target.arch.len && kernel->num_warps.known))
    return;
  Arena scratch = {0};
  for (Stage stage = 0; stage <= STAGE_MLIR; stage++) {
    const Blob *blob = &kernel->stages[stage];
    Str text =
        blob->length <= BLOB_MAX_BYTES ? blob_load(&scratch, blob, &model->warnings) : (Str){0};
    TargetClaim options = reproducer_read(&model->arena, text);
    kernel->target = gpu_or(kernel->target, options.gpu);
    kernel->num_warps = figure_or(kernel->num_warps, options.num_warps);
    kernel->num_ctas = figure_or(kernel->num_ctas, options.num_ctas);
  }
  arena_free(&scratch);
}

FolderKernels folder_gather(Folder *folder, Model *model) {
  FolderKernels kernels = {0};
  group_by_stem(folder);
  group_by_name(folder);
  VEC_EACH (FolderFile, file, &folder->files) {
    if (file->absorbed)
      continue;
    file->kernel.name = str_or(file->kernel.name, file->stem);
    read_pipeline(model, &file->kernel);
    warn_of_missing_stages(folder, model, file);
    VEC_PUSH(&folder->arena, &kernels, file->kernel);
  }
  folder->files.count = 0;
  return kernels;
}

void folder_kernels_add(Model *model, Str path, FolderKernels kernels) {
  VEC_EACH (const Kernel, kernel, &kernels) {
    uint32_t index = model_add_kernel(model, kernel);
    uint32_t *first = map_at(&model->arena, &model->kernel_by_folder, path);
    *first = *first == NO_INDEX ? index : *first;
  }
}

void folder_flush(Folder *folder, Model *model) {
  folder_kernels_add(model, folder->path, folder_gather(folder, model));
  arena_free(&folder->arena);
  *folder = (Folder){0};
}
