#include "ir/mlir_type.h"

#include "base/buf.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

// Bounds the walk from an untyped argument to the value that it starts as.
enum { MAX_TYPE_HOPS = 64 };

static Str resolve(const MlirModule *module, Str text) {
  return module ? mlir_resolve(module, text) : text;
}

// shaped ::= ((integer | `?`) `x`)* element (`,` encoding (`,` extra)?)?
static MlirType parse_shaped(const MlirModule *module, MlirTypeKind kind, Str inside) {
  MlirType type = {.kind = kind};
  for (;;) {
    int64_t extent = MLIR_DYNAMIC;
    inside = str_trim_left(inside);
    if (!str_eat(&inside, S("?")) && !str_take_i64(&inside, &extent))
      break;
    inside = str_trim_left(inside);
    if (!str_eat(&inside, S("x")) || type.rank == MLIR_MAX_RANK)
      return (MlirType){0};
    type.shape[type.rank++] = extent;
  }
  mlir_next_item(&inside, &type.element);
  mlir_next_item(&inside, &type.encoding);
  type.element = resolve(module, type.element);
  type.extra = str_trim(inside);
  return type;
}

static Str unbracketed(Str list) {
  return str_starts(list, S("(")) ? mlir_bracketed(list) : list;
}

// Item `index` of "a, b" or "(a, b)"; the last one if the list is shorter.
static Str list_item(Str list, uint32_t index) {
  list = unbracketed(list);
  Str item = {0};
  for (uint32_t i = 0; i <= index && mlir_next_item(&list, &item); i++)
    continue;
  return item;
}

MlirType mlir_parse_type(const MlirModule *module, Str text) {
  text = resolve(module, str_trim(text));
  if (!text.len)
    return (MlirType){0};
  Str name = str_trim(str_before(text, '<')), inside = mlir_bracketed(text);
  bool wraps_tensor = str_starts(inside, S("tensor<"));
  Str shaped = wraps_tensor ? mlir_bracketed(inside) : inside;
  if (str_eq(name, S("tensor")) || str_eq(name, S("vector")) || str_eq(name, S("memref")))
    return parse_shaped(module, TYPE_TENSOR, inside);
  if (str_ends(name, S(".memdesc")))
    return parse_shaped(module, TYPE_MEMDESC, inside);
  if (str_eq(name, S("!tt.tensordesc")))
    return parse_shaped(module, TYPE_DESCRIPTOR, shaped);
  // Where an op's syntax fixes the dialect type, only its `<...>` is printed.
  if (wraps_tensor && (str_eq(name, S("!tt.ptr")) || !name.len))
    return parse_shaped(module, TYPE_BLOCK_POINTER, shaped);
  if (!name.len && inside.len && char_is_digit(inside.ptr[0]))
    return parse_shaped(module, TYPE_MEMDESC, inside);
  return (MlirType){.kind = TYPE_SCALAR, .element = text};
}

Str mlir_pointee(Str element) {
  return str_starts(element, S("!tt.ptr<")) ? list_item(mlir_bracketed(element), 0) : (Str){0};
}

unsigned mlir_element_bits(Str element) {
  if (str_starts(element, S("!tt.ptr")) || str_eq(element, S("index")))
    return 64;
  if (str_eq(element, S("tf32")))
    return 32;
  str_take_while(&element, char_is_lower);
  uint32_t bits;
  return str_take_u32(&element, &bits) ? bits : 0;
}

static MlirType pointed_to(MlirType type) {
  if (type.kind == TYPE_BLOCK_POINTER)
    type.kind = TYPE_TENSOR;
  else if (mlir_pointee(type.element).len)
    type.element = mlir_pointee(type.element);
  return type;
}

