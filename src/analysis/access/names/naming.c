#include "analysis/access/names/variables.h"
#include "analysis/dataflow/values.h"

#include <inttypes.h>
#include <stdlib.h>

// Deeper operands are left out, which keeps a name within a line.
enum { MAX_DEPTH = 4 };

// Python's, loosest first.
typedef enum {
  BINDS_NONE,
  BINDS_COMPARE,
  BINDS_OR,
  BINDS_XOR,
  BINDS_AND,
  BINDS_SHIFT,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_ATOM,
} Precedence;

// An operator, or with BINDS_ATOM a function of the first `operands`.
typedef struct {
  const char *text;
  Precedence binding;
  uint32_t operands;
} Spelling;

static const Spelling spellings[OP_KIND_COUNT] = {
    [OP_ADDPTR] = {"+", BINDS_SUM},
    [OP_ADDI] = {"+", BINDS_SUM},
    [OP_SUBI] = {"-", BINDS_SUM},
    [OP_MULI] = {"*", BINDS_PRODUCT},
    [OP_DIVSI] = {"//", BINDS_PRODUCT},
    [OP_DIVUI] = {"//", BINDS_PRODUCT},
    [OP_REMSI] = {"%", BINDS_PRODUCT},
    [OP_REMUI] = {"%", BINDS_PRODUCT},
    [OP_SHLI] = {"<<", BINDS_SHIFT},
    [OP_SHRSI] = {">>", BINDS_SHIFT},
    [OP_SHRUI] = {">>", BINDS_SHIFT},
    [OP_ANDI] = {"&", BINDS_AND},
    [OP_XORI] = {"^", BINDS_XOR},
    [OP_ORI] = {"|", BINDS_OR},
    [OP_CMPI] = {"", BINDS_COMPARE},
    [OP_CMPF] = {"", BINDS_COMPARE},
    [OP_MINSI] = {"tl.minimum", BINDS_ATOM, 2},
    [OP_MINUI] = {"tl.minimum", BINDS_ATOM, 2},
    [OP_MAXSI] = {"tl.maximum", BINDS_ATOM, 2},
    [OP_MAXUI] = {"tl.maximum", BINDS_ATOM, 2},
    [OP_SELECT] = {"tl.where", BINDS_ATOM, 3},
    [OP_LOAD] = {"tl.load", BINDS_ATOM, 1},
    [OP_TRANS] = {"tl.trans", BINDS_ATOM, 1},
    [OP_RESHAPE] = {"tl.reshape", BINDS_ATOM, 1},
    [OP_ABSI] = {"tl.abs", BINDS_ATOM, 1},
};

bool op_has_spelling(OpKind kind) {
  return spellings[kind].text != NULL;
}

static const char *comparison_text(const MlirModule *module, OpId id) {
  static const char *const texts[] = {"==", "!=", "<", "<=", ">", ">="};
  Figure comparison = typed_op(module, id)->number;
  return comparison.known ? texts[predicate_signless(comparison.value)] : "cmp";
}

typedef struct {
  Namer *namer;
  Buf text;
} Writer;

static void write_value(Writer *w, ValueId id, Precedence context, int depth);

static void write_operation(Writer *w, OpId id, Precedence context, int depth) {
  const MlirModule *module = w->namer->module;
  const MlirOp *op = &module->ops.items[id];
  Spelling spelling = spellings[op->kind];
  if (spelling.binding == BINDS_ATOM) {
    buf_printf(&w->text, "%s(", spelling.text);
    for (uint32_t i = 0; i < spelling.operands; i++) {
      buf_add(&w->text, i ? S(", ") : S(""));
      write_value(w, mlir_operand(module, id, i), BINDS_NONE, depth + 1);
    }
    buf_add_char(&w->text, ')');
    return;
  }
  bool bracketed = spelling.binding < context;
  buf_add(&w->text, bracketed ? S("(") : S(""));
  // Python would read `a < b == c` as a chain.
  Precedence left = spelling.binding + (spelling.binding == BINDS_COMPARE);
  write_value(w, mlir_operand(module, id, 0), left, depth + 1);
  // Triton subtracts from a pointer by adding the negative.
  ValueId right = mlir_operand(module, id, 1);
  Figure added = value_literal(module, right);
  if (op->kind == OP_ADDPTR && added.value < 0) {
    buf_printf(&w->text, " - %" PRIu64, -(uint64_t)added.value);
  } else {
    buf_printf(&w->text, " %s ", *spelling.text ? spelling.text : comparison_text(module, id));
    write_value(w, right, spelling.binding + 1, depth + 1);
  }
  buf_add(&w->text, bracketed ? S(")") : S(""));
}

