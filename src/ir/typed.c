#include "ir/typed.h"

#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_loc.h"

const char *access_kind_name(AccessKind kind) {
  static const char *const names[] = {"load", "store", "atomic"};
  return names[kind];
}

const char *address_form_name(AddressForm form) {
  static const char *const names[] = {"scalar", "pointers", "buffer", "block_pointer",
                                      "descriptor"};
  return names[form];
}

const char *atomic_name(Atomic atomic) {
  static const char *const names[] = {"operation", "and", "or",   "xor",  "add",
                                      "add",       "max", "min",  "max",  "min",
                                      "xchg",      "cas", "poll", "load", "store"};
  return names[atomic];
}

unsigned op_loop_depth(const MlirModule *module, OpId op) {
  unsigned depth = 0;
  while ((op = mlir_enclosing(module, op, ROLE_LOOP)) != NO_INDEX)
    depth++;
  return depth;
}

// Syntax

static MlirLexer after_name(const MlirOp *op) {
  return mlir_lexer(str_between(str_end(op->name), str_end(op->text)));
}

// An enumeration: the first of its `words` that custom syntax prints, or in generic syntax the
// number `attribute`. With a `key`, custom syntax prints `key = word`.
static Figure keyword(const MlirModule *module, OpId id, Str attribute, Str key, Str words) {
  if (module->ops.items[id].generic)
    return mlir_attr_int(mlir_op_attr(module, id, attribute));
  MlirLexer lexer = after_name(&module->ops.items[id]);
  for (MlirToken token;
       (token = mlir_next(&lexer)).kind != TOK_END && !mlir_is_punct(token, ':');) {
    if (key.len && !(mlir_is_word(token, key) && mlir_is_punct(mlir_next(&lexer), '=')))
      continue;
    token = key.len ? mlir_next(&lexer) : token;
    int64_t number = 0;
    for (Str rest = words, word; token.kind == TOK_IDENT && str_next(&rest, ' ', &word); number++)
      if (str_eq(word, token.text))
        return figure_of(number);
  }
  return (Figure){0};
}

const int64_t *typed_list(Arena *arena, Str text, uint32_t rank, int64_t least) {
  if (!text.len)
    return NULL;
  if (str_starts(text, S("array<")))
    text = str_after(mlir_bracketed(text), S(":"));
  else if (str_starts(text, S("dense<")))
    text = mlir_bracketed(text);
  str_eat(&text, S("["));
  int64_t *list = ARENA_NEW(arena, int64_t, rank);
  uint32_t count = 0;
  while (count < rank && str_take_i64(&text, &list[count]) && list[count] >= least) {
    count++;
    str_eat(&text, S(","));
  }
  for (uint32_t dim = 1; count == 1 && dim < rank; dim++)
    list[dim] = list[0];
  return count == 1 || count == rank ? list : NULL;
}

static Figure constant_of(const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  if (op->generic)
    return mlir_attr_int(mlir_op_attr(module, id, S("value")));
  MlirLexer lexer = after_name(op);
  if (mlir_skip_punct(&lexer, '{'))
    mlir_skip_brackets(&lexer);
  Str text = str_trim_left(str_between(lexer.at, lexer.end));
  return mlir_attr_int(str_starts(text, S("dense<")) ? text : str_before(text, ' '));
}

static const int64_t *order_of(const MlirModule *module, OpId id) {
  uint32_t rank = MAX(mlir_result_type(module, id, 0).rank, 1);
  const int64_t *order = typed_list(module->arena, mlir_op_attr(module, id, S("order")), rank, 0);
  for (uint32_t dim = 0; order && dim < rank; dim++)
    if (order[dim] >= rank)
      return NULL;
  return order;
}

// Up to 3.1 it is an attribute that may be false.
static bool may_reorder(const MlirModule *module, OpId id) {
  Str flag = mlir_op_attr(module, id, S("allow_reorder"));
  return flag.len ? !str_eq(flag, S("false"))
                  : !module->ops.items[id].generic &&
                        keyword(module, id, S(""), S(""), S("allow_reorder")).known;
}

// Global memory

typedef struct {
  bool is_access;
  AccessKind kind;
  AddressForm form; // ADDRESS_POINTERS stands for whatever the operand's type says
} RoleAccess;