MlirType mlir_result_type(const MlirModule *module, OpId id, uint32_t result) {
  const MlirOp *op = &module->ops.items[id];
  if (op->results_to.len) {
    MlirType type = mlir_parse_type(module, list_item(op->results_to, result));
    // An async copy prints its destination after the arrow, and yields a token.
    bool is_token =
        op->kind == OP_ASYNC_COPY_GLOBAL_TO_LOCAL || op->kind == OP_BUFFER_LOAD_TO_LOCAL;
    return is_token && !op->generic ? mlir_parse_type(module, S("!ttg.async.token")) : type;
  }
  if (op->kind == OP_CONSTANT && !op->types.len)
    return mlir_parse_type(module, S("i1")); // `true` and `false` print no type
  ResultRule rule = op_info(op->kind)->result;
  uint32_t index = rule != RESULT_LAST ? 0 : op->results.count > 1 ? result : NO_INDEX - 1;
  MlirType type = mlir_parse_type(module, list_item(op->types, index));
  if (rule == RESULT_BOOL)
    type.element = S("i1");
  if (op->kind == OP_MAKE_TENSOR_DESCRIPTOR && type.kind != TYPE_UNKNOWN)
    type.kind = TYPE_DESCRIPTOR;
  return rule == RESULT_POINTEE ? pointed_to(type) : type;
}

// Custom loops print no types beside their arguments. Each has the type of an operand: scf.for's
// counter that of its lower bound, and a carried value that of its initial value.
static ValueId value_of_same_type(const MlirModule *module, const MlirValue *argument) {
  const MlirOp *op = &module->ops.items[argument->op];
  if (op->kind == OP_FOR && argument->index)
    return op->results.count >= argument->index
               ? op->results.first + argument->index - 1
               : mlir_operand(module, argument->op, argument->index + 2);
  if (op->kind == OP_FOR || op->kind == OP_WHILE)
    return mlir_operand(module, argument->op, argument->index);
  return NO_INDEX;
}

static MlirType read_value_type(const MlirModule *module, ValueId id) {
  for (int hop = 0; id != NO_INDEX && hop < MAX_TYPE_HOPS; hop++) {
    const MlirValue *value = &module->values.items[id];
    if (value->block == NO_INDEX && value->declaration.len)
      return mlir_parse_type(module, value->declaration);
    if (value->block == NO_INDEX)
      return mlir_result_type(module, value->op, value->index);
    if (value->declaration.len)
      return mlir_parse_type(module, mlir_split_declaration(value->declaration).type);
    id = value_of_same_type(module, value);
  }
  return (MlirType){0};
}

// Neighbours mostly have one type, so they share its room.
const MlirType *mlir_type_of(const MlirModule *module, ValueId id) {
  static const MlirType none;
  if (id == NO_INDEX)
    return &none;
  const MlirType **types = mlir_memo(module)->types;
  if (types[id])
    return types[id];
  MlirType type = read_value_type(module, id);
  const MlirType *near = id ? types[id - 1] : NULL;
  bool is_same = near && near->kind == type.kind && near->rank == type.rank &&
                 memcmp(near->shape, type.shape, sizeof type.shape) == 0 &&
                 str_eq(near->element, type.element) && str_eq(near->encoding, type.encoding) &&
                 str_eq(near->extra, type.extra) && !module->sections.count;
  types[id] = is_same ? near : memcpy(ARENA_NEW(module->arena, MlirType, 1), &type, sizeof type);
  return types[id];
}

Figure mlir_element_count(const MlirType *type) {
  int64_t count = 1;
  for (uint32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] < 0 || __builtin_mul_overflow(count, type->shape[dim], &count))
      return (Figure){0};
  return figure_of(count);
}

Str mlir_shape_text(Arena *arena, const MlirType *type) {
  Buf text = {0};
  for (uint32_t dim = 0; dim < type->rank; dim++) {
    buf_repeat(&text, 'x', dim > 0);
    buf_add_int(&text, type->shape[dim]);
  }
  return buf_finish(&text, arena);
}

void mlir_declare_results(MlirModule *module) {
  VEC_EACH (const MlirOp, op, &module->ops) {
    if (op->results.count < 2 || op_info(op->kind)->result != RESULT_LAST)
      continue;
    Str list = unbracketed(op->results_to.len ? op->results_to : op->types), item = {0};
    for (uint32_t i = 0; i < op->results.count; i++) {
      mlir_next_item(&list, &item);
      module->values.items[op->results.first + i].declaration = item;
    }
  }
}
