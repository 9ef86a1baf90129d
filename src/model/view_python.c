#include "model/view_python.h"

#include "model/python_check.h"
#include "python/excerpt.h"

// The stage that the kernel's Python is compared with.
static Stage witness_of(const Kernel *kernel, FoundPython found) {
  bool is_unedited = found.is_in_place && found.is_older;
  return kernel_has(kernel, STAGE_SOURCE) && !is_unedited ? STAGE_SOURCE
         : kernel_has(kernel, STAGE_TTGIR)                ? STAGE_TTGIR
         : kernel_has(kernel, STAGE_TTIR)                 ? STAGE_TTIR
                                                          : STAGE_GLIR;
}

static const char *input_of(const Kernel *kernel) {
  const char *path = kernel->python.code.path;
  for (Stage stage = 0; stage < STAGE_COUNT && !path; stage++)
    path = kernel->stages[stage].path;
  return path ? path : "";
}

static const Outline *check_against_ir(KernelView *view, Str path, FoundPython found) {
  const Kernel *kernel = view_kernel(view);
  Stage stage = found.text.ptr && !found.is_copy ? witness_of(kernel, found) : STAGE_COUNT;
  CompiledFrom ir = {kernel->name, .is_first_ir = stage == STAGE_SOURCE};
  if (stage != STAGE_COUNT && (ir.module = view_module(view, stage)))
    ir.map = view_map(view, stage);
  return python_check(view_arena(view), path, found, &ir, view_warnings(view));
}

// Appends the lines of `path` that a stage names.
static void add_lines(KernelView *view, Stage stage, Str path, U32Vec *lines) {
  const SourceMap *map = view_map(view, stage);
  for (uint32_t i = 0; map && i < map->sources.count; i++)
    for (uint32_t j = 0; j < map->sources.items[i].count; j++)
      if (str_eq(map->sources.items[i].frames[j].file, path))
        VEC_PUSH(view_arena(view), lines, map->sources.items[i].frames[j].line);
}

static bool covers_kernel(KernelView *view, Str path, const PythonText *part) {
  U32Vec lines = {0};
  add_lines(view, witness_of(view_kernel(view), (FoundPython){0}), path, &lines);
  VEC_EACH (const uint32_t, line, &lines)
    if (!python_line(part, *line).ptr)
      return false;
  return true;
}

// A trace usually holds only the kernel's function. The file adds its helpers and constants,
// provided that it is still the file that was compiled.
static const Outline *load_outline(KernelView *view, Str path) {
  Arena *arena = view_arena(view);
  const PythonFinder *finder = &view_model(view)->python;
  const RecordedPython *recorded = &view_kernel(view)->python;
  FoundPython found =
      python_find(arena, finder, path, input_of(view_kernel(view)), view_warnings(view));
  if (finder->disabled || !recorded->code.path || !str_eq(recorded->path, path))
    return check_against_ir(view, path, found);
  PythonText traced = python_text(arena, blob_load(arena, &recorded->code, view_warnings(view)),
                                  recorded->first_line);
  PythonText whole = python_text(arena, found.text, 1);
  if (!python_agrees(&whole, &traced))
    return python_outline(arena, path, traced, true);
  if (found.is_copy || (found.is_in_place && found.is_older) || covers_kernel(view, path, &traced))
    return python_outline(arena, path, whole, found.is_copy);
  const Outline *checked = check_against_ir(view, path, found);
  return checked->text.text.ptr ? checked : python_outline(arena, path, traced, true);
}

// The files that have been read so far.
typedef struct {
  Interner paths;
  VEC(const Outline *) outlines; // in step with `paths`
} Outlines;

static const void *new_outlines(KernelView *view, Stage stage) {
  (void)stage;
  return ARENA_NEW(view_arena(view), Outlines, 1);
}

const Outline *view_outline(KernelView *view, Str path) {
  Outlines *cache = (Outlines *)view_fact(view, new_outlines, STAGE_COUNT);
  uint32_t index = intern(view_arena(view), &cache->paths, path);
  if (index == cache->outlines.count)
    VEC_PUSH(view_arena(view), &cache->outlines,
             load_outline(view, cache->paths.texts.items[index]));
  return cache->outlines.items[index];
}

Str view_python_indented(KernelView *view, const Frame *frame) {
  return python_quote(&view_model(view)->python, view_outline(view, frame->file), frame->line);
}

Str view_python_line(KernelView *view, const Frame *frame) {
  return frame ? str_trim(view_python_indented(view, frame)) : (Str){0};
}

const PyLine *view_python_statement(KernelView *view, const Frame *frame) {
  return view_python_line(view, frame).len
             ? outline_statement(view_outline(view, frame->file), frame->line)
             : NULL;
}

StrVec view_python_parameters(KernelView *view, const Frame *frame) {
  return outline_parameters(view_arena(view), view_outline(view, frame->file), frame->line);
}

// Those that a stage names, and the kernel's own first line.
static U32Vec lines_in(KernelView *view, const Outline *outline) {
  U32Vec lines = {0};
  Str path = outline->module->path;
  Frame definition = view_definition(view);
  if (str_eq(definition.file, path))
    VEC_PUSH(view_arena(view), &lines, definition.line);
  // Assembly can place an instruction past its function's end.
  for (Stage stage = 0; stage < STAGE_COUNT && !(lines.count > 1 && stage > STAGE_MLIR); stage++)
    add_lines(view, stage, path, &lines);
  return lines;
}

static const void *find_imported_names(KernelView *view, Stage stage) {
  (void)stage;
  StrVec files = view_files(view)->texts, *names = ARENA_NEW(view_arena(view), StrVec, 1);
  VEC_EACH (const Str, file, &files)
    if (files.count > 1 && !source_is_library(*file)) {
      const Outline *outline = view_outline(view, *file);
      python_imported_names(view_arena(view), outline, lines_in(view, outline), names);
    }
  return names;
}

PythonText view_python_excerpt(KernelView *view, Str path) {
  const Outline *outline = view_outline(view, path);
  if (view_model(view)->python.whole_files || !outline->text.text.ptr)
    return outline->text;
  const StrVec *imported = view_fact(view, find_imported_names, STAGE_COUNT);
  return python_excerpt(view_arena(view), outline, lines_in(view, outline), *imported);
}

PythonText view_recorded_excerpt(KernelView *view, Str path, PythonText text) {
  Arena *arena = view_arena(view);
  const Outline *outline = python_outline(arena, path, text, true);
  U32Vec lines = lines_in(view, outline);
  // A trace may have no locations. It holds the kernel's function alone, or one of its name.
  uint32_t named = map_get(&outline->function_by_name, view_kernel(view)->name);
  uint32_t own =
      outline->functions.count == 1 && outline->functions.items->head->number == 0 ? 0 : named;
  if (own != NO_INDEX)
    VEC_PUSH(arena, &lines, text.first_line + outline->functions.items[own].def->number);
  return python_excerpt(arena, outline, lines, (StrVec){0});
}