static const RoleAccess role_accesses[ROLE_COUNT] = {
    [ROLE_LOAD] = {true, ACCESS_LOAD, ADDRESS_POINTERS},
    [ROLE_STORE] = {true, ACCESS_STORE, ADDRESS_POINTERS},
    [ROLE_ATOMIC] = {true, ACCESS_ATOMIC, ADDRESS_POINTERS},
    [ROLE_ASYNC_COPY] = {true, ACCESS_LOAD, ADDRESS_POINTERS},
    [ROLE_ASYNC_STORE] = {true, ACCESS_STORE, ADDRESS_POINTERS},
    [ROLE_BUFFER_LOAD] = {true, ACCESS_LOAD, ADDRESS_BUFFER},
    [ROLE_BUFFER_LOAD_TO_LOCAL] = {true, ACCESS_LOAD, ADDRESS_BUFFER},
    [ROLE_BUFFER_STORE] = {true, ACCESS_STORE, ADDRESS_BUFFER},
    [ROLE_BUFFER_ATOMIC] = {true, ACCESS_ATOMIC, ADDRESS_BUFFER},
    [ROLE_TMA_LOAD] = {true, ACCESS_LOAD, ADDRESS_DESCRIPTOR},
    [ROLE_TMA_GATHER] = {true, ACCESS_LOAD, ADDRESS_DESCRIPTOR},
    [ROLE_DESCRIPTOR_LOAD] = {true, ACCESS_LOAD, ADDRESS_DESCRIPTOR},
    [ROLE_TMA_STORE] = {true, ACCESS_STORE, ADDRESS_DESCRIPTOR},
    [ROLE_TMA_SCATTER] = {true, ACCESS_STORE, ADDRESS_DESCRIPTOR},
    [ROLE_DESCRIPTOR_STORE] = {true, ACCESS_STORE, ADDRESS_DESCRIPTOR},
};

bool access_kind_of(OpKind op, AccessKind *kind) {
  *kind = role_accesses[op_info(op)->role].kind;
  return role_accesses[op_info(op)->role].is_access;
}

static bool is_address(MlirType type) {
  return type.kind == TYPE_BLOCK_POINTER || type.kind == TYPE_DESCRIPTOR ||
         mlir_pointee(type.element).len;
}

// Ops print their operands in various orders, and the address is the first of its type.
uint32_t typed_address_position(const MlirModule *module, OpId id) {
  for (uint32_t i = 0; i < module->ops.items[id].operands.count; i++)
    if (is_address(*mlir_type_of(module, mlir_operand(module, id, i))))
      return i;
  return 0;
}

// Triton stores booleans as i8, so no operand but the mask has i1 elements.
static ValueId find_mask(const MlirModule *module, OpId op, uint32_t first) {
  for (uint32_t i = first; i < module->ops.items[op].operands.count; i++) {
    ValueId operand = mlir_operand(module, op, i);
    MlirType type = *mlir_type_of(module, operand);
    if (type.kind != TYPE_MEMDESC && str_eq(type.element, S("i1")))
      return operand;
  }
  return NO_INDEX;
}

static Atomic atomic_of(const MlirModule *module, OpId id) {
  static const Atomic by_kind[OP_KIND_COUNT] = {[OP_ATOMIC_CAS] = ATOMIC_CAS,
                                                [OP_BUFFER_ATOMIC_CAS] = ATOMIC_CAS,
                                                [OP_ATOMIC_POLL] = ATOMIC_POLL,
                                                [OP_ATOMIC_LOAD] = ATOMIC_LOAD,
                                                [OP_ATOMIC_STORE] = ATOMIC_STORE};
  OpKind kind = module->ops.items[id].kind;
  if (kind != OP_ATOMIC_RMW && kind != OP_BUFFER_ATOMIC_RMW)
    return by_kind[kind];
  int64_t number = keyword(module, id, S("atomic_rmw_op"), S(""),
                           S("- and or xor add fadd max min umax umin exch"))
                       .value;
  return number > 0 && number <= ATOMIC_EXCHANGE ? (Atomic)number : ATOMIC_NONE;
}

// Its descriptor has one row, and it moves as many as it has indices.
static void take_gathered_shape(const MlirModule *module, Access *access) {
  const MlirOp *op = &module->ops.items[access->op];
  MlirType rows = *mlir_type_of(module, mlir_operand(module, access->op, 1));
  bool gathers = op->kind == OP_DESCRIPTOR_GATHER || op->kind == OP_DESCRIPTOR_SCATTER ||
                 op->kind == OP_TMA_GATHER || op->kind == OP_TMA_SCATTER;
  if (gathers && rows.kind == TYPE_TENSOR && rows.rank == 1 && access->tile.rank == 2)
    access->tile.shape[0] = rows.shape[0];
}

