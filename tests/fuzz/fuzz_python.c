// A user's Python: its outline, its excerpt, and whether it fits some IR.
#include "fuzz.h"

#include "ir/mlir_loc.h"
#include "python/excerpt.h"
#include "python/fit.h"

#include <stdlib.h>

static void read_bindings(Arena *arena, const PythonModule *module) {
  VEC_EACH (const Binding, binding, &module->bindings) {
    if (binding->kind == BINDS_IMPORT)
      continue;
    binding_free_names(arena, binding);
    if (binding->kind == BINDS_CONSTANT) {
      constant_is_inert(binding);
    } else {
      function_parameters(arena, binding);
      module_encloses(arena, module, binding, S("x"));
    }
  }
}

// One op of a kernel that claims to come from this line.
static void fit_line(Arena *arena, const Outline *outline, uint32_t line, uint64_t seed) {
  static const char *const ops[] = {"tt.load %p : !tt.ptr<f32>", "arith.muli %n, %n : i32",
                                    "arith.constant 16 : i32", "tt.get_program_id x : i32"};
  Str text = arena_printf(arena,
                          "tt.func @k(%%p: !tt.ptr<f32>, %%n: i32) {\n"
                          "  %%x = %s loc(\"x\"(\"k.py\":%u:%u))\n} loc(\"k.py\":%u:0)\n",
                          ops[seed % COUNT_OF(ops)], line, (unsigned)(seed >> 8) % 40, line / 2);
  const MlirModule *module = mlir_parse(arena, text);
  const SourceMap *map = mlir_source_map(arena, module);
  python_misfit(arena, outline, &(CompiledFrom){S("k"), module, map, true});
}

static void fuzz(Arena *arena, Str input) {
  enum { MAX_LINES = 80 };
  uint64_t seed = str_hash(input);
  PythonText text = python_text(arena, input, 1);
  const Outline *outline = python_outline(arena, S("k.py"), text, seed & 1);
  read_bindings(arena, outline->module);
  U32Vec lines = {0};
  for (uint32_t line = 0; line <= MIN(text.lines.count + 1, MAX_LINES); line++) {
    outline_kernel_line(outline, line);
    outline_parameters(arena, outline, line);
    fit_line(arena, outline, line, seed + (uint64_t)line * 257);
    if (line % 7 == seed % 7)
      VEC_PUSH(arena, &lines, line);
  }
  StrVec names = {0};
  python_imported_names(arena, outline, lines, &names);
  // An excerpt keeps each line at its number.
  PythonText excerpt = python_excerpt(arena, outline, lines, names);
  if (excerpt.lines.count > text.lines.count)
    abort();
}
