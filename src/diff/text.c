#include "diff/text.h"

#include "base/keys.h"
#include "diff/builder.h"
#include "ir/asm_map.h"
#include "ir/llvm_map.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_loc.h"
#include "ir/sass_map.h"

// Assembly has the shortest lines, of about this length on average.
enum { BYTES_PER_LINE = 24 };

static const struct {
  const char *name;
  void (*read)(Builder *builder);
} syntaxes[] = {
    [DIFF_MLIR] = {"mlir"},
    [DIFF_LLVM] = {"llvm", read_llvm},
    [DIFF_MACHINE] = {"machine", read_machine},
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
                   module->aliases.count);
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

static uint64_t meaning_of_lines(const DiffText *text, uint32_t first, uint32_t last_number) {
  Arena scratch = {0};
  uint32_t *ids = no_indices(&scratch, text->names.count), count = 0;
  uint64_t meaning = 0;
  for (uint32_t i = first; i < text->code_count && text->lines.items[i].number <= last_number;
       i++) {
    meaning = key_mix(meaning, text->lines.items[i].shape);
    NameCursor names = diff_names(text, i);
    for (const DiffSpan *name; (name = diff_next_name(&names, SPAN_DEFINITION | SPAN_USE));) {
      if (ids[name->id] == NO_INDEX)
        ids[name->id] = count++;
      meaning = key_mix(meaning, ids[name->id]);
    }
  }
  arena_free(&scratch);
  return meaning;
}

uint64_t diff_symbol_meaning(const DiffText *text, Str symbol) {
  if (!text->module)
    return text->meaning;
  // IREE gives a function's name to its export too, and each nested module has names of its own.
  Arena scratch = {0};
  uint32_t lines[2] = {0}, counts[2] = {0}; // of other ops, and of functions
  for (uint32_t i = 0; i < text->code_count; i++) {
    OpId id = text->lines.items[i].op;
    if (id == NO_INDEX || text->module->ops.items[id].first_region == NO_INDEX ||
        !str_eq(mlir_op_symbol(&scratch, text->module, id), symbol))
      continue;
    bool is_function = str_ends(text->module->ops.items[id].name, S("func"));
    lines[is_function] = i;
    counts[is_function]++;
  }
  arena_free(&scratch);
  bool has_function = counts[true] > 0;
  uint32_t line = lines[has_function];
  if (counts[has_function] != 1)
    return 0;
  return meaning_of_lines(text, line, text->module->ops.items[text->lines.items[line].op].end_line);
}

const SourceMap *diff_source_map(Arena *arena, const DiffText *text) {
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