static Access read_access(const MlirModule *module, OpId op, RoleAccess role) {
  uint32_t position = typed_address_position(module, op);
  Access access = {.op = op,
                   .kind = role.kind,
                   .form = role.form,
                   .pointer = mlir_operand(module, op, position),
                   .offsets = NO_INDEX,
                   .mask = NO_INDEX,
                   .source = mlir_op_source(module->arena, module, op)};
  MlirType address = *mlir_type_of(module, access.pointer);
  access.tile = address;
  if (role.form == ADDRESS_BUFFER) {
    access.offsets = mlir_operand(module, op, position + 1);
    access.tile = *mlir_type_of(module, access.offsets);
  } else if (role.form == ADDRESS_POINTERS && address.kind == TYPE_BLOCK_POINTER) {
    access.form = ADDRESS_BLOCK_POINTER;
  } else if (role.form == ADDRESS_POINTERS && address.kind == TYPE_SCALAR) {
    access.form = ADDRESS_SCALAR;
  }
  if (access.form <= ADDRESS_BUFFER) {
    access.tile.element = mlir_pointee(address.element);
    bool stores_booleans = role.kind == ACCESS_STORE && str_eq(access.tile.element, S("i1"));
    access.mask = find_mask(module, op, position + 1 + stores_booleans);
  }
  access.element_bits = mlir_element_bits(access.tile.element);
  if (access.element_bits)
    access.element_bits = MAX(access.element_bits, 8);
  take_gathered_shape(module, &access);
  access.atomic = atomic_of(module, op);
  enum { SYSTEM_SCOPE = 3 };
  access.has_system_scope =
      access.atomic &&
      keyword(module, op, S("scope"), S(""), S("- gpu cta sys")).value == SYSTEM_SCOPE;
  enum { RELAXED = 1, ACQUIRE_RELEASE = 4 };
  int64_t order =
      access.atomic
          ? keyword(module, op, S("sem"), S(""), S("- relaxed acquire release acq_rel")).value
          : 0;
  access.is_relaxed = order == RELAXED;
  access.has_default_order = order == ACQUIRE_RELEASE;
  access.loop_depth = op_loop_depth(module, op);
  return access;
}

// Shared memory and dots

static const SharedMove *shared_move(const MlirOp *op) {
  static const SharedMove load = {false, false, 0, NO_INDEX}, store = {true, false, 1, 0},
                          filled = {true, false, NO_INDEX, 0}, gather = {false, true, 0, NO_INDEX},
                          scatter = {true, true, 0, 2}, generic_scatter = {true, true, 0, 1};
  switch (op_info(op->kind)->role) {
  case ROLE_LOCAL_ALLOC:
    return op->operands.count ? &filled : NULL;
  case ROLE_LOCAL_LOAD:
    return op->kind == OP_LOCAL_GATHER ? &gather : &load;
  case ROLE_LOCAL_STORE:
    if (op->kind == OP_LOCAL_SCATTER || op->kind == OP_LOCAL_ATOMIC_SCATTER)
      return op->generic ? &generic_scatter : &scatter;
    return &store;
  default:
    return NULL;
  }
}

// Custom syntax prints the scale of the first matrix before the first comma.
static uint32_t second_matrix(const MlirOp *op) {
  uint32_t position = 0;
  MlirLexer lexer = after_name(op);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END && !mlir_is_punct(token, ',');)
    position += token.kind == TOK_VALUE;
  return op->generic ? 1 : position;
}

static Str scaled_format(const MlirModule *module, OpId id, bool is_first) {
  Str formats = S("e4m3 e5m2 e2m3 e3m2 e2m1 bf16 fp16"), format;
  Figure number = keyword(module, id, is_first ? S("a_elem_type") : S("b_elem_type"),
                          is_first ? S("lhs") : S("rhs"), formats);
  for (int64_t i = 0; number.known && str_next(&formats, ' ', &format); i++)
    if (i == number.value)
      return format;
  return (Str){0};
}

// Two 4-bit floats share a byte, along K unless `flag` says otherwise.
static void unpack(const MlirModule *module, OpId id, Str flag, int64_t *outer, int64_t *k) {
  Figure along_k = mlir_attr_int(mlir_op_attr(module, id, flag));
  *(along_k.known && !along_k.value ? outer : k) *= 2;
}