// "64" for `dense<64>`, and "0.5" for `5.000000e-01`.
static void write_constant(Writer *w, OpId id) {
  const MlirOp *op = &w->namer->module->ops.items[id];
  Figure number = typed_op(w->namer->module, id)->number;
  Str text = str_trim(str_before(str_between(str_end(op->name), str_end(op->text)), ':'));
  text = str_starts(text, S("dense<")) ? str_before(str_drop(text, 6), '>') : text;
  if (number.known)
    buf_add_int(&w->text, number.value);
  else if (text.len && (char_is_digit(text.ptr[0]) || text.ptr[0] == '-') &&
           !str_starts(text, S("0x")))
    buf_printf(&w->text, "%g", strtod(arena_str(w->namer->arena, text).ptr, NULL));
  else
    buf_add(&w->text, S("<constant>"));
}

// False if Python has no spelling for the op.
static bool write_op(Writer *w, OpId id, Precedence context, int depth) {
  const MlirModule *module = w->namer->module;
  const MlirOp *op = &module->ops.items[id];
  if (op->kind == OP_CONSTANT) {
    write_constant(w, id);
  } else if (op->kind == OP_MAKE_RANGE) {
    int64_t start = typed_op(module, id)->number.value;
    buf_printf(&w->text, "tl.arange(%" PRId64 ", %" PRId64 ")", start,
               (int64_t)((uint64_t)start + (uint64_t)mlir_result_type(module, id, 0).shape[0]));
  } else if (op->kind == OP_GET_PROGRAM_ID || op->kind == OP_GET_NUM_PROGRAMS) {
    buf_printf(&w->text, "tl.%s(%" PRId64 ")",
               op->kind == OP_GET_PROGRAM_ID ? "program_id" : "num_programs",
               typed_op(module, id)->number.value);
  } else if (!op_has_spelling(op->kind)) {
    return false;
  } else if (depth >= MAX_DEPTH) {
    buf_add(&w->text, S("..."));
  } else {
    write_operation(w, id, context, depth);
  }
  return true;
}

static void write_definition(Writer *w, ValueId id, Precedence context, int depth) {
  const MlirModule *module = w->namer->module;
  id = value_unwrapped(module, id);
  OpId op = mlir_defining_op(module, id);
  if (op != NO_INDEX && write_op(w, op, context, depth))
    return;
  Str name = variable_of(w->namer, id);
  buf_add(&w->text, name.len ? name : module->values.items[id].name);
}

static void write_value(Writer *w, ValueId id, Precedence context, int depth) {
  Str name = id == NO_INDEX ? S("...") : variable_holding(w->namer, id);
  if (name.len)
    buf_add(&w->text, name);
  else
    write_definition(w, id, context, depth);
}

static Str name_within(Namer *namer, ValueId value, Precedence context) {
  Writer writer = {namer};
  write_value(&writer, value, context, 0);
  return buf_finish(&writer.text, namer->arena);
}

Str name_value(Namer *namer, ValueId value) {
  return name_within(namer, value, BINDS_NONE);
}

Str name_factor(Namer *namer, ValueId value) {
  return name_within(namer, value, BINDS_ATOM);
}

Str name_expression(Namer *namer, ValueId value) {
  if (value == NO_INDEX)
    return name_value(namer, value);
  Writer writer = {namer};
  write_definition(&writer, value, BINDS_NONE, 0);
  return buf_finish(&writer.text, namer->arena);
}
