#include "analysis/counts/counts.h"

#include "ir/asm_width.h"

static void add(Arena *arena, StageCounts *counts, CountedOp op) {
  counts->totals[op.op_class - counts->classes.items]++;
  counts->by_kind[op.memory]++;
  VEC_PUSH(arena, &counts->ops, op);
}

static void count_module(Arena *arena, StageCounts *counts, const MlirModule *module) {
  VEC_EACH (const MlirOp, op, &module->ops) {
    const OpClass *op_class = op_class_of_role(op_info(op->kind)->role);
    if (op_class)
      add(arena, counts, (CountedOp){op_class, op->name, op->line, 0, op_class->memory});
  }
}

// Before gfx940, LLVM spills through buffer instructions, which only its comment tells apart.
static MemoryKind amdgcn_memory_kind(const AsmStatement *instruction, MemoryKind kind) {
  Str operands = str_before(instruction->operands, ';');
  if (str_contains(str_drop(instruction->operands, operands.len), S("-byte Folded ")))
    return MEMORY_NONE;
  bool is_to_lds = str_contains(instruction->name, S("_lds_")) || str_contains(operands, S(" lds"));
  return kind == MEMORY_LOAD && is_to_lds ? MEMORY_ASYNC_COPY : kind;
}

static AsmFilter filter_for(OpClasses classes) {
  AsmFilter filter = {0};
  for (const OpClass *each = classes.items; each < classes.items + classes.count; each++)
    for (const char *const *head = each->heads; *head; head++)
      asm_filter_add(&filter,
                     (*head)[2] ? str_of(*head) : (Str){(char[]){(*head)[0], (*head)[1], '.'}, 3});
  return filter;
}

static void count_assembly(KernelView *view, StageCounts *counts, Isa isa, Str text) {
  AsmFilter filter = filter_for(counts->classes);
  AsmReader reader = asm_reader(isa, text);
  reader.wanted = isa == ISA_SASS ? NULL : &filter;
  Str mnemonic = {0}; // they come in runs
  const OpClass *op_class = NULL;
  for (AsmStatement statement; asm_next(&reader, &statement);) {
    if (statement.kind == ASM_METADATA)
      amdgcn_read_metadata(statement.operands, counts->resources);
    if (statement.kind != ASM_INSTRUCTION || statement.is_filler)
      continue;
    if (!str_eq(statement.name, mnemonic))
      op_class = op_class_of_mnemonic(counts->classes, statement.name);
    mnemonic = statement.name;
    if (!op_class)
      continue;
    CountedOp op = {op_class, statement.name, statement.line, .memory = op_class->memory};
    if (op_class->has_width)
      op.bits = asm_access_bits(isa, &statement);
    if (isa == ISA_AMDGCN && op.memory)
      op.memory = amdgcn_memory_kind(&statement, op.memory);
    add(view_arena(view), counts, op);
  }
  if (!asm_is_complete(isa, text))
    view_warn(view, counts->stage, reader.line_number,
              "the text ends before its kernel does, so the counts may be too low");
}

static const void *find_counts(KernelView *view, Stage stage) {
  if (!op_classes(stage).count || !view_text(view, stage).ptr)
    return NULL;
  StageCounts *counts = ARENA_NEW(view_arena(view), StageCounts, 1);
  *counts = (StageCounts){.stage = stage, .classes = op_classes(stage)};
  Isa isa = stage == STAGE_PTX ? ISA_PTX : stage == STAGE_AMDGCN ? ISA_AMDGCN : ISA_SASS;
  if (stage == STAGE_TTGIR)
    count_module(view_arena(view), counts, view_module(view, stage));
  else
    count_assembly(view, counts, isa, view_text(view, stage));
  return counts;
}

const StageCounts *count_stage(KernelView *view, Stage stage) {
  return view_fact(view, find_counts, stage);
}

static int widest_first(const void *a, const void *b) {
  return (int)((const Width *)b)->bits - (int)((const Width *)a)->bits;
}

static Widths widths_of(Arena *arena, const StageCounts *counts, const OpClass *op_class,
                        MemoryKind kind) {
  Widths widths = {0};
  VEC_EACH (const CountedOp, op, &counts->ops) {
    if (!op->bits || (op_class ? op->op_class != op_class : op->memory != kind))
      continue;
    uint32_t at = 0;
    while (at < widths.count && widths.items[at].bits != op->bits)
      at++;
    if (at == widths.count)
      VEC_PUSH(arena, &widths, (Width){op->bits, 0});
    widths.items[at].count++;
  }
  VEC_SORT(&widths, widest_first);
  return widths;
}

Widths widths_of_class(Arena *arena, const StageCounts *counts, const OpClass *op_class) {
  return widths_of(arena, counts, op_class, MEMORY_NONE);
}

Widths widths_of_kind(Arena *arena, const StageCounts *counts, MemoryKind kind) {
  return widths_of(arena, counts, NULL, kind);
}

static int by_name(const void *a, const void *b) {
  return str_compare(((const NameCount *)a)->name, ((const NameCount *)b)->name);
}

NameCounts names_of_class(Arena *arena, const StageCounts *counts, const OpClass *op_class) {
  NameCounts names = {0};
  Map seen = {0};
  VEC_EACH (const CountedOp, op, &counts->ops) {
    if (op_class ? op->op_class != op_class : op->op_class->is_extra)
      continue;
    uint32_t *index = map_at(arena, &seen, op->name);
    if (*index >= names.count) {
      *index = names.count;
      VEC_PUSH(arena, &names, (NameCount){op->name, 0});
    }
    names.items[*index].count++;
  }
  VEC_SORT(&names, by_name);
  return names;
}
