#include "diff/text.h"

#include "diff/builder.h"
#include "ir/asm_map.h"
#include "ir/llvm.h"
#include "ir/mlir_loc.h"
#include "ir/sass_map.h"

// Assembly has the shortest lines, of about this length on average.
enum { BYTES_PER_LINE = 24 };
// Few texts show more aliases. The rest are locations, which take no line.
enum { TYPICAL_ALIASES = 64 };

static const struct {
  const char *name;
  void (*read)(Builder *builder);
} syntaxes[] = {
    [DIFF_MLIR] = {"mlir"},
    [DIFF_LLVM] = {"llvm", read_llvm},
    [DIFF_MACHINE] = {"machine", read_llvm},
    [DIFF_PTX] = {"ptx", read_assembly},
    [DIFF_AMDGCN] = {"amdgcn", read_assembly},
    [DIFF_SASS] = {"sass", read_assembly},
};

const char *diff_syntax_name(DiffSyntax syntax) {
  return syntaxes[syntax].name;
}

DiffText *diff_prepare_module(Arena *arena, const MlirModule *module) {
  Builder builder;
  builder_init(&builder, arena, DIFF_MLIR, module->text,
               (size_t)module->ops.count + module->blocks.count + module->regions.count +
                   MIN(module->aliases.count, TYPICAL_ALIASES));
  builder.text->module = module;
  read_mlir(&builder, module);
  return builder_finish(&builder);
}

DiffText *diff_prepare(Arena *arena, DiffSyntax syntax, Str text) {
  if (syntax == DIFF_MLIR)
    return diff_prepare_module(arena, mlir_parse(arena, text));
  Builder builder;
  builder_init(&builder, arena, syntax, text, text.len / BYTES_PER_LINE + 1);
  syntaxes[syntax].read(&builder);
  return builder_finish(&builder);
}

const SourceMap *diff_source_map(Arena *arena, const DiffText *text) {
  if (text->sources)
    return text->sources;
  switch (text->syntax) {
  case DIFF_MLIR:
    return mlir_source_map(arena, text->module);
  case DIFF_LLVM:
    return llvm_source_map(arena, text->text);
  case DIFF_PTX:
    return asm_source_map(arena, ISA_PTX, text->text);
  case DIFF_AMDGCN:
    return asm_source_map(arena, ISA_AMDGCN, text->text);
  case DIFF_SASS:
    return sass_source_map(arena, text->text, NULL, (Str){0});
  default:
    return machine_source_map(arena, text->text);
  }
}