static Dot read_dot(const MlirModule *module, OpId id) {
  Dot dot = {second_matrix(&module->ops.items[id])};
  MlirType a = *mlir_type_of(module, mlir_operand(module, id, 0));
  MlirType b = *mlir_type_of(module, mlir_operand(module, id, dot.b));
  Figure precision = keyword(module, id, S("inputPrecision"), S("inputPrecision"),
                             S("tf32 tf32x3 ieee bf16x3 bf16x6"));
  dot.element = a.element;
  dot.allows_tf32 = precision.known && precision.value <= 1;
  dot.passes = precision.value == 4 ? 6 : precision.value == 1 || precision.value == 3 ? 3 : 1;
  dot.formats[0] = scaled_format(module, id, true);
  dot.formats[1] = scaled_format(module, id, false);
  Figure sizes[] = {mlir_element_count(&a), mlir_element_count(&b)};
  if (a.rank < 2 || b.rank < 2 || MIN(sizes[0].value, sizes[1].value) <= 0 ||
      MAX(sizes[0].value, sizes[1].value) > INT32_MAX)
    return dot;
  dot.m = a.shape[a.rank - 2];
  dot.k = a.shape[a.rank - 1];
  dot.n = b.shape[b.rank - 1];
  dot.batch = sizes[0].value / dot.m / dot.k;
  if (str_eq(dot.formats[0], S("e2m1")))
    unpack(module, id, S("lhs_k_pack"), &dot.m, &dot.k);
  if (str_eq(dot.formats[1], S("e2m1")))
    unpack(module, id, S("rhs_k_pack"), &dot.n, &(int64_t){0});
  return dot;
}

bool dot_suits_matrix_units(const Dot *dot) {
  return dot && !str_eq(dot->element, S("f64")) &&
         (dot->allows_tf32 || !str_eq(dot->element, S("f32")));
}

static Figure number_of(const MlirModule *module, OpId id) {
  static const Predicate of_floats[] = {0,          COMPARE_EQ, COMPARE_GT, COMPARE_GE,
                                        COMPARE_LT, COMPARE_LE, COMPARE_NE};
  Figure number;
  switch (module->ops.items[id].kind) {
  case OP_CONSTANT:
    return constant_of(module, id);
  case OP_CMPI:
    number = keyword(module, id, S("predicate"), S(""), S("eq ne slt sle sgt sge ult ule ugt uge"));
    return (uint64_t)number.value <= COMPARE_UNSIGNED_GE ? number : (Figure){0};
  case OP_CMPF: // the unordered ones follow the ordered
    number = keyword(module, id, S("predicate"), S(""),
                     S("- oeq ogt oge olt ole one - ueq ugt uge ult ule une"));
    return number.value > 0 && number.value < 14 && number.value != 7
               ? figure_of(of_floats[number.value % 7])
               : (Figure){0};
  case OP_MAKE_RANGE:
    return mlir_attr_int(mlir_op_attr(module, id, S("start")));
  case OP_GET_PROGRAM_ID:
  case OP_GET_NUM_PROGRAMS:
    number = keyword(module, id, S("axis"), S(""), S("x y z"));
    return (uint64_t)number.value <= 2 ? number : (Figure){0};
  case OP_EXPAND_DIMS:
  case OP_REDUCE:
  case OP_SCAN:
  case OP_GATHER:
    return mlir_attr_int(mlir_op_attr(module, id, S("axis")));
  case OP_FOR:
  case OP_WHILE:
    return mlir_attr_int(mlir_op_attr(module, id, S("tt.num_stages")));
  default:
    return (Figure){0};
  }
}

const TypedOp *typed_op(const MlirModule *module, OpId id) {
  const TypedOp **kept = &mlir_memo(module)->ops[id];
  if (*kept)
    return *kept;
  const MlirOp *op = &module->ops.items[id];
  OpRole role = op_info(op->kind)->role;
  TypedOp *typed = ARENA_NEW(module->arena, TypedOp, 1);
  *typed = (TypedOp){number_of(module, id), op->kind == OP_TRANS ? order_of(module, id) : NULL,
                     .shared = shared_move(op)};
  typed->may_reorder = op->kind == OP_RESHAPE && may_reorder(module, id);
  if (role_accesses[role].is_access) {
    Access *access = ARENA_NEW(module->arena, Access, 1);
    *access = read_access(module, id, role_accesses[role]);
    typed->access = access;
  } else if (role == ROLE_DOT) {
    Dot *dot = ARENA_NEW(module->arena, Dot, 1);
    *dot = read_dot(module, id);
    typed->dot = dot;
  }
  return *kept = typed;
}

Figure literal_integer(const MlirModule *module, ValueId value) {
  OpId op = mlir_defining_op(module, value);
  bool is_constant = op != NO_INDEX && module->ops.items[op].kind == OP_CONSTANT;
  return is_constant ? typed_op(module, op)->number : (Figure){0};
}
