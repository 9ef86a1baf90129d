#include "analysis/layouts/uses.h"

#include "base/order.h"

static void add_element(Arena *arena, LayoutUse *use, Str element) {
  VEC_EACH (const Str, listed, &use->elements)
    if (str_eq(*listed, element))
      return;
  VEC_PUSH(arena, &use->elements, element);
}

// Gives a type its item. Other analyses make types too, so their own order would depend on those.
static void group_type(KernelLayouts *layouts, LayoutUses *uses, Map *by_key,
                       const LaidType *laid) {
  Arena *arena = layouts->arena;
  while (uses->of_type.count <= laid->index)
    VEC_PUSH(arena, &uses->of_type, NO_INDEX);
  Str shape = laid_shape_text(arena, laid, true);
  Str key = arena_printf(arena, "%.*s %.*s", (int)(shape.len - laid->type.element.len), shape.ptr,
                         STR_ARG(laid_attr_text(layouts, laid)));
  uint32_t *index = map_at(arena, by_key, key);
  if (*index == NO_INDEX) {
    *index = uses->list.count;
    VEC_PUSH(arena, &uses->list, (LayoutUse){.laid = laid});
  }
  uses->of_type.items[laid->index] = *index;
  VEC_PUSH(arena, &uses->types, laid);
  add_element(arena, &uses->list.items[*index], laid->type.element);
}

static int compare_ops(const void *a, const void *b) {
  return ORDER(*(const OpId *)a, *(const OpId *)b);
}

LayoutUses layout_uses(KernelLayouts *layouts) {
  LayoutUses uses = {0};
  Map by_key = {0};
  const MlirModule *module = layouts->module;
  for (ValueId value = 0; module && value < module->values.count; value++) {
    const LaidType *laid = laid_value(layouts, value);
    OpId op = module->values.items[value].op;
    if (laid && layout_use_of(&uses, laid) == NO_INDEX)
      group_type(layouts, &uses, &by_key, laid);
    if (laid)
      VEC_PUSH(layouts->arena, &uses.list.items[layout_use_of(&uses, laid)].ops, op);
  }
  VEC_EACH (LayoutUse, use, &uses.list)
    VEC_SORT(&use->ops, compare_ops);
  return uses;
}

void layout_uses_warn(const KernelLayouts *layouts, const LayoutUses *uses) {
  VEC_EACH (const LayoutUse, use, &uses->list)
    if (!use->laid->attr)
      view_warn(layouts->view, STAGE_TTGIR, layouts->module->ops.items[use->ops.items[0]].line,
                use->laid->error.ptr);
}

uint32_t layout_use_of(const LayoutUses *uses, const LaidType *laid) {
  return laid && laid->index < uses->of_type.count ? uses->of_type.items[laid->index] : NO_INDEX;
}

static int compare_lines(const void *a, const void *b) {
  const Frame *left = a, *right = b;
  int by_file = str_compare(left->file, right->file);
  return by_file ? by_file : ORDER(left->line, right->line);
}

UseSummary layout_use_summary(const KernelLayouts *layouts, const LayoutUse *use) {
  Arena *arena = layouts->arena;
  UseSummary summary = {0};
  Interner names = {0};
  VEC_EACH (const OpId, op, &use->ops) {
    if (op > use->ops.items && op[-1] == *op)
      continue;
    uint32_t name = intern(arena, &names, layouts->module->ops.items[*op].name);
    if (name >= summary.op_counts.count)
      VEC_PUSH(arena, &summary.op_counts, 0);
    summary.op_counts.items[name]++;
    const Frame *frame = source_user_frame(laid_op_source(layouts, *op));
    if (frame)
      VEC_PUSH(arena, &summary.lines, *frame);
  }
  summary.op_names = names.texts;
  VEC_SORT(&summary.lines, compare_lines);
  uint32_t kept = 0;
  VEC_EACH (const Frame, frame, &summary.lines)
    if (!kept || compare_lines(&summary.lines.items[kept - 1], frame))
      summary.lines.items[kept++] = *frame;
  summary.lines.count = kept;
  return summary;
}
