#include "fix/variant.h"

#include "analysis/cost/kernel_cost.h"
#include "analysis/launch/calls.h"
#include "analysis/launch/selection.h"
#include "io/json_writer.h"
#include "model/view_python.h"

static void add_line(Arena *arena, Frames *lines, Frame frame) {
  if (!frames_include(*lines, frame))
    VEC_PUSH(arena, lines, (Frame){arena_str(arena, frame.file), frame.line});
}

// An edit for one line of a helper may change others, so all its lines count.
static void add_functions(Arena *arena, KernelView *view, Frames *lines) {
  const SourceMap *map =
      view_map(view, kernel_has(view_kernel(view), STAGE_TTIR) ? STAGE_TTIR : STAGE_TTGIR);
  for (uint32_t i = 0; map && i < map->sources.count; i++)
    for (uint32_t j = 0; j < map->sources.items[i].count; j++) {
      Frame frame = map->sources.items[i].frames[j];
      if (source_is_library(frame.file) || frames_include(*lines, frame))
        continue;
      const Outline *outline = view_outline(view, frame.file);
      const PyFunction *function = outline_function(outline, frame.line);
      uint32_t first = outline->text.first_line;
      Str file = arena_str(arena, frame.file);
      for (uint32_t line = function ? first + function->head->number : frame.line;
           line <= (function ? first + py_last_number(function->last) : frame.line); line++)
        VEC_PUSH(arena, lines, (Frame){file, line});
    }
}

static void add_files(Arena *arena, KernelView *view, Variant *variant) {
  const Json *digests = json_get(recipe_metadata(view), "src_digests");
  Interner seen = {0};
  VEC_EACH (const Frame, line, &variant->lines) {
    if (!intern_is_new(view_arena(view), &seen, line->file))
      continue;
    Buf excerpt = {0};
    PythonText text = map_get(&view_files(view)->ids, line->file) == NO_INDEX
                          ? (PythonText){0}
                          : view_outline(view, line->file)->text;
    buf_repeat(&excerpt, '\n', MAX(text.first_line, 1) - 1);
    buf_add(&excerpt, text.text);
    Str digest = json_text(view_arena(view), json_member(view_arena(view), digests, line->file));
    VEC_PUSH(arena, &variant->files,
             (RecordedFile){line->file, arena_str(arena, digest), buf_finish(&excerpt, arena)});
  }
}

static Str signature_of(Arena *arena, KernelView *view, Frame definition) {
  JsonWriter *json = json_open(arena);
  json_string(json, "name", view_kernel(view)->name);
  json_strings(json, "parameters", view_python_parameters(view, &definition));
  json_copy(json, "constants", json_get(recipe_metadata(view), "src_constants"));
  return json_close(json, arena);
}

static void read_variant(void *variants, KernelView *view, const Task *task) {
  Arena *arena = task->results;
  Frame definition = view_definition(view);
  Variant variant = {recipe_of(arena, view), card_kept(arena, cost_of(view)->card),
                     standing_of(arena, view, (uint32_t)task->index),
                     .definition = {arena_str(arena, definition.file), definition.line}};
  if (definition.file.len) {
    add_functions(arena, view, &variant.lines);
    add_line(arena, &variant.lines, definition);
  }
  variant.signature = definition.file.len ? signature_of(arena, view, definition) : S("{}");
  VEC_EACH (const Call, call, calls_of(view)) {
    Stack user = stack_of_user(call->stack);
    if (user.count)
      add_line(arena, &variant.lines,
               (Frame){VEC_LAST(&user)->file, (uint32_t)VEC_LAST(&user)->line});
  }
  add_files(arena, view, &variant);
  ((Variant *)variants)[task->index] = variant;
}

Variants variants_read(KernelSet set) {
  set.kernels = kernels_select(set.arena, set.model, (Str){0});
  Variants variants = {ARENA_NEW(set.arena, Variant, set.kernels.count), set.kernels.count};
  kernels_each(set, read_variant, variants.items);
  return variants;
}

bool variants_share_function(const Variant *a, const Variant *b) {
  return a->definition.line == b->definition.line && str_eq(a->definition.file, b->definition.file);
}

bool variant_is_reached(const Variant *variant, Changes changes) {
  VEC_EACH (const Change, change, &changes)
    if (frames_include(variant->lines, change->place))
      return true;
  return false;
}
