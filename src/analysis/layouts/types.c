#include "analysis/layouts/types.h"

#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

KernelLayouts *module_layouts(Arena *arena, const MlirModule *shared) {
  MlirModule *module = ARENA_NEW(arena, MlirModule, 1);
  *module = *shared;
  module->arena = arena;
  module->memo = ARENA_NEW(arena, MlirMemo, 1);
  Gpu gpu = gpu_parse(arena, mlir_unquote(arena, module_attribute(module, S("ttg.target"))));
  KernelLayouts *layouts = ARENA_NEW(arena, KernelLayouts, 1);
  *layouts = (KernelLayouts){NULL, arena, module, gpu_banks(gpu), release_rules(0)};
  return layouts;
}

static const void *find_layouts(KernelView *view, Stage stage) {
  const Target *target = view_target(view);
  Gpu named = target->gpu_from == FROM_DEFAULT ? (Gpu){0} : target->gpu;
  KernelLayouts *layouts = ARENA_NEW(view_arena(view), KernelLayouts, 1);
  *layouts = (KernelLayouts){view,
                             view_arena(view),
                             view_module(view, stage),
                             gpu_banks(named),
                             target->rules,
                             target->rules->scratch_was_checked && named.vendor &&
                                 named.vendor != VENDOR_INTEL && !target->is_estimate};
  layouts->banks.is_guess |= target->is_estimate;
  return layouts;
}

KernelLayouts *kernel_layouts(KernelView *view) {
  return (KernelLayouts *)view_fact(view, find_layouts, STAGE_TTGIR);
}

static LaidType *build_type(KernelLayouts *layouts, const MlirType *type) {
  LaidType *laid = ARENA_NEW(layouts->arena, LaidType, 1);
  LayoutError error = {0};
  *laid = (LaidType){
      .index = layouts->types.count,
      .type = *type,
      .attr = layout_attr_parse(layouts->arena, layouts->module, type->encoding, &error),
      .element_bits = banks_element_bits(mlir_element_bits(type->element)),
  };
  Layout *layout = ARENA_NEW(layouts->arena, Layout, 1);
  if (laid->attr &&
      layout_of_type(layouts->arena, laid->attr, type, layouts->rules, layout, &error))
    laid->layout = layout;
  laid->error = error.message;
  return laid;
}

const LaidType *laid_type(KernelLayouts *layouts, const MlirType *type) {
  if (!type->encoding.len)
    return NULL;
  Buf key = {0};
  buf_add(&key, (Str){(const char *)&type->rank, sizeof type->rank});
  buf_add(&key, (Str){(const char *)type->shape, type->rank * sizeof *type->shape});
  buf_add(&key, type->element);
  buf_add(&key, mlir_resolve(layouts->module, type->encoding));
  buf_add(&key, type->extra);
  uint32_t index = map_get(&layouts->by_key, buf_str(&key));
  if (index == NO_INDEX) {
    LaidType *laid = build_type(layouts, type);
    VEC_PUSH(layouts->arena, &layouts->types, laid);
    index = laid->index;
    *map_at(layouts->arena, &layouts->by_key, arena_str(layouts->arena, buf_str(&key))) = index;
  }
  buf_free(&key);
  return layouts->types.items[index];
}

const LaidType *laid_value(KernelLayouts *layouts, ValueId value) {
  return laid_type(layouts, mlir_type_of(layouts->module, value));
}

// An op that prints its operands' types is a surer source than whatever made them.
static MlirType printed_operand_type(const MlirModule *module, OpId id, uint32_t index) {
  const MlirOp *op = &module->ops.items[id];
  if (!op->types.ptr || !op->results_to.len || op->results_to.ptr < op->types.ptr)
    return (MlirType){0};
  if (op->kind == OP_LOCAL_STORE && !op->generic && index == 1)
    return mlir_parse_type(module, op->results_to);
  Str list = str_trim(str_between(op->types.ptr, op->results_to.ptr)), item = {0};
  list = str_starts(list, S("(")) ? mlir_bracketed(list) : str_head(list, list.len - 2);
  for (uint32_t i = 0; i <= index; i++)
    if (!mlir_next_item(&list, &item))
      return (MlirType){0};
  return mlir_parse_type(module, item);
}

const LaidType *laid_operand(KernelLayouts *layouts, OpId op, uint32_t index) {
  MlirType printed = printed_operand_type(layouts->module, op, index);
  const LaidType *laid = laid_type(layouts, &printed);
  return laid ? laid : laid_value(layouts, mlir_operand(layouts->module, op, index));
}

const Layout *laid_in(const LaidType *laid, Storage storage) {
  bool is_there = laid && laid->layout && laid->layout->storage == storage && laid->element_bits;
  return is_there ? laid->layout : NULL;
}

Source laid_op_source(const KernelLayouts *layouts, OpId op) {
  return source_map_at(view_map(layouts->view, STAGE_TTGIR), layouts->module->ops.items[op].line);
}

Str laid_shape_text(Arena *arena, const LaidType *laid, bool of_buffer) {
  MlirType type = of_buffer && laid->attr ? layout_attr_tile(laid->attr, &laid->type) : laid->type;
  return arena_printf(arena, "%s%s%.*s", mlir_shape_text(arena, &type).ptr, type.rank ? "x" : "",
                      STR_ARG(type.element));
}

static void add_short_name(Buf *out, const LayoutAttr *attr, Str written) {
  for (; attr; attr = layout_attr_parent(attr)) {
    if (!str_contains(written, S("<"))) {
      buf_add(out, written);
      return;
    }
    Figure operand = layout_attr_number(attr, "opIdx", 0),
           axis = layout_attr_number(attr, "dim", 0);
    if (operand.known) {
      buf_printf(out, "operand %c of ", operand.value ? 'B' : 'A');
    } else if (axis.known) {
      buf_printf(out, "slice %d of ", (int)axis.value);
    } else {
      buf_add(out, str_of(layout_attr_family(attr)));
      return;
    }
    written = mlir_dict_get(mlir_bracketed(mlir_bracketed(written)), S("parent"));
  }
}

Str laid_name(const KernelLayouts *layouts, const LaidType *laid) {
  if (!laid->attr)
    return str_before(laid->type.encoding, '<');
  Buf name = {0};
  add_short_name(&name, laid->attr, laid->type.encoding);
  return buf_finish(&name, layouts->arena);
}

Str laid_attr_text(const KernelLayouts *layouts, const LaidType *laid) {
  return laid->attr ? layout_attr_text(layouts->arena, laid->attr)
                    : mlir_resolve(layouts->module, laid->type.encoding);
}
