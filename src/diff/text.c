#include "diff/text.h"

#include "diff/builder.h"
#include "diff/keys.h"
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
  Arena scratch = {0};
  uint64_t meaning = 0;
  for (uint32_t i = 0; i < text->code_count && !meaning; i++) {
    OpId id = text->lines.items[i].op;
    if (id != NO_INDEX && text->module->ops.items[id].first_region != NO_INDEX &&
        str_eq(mlir_op_symbol(&scratch, text->module, id), symbol))
      meaning = meaning_of_lines(text, i, text->module->ops.items[id].end_line);
  }
  arena_free(&scratch);
  return meaning;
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
