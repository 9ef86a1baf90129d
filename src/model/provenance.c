#include "model/provenance.h"

// name ::= `triton_` (category `_` `fused`? `_` ...)?, where a category is three letters of a
// heuristic's name
static bool is_inductors_name(Str name) {
  static const Str categories[] = {S_INIT("poi_"), S_INIT("red_"), S_INIT("per_"), S_INIT("tem_"),
                                   S_INIT("for_"), S_INIT("spl_"), S_INIT("unk_")};
  if (!str_eat(&name, S("triton_")))
    return false;
  Str rest = str_drop(name, categories->len);
  return !name.len || (str_starts_any(name, categories, COUNT_OF(categories)) &&
                       (str_starts(rest, S("fused_")) || str_starts(rest, S("_"))));
}

static void read_origin(Arena *arena, KernelProvenance *provenance, const Json *origin) {
  const Json *backward = json_get(origin, "backward");
  if (backward && backward->kind != JSON_NULL)
    provenance->is_backward = figure_of(json_is_true(backward));
  JSON_EACH (op, json_get(origin, "ops"))
    VEC_PUSH(arena, &provenance->ops, json_text(arena, op));
  JSON_EACH (place, json_get(origin, "lines")) {
    Figure line = json_integer(json_get(place, "line"));
    if (line.value > 0 && line.value <= INT32_MAX)
      VEC_PUSH(
          arena, &provenance->lines,
          (ModelLine){{json_text(arena, json_get(place, "file")), (uint32_t)line.value, NO_COLUMN},
                      json_text(arena, json_get(place, "function"))});
  }
}

static const void *find_provenance(KernelView *view, Stage stage) {
  (void)stage;
  Arena *arena = view_arena(view);
  const Kernel *kernel = view_kernel(view);
  const Json *root =
      kernel->provenance.path
          ? json_parse(arena, blob_load(arena, &kernel->provenance, view_warnings(view))).root
          : NULL;
  const Json *origin = json_get(root, "generated"), *tools = json_get(root, "toolchain");
  KernelProvenance *provenance = ARENA_NEW(arena, KernelProvenance, 1);
  *provenance = (KernelProvenance){
      .is_generated = json_get(origin, "by") || is_inductors_name(kernel->name),
      .llvm_version = json_text(arena, json_get(tools, "llvm")),
      .ptxas_version = json_text(arena, json_get(tools, "ptxas")),
      .gpu_name = json_text(arena, json_get(root, "gpu_name")),
      .gpu_multiprocessors = json_integer(json_get(root, "gpu_multiprocessors")),
  };
  read_origin(arena, provenance, origin);
  return provenance;
}

const KernelProvenance *view_provenance(KernelView *view) {
  return view_fact(view, find_provenance, STAGE_COUNT);
}
