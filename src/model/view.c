#include "model/view.h"

#include "ir/asm_map.h"
#include "ir/llvm.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_loc.h"
#include "ir/mlir_read.h"
#include "ir/sass_map.h"

// One fault tends to bring others, and the first few show where to look.
enum { MAX_ERRORS_SHOWN = 3 };

typedef struct {
  bool loaded;
  Str text;
  const MlirModule *module;
  const SourceMap *map;
} StageCache;

typedef struct {
  FactFinder *find;
  Stage stage;
  const void *value;
} KeptFact;

struct KernelView {
  Arena *arena;
  const Model *model;
  const Kernel *kernel;
  Warnings *warnings;
  StageCache stages[STAGE_COUNT];
  const Json *metadata;
  const Interner *files;
  Frame definition;
  VEC(KeptFact) facts;
};

KernelView *view_open(Arena *arena, const Model *model, const Kernel *kernel, Warnings *warnings) {
  KernelView *view = ARENA_NEW(arena, KernelView, 1);
  *view = (KernelView){.arena = arena, .model = model, .kernel = kernel, .warnings = warnings};
  return view;
}

const Kernel *view_kernel(const KernelView *view) {
  return view->kernel;
}

Arena *view_arena(const KernelView *view) {
  return view->arena;
}

const Model *view_model(const KernelView *view) {
  return view->model;
}

Warnings *view_warnings(const KernelView *view) {
  return view->warnings;
}

void view_warn(KernelView *view, Stage stage, uint32_t line, const char *message) {
  const Blob *blob = &view->kernel->stages[stage];
  if (blob->record)
    warn(view->warnings, "%s: %s line %u: %s", blob_position(view->arena, blob).ptr,
         stage_info(stage)->title, line, message);
  else if (line)
    warn(view->warnings, "%s:%u: %s", blob->path, line, message);
  else
    warn(view->warnings, "%s: %s", blob->path, message);
}

Str view_text(KernelView *view, Stage stage) {
  StageCache *cache = &view->stages[stage];
  if (!cache->loaded)
    cache->text = blob_load(view->arena, &view->kernel->stages[stage], view->warnings);
  cache->loaded = true;
  return cache->text;
}

const MlirModule *view_module(KernelView *view, Stage stage) {
  StageCache *cache = &view->stages[stage];
  if (cache->module || stage_info(stage)->syntax != SYNTAX_MLIR || !view_text(view, stage).ptr)
    return cache->module;
  cache->module = mlir_read(view->arena, cache->text);
  for (uint32_t i = 0; i < MIN(cache->module->errors.count, MAX_ERRORS_SHOWN); i++) {
    const MlirError *error = &cache->module->errors.items[i];
    view_warn(view, stage, error->line, error->message);
  }
  return cache->module;
}

static const SourceMap *build_map(KernelView *view, Stage stage, Str text) {
  switch (stage) {
  case STAGE_LLIR:
    return llvm_source_map(view->arena, text);
  case STAGE_PTX:
    return asm_source_map(view->arena, ISA_PTX, text);
  case STAGE_AMDGCN:
    return asm_source_map(view->arena, ISA_AMDGCN, text);
  case STAGE_SASS:
    return sass_source_map(view->arena, text, view_map(view, STAGE_PTX),
                           view_text(view, STAGE_CUBIN));
  default:
    return mlir_source_map(view->arena, view_module(view, stage));
  }
}

const SourceMap *view_map(KernelView *view, Stage stage) {
  StageCache *cache = &view->stages[stage];
  if (!cache->map && stage_is_text(stage) && view_text(view, stage).ptr)
    cache->map = build_map(view, stage, cache->text);
  return cache->map;
}

const Json *view_metadata(KernelView *view) {
  if (!view->metadata && view->kernel->metadata.path)
    view->metadata =
        json_parse(view->arena, blob_load(view->arena, &view->kernel->metadata, view->warnings))
            .root;
  return view->metadata;
}

const void *view_fact(KernelView *view, FactFinder *find, Stage stage) {
  VEC_EACH (const KeptFact, fact, &view->facts)
    if (fact->find == find && fact->stage == stage)
      return fact->value;
  KeptFact fact = {find, stage, find(view, stage)};
  VEC_PUSH(view->arena, &view->facts, fact);
  return fact.value;
}

static const void *find_launch_sample(KernelView *view, Stage stage) {
  enum { MAX_SAMPLED = 32 };
  (void)stage;
  const TraceRecords *all = &kernel_events(view->kernel)->launches;
  Launches *sample = ARENA_NEW(view->arena, Launches, 1);
  for (uint32_t i = 0, size = MIN(all->count, MAX_SAMPLED); i < size; i++) {
    Launch launch =
        launch_read(view->arena, &all->items[sample_index(i, size, all->count)], view->warnings);
    VEC_PUSH(view->arena, sample, launch);
  }
  return sample;
}

const Launches *view_launch_sample(KernelView *view) {
  return view_fact(view, find_launch_sample, STAGE_COUNT);
}

static Frame outermost(Source source) {
  return source.count ? source.frames[source.count - 1] : (Frame){0};
}

static Frame definition_in(KernelView *view, const MlirModule *module) {
  for (OpId op = 0; module && op < module->ops.count; op++)
    if (mlir_role(module, op) == ROLE_FUNCTION &&
        str_eq(mlir_op_symbol(view->arena, module, op), view->kernel->name))
      return outermost(mlir_op_source(view->arena, module, op));
  return (Frame){0};
}

Frame view_definition(KernelView *view) {
  static const Stage order[] = {STAGE_TTGIR, STAGE_TTIR,   STAGE_SOURCE, STAGE_GLIR, STAGE_MLIR,
                                STAGE_LLIR,  STAGE_AMDGCN, STAGE_PTX,    STAGE_SASS};
  Frame frame = view->definition;
  for (size_t i = 0; i < COUNT_OF(order) && !frame.file.len; i++) {
    if (stage_info(order[i])->syntax == SYNTAX_MLIR) {
      frame = definition_in(view, view_module(view, order[i]));
    } else {
      const SourceMap *map = view_map(view, order[i]);
      if (map && map->sources.count > 1)
        frame = outermost(map->sources.items[1]);
    }
  }
  view->definition = frame;
  const RecordedPython *python = &view->kernel->python;
  return frame.file.len ? frame : (Frame){python->path, python->first_line, NO_COLUMN};
}

const Interner *view_files(KernelView *view) {
  if (view->files)
    return view->files;
  Interner *files = ARENA_NEW(view->arena, Interner, 1);
  Str own = view_definition(view).file;
  if (own.len)
    intern(view->arena, files, own);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    const SourceMap *map = view_map(view, stage);
    for (uint32_t i = 0; map && i < map->files.texts.count; i++)
      intern(view->arena, files, map->files.texts.items[i]);
  }
  return view->files = files;
}
