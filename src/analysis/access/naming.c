#include "analysis/access/naming.h"

#include "analysis/access/parameters.h"
#include "analysis/axis/graph.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_loc.h"

#include <stdlib.h>

// Deeper operands are left out, which keeps a name within a line.
enum { MAX_DEPTH = 4 };
// Bounds a cycle, which only malformed text holds.
enum { MAX_WRAPPERS = 32 };
// The use in a value's own statement comes first, so later ones tell nothing.
enum { MAX_USERS = 8 };

typedef struct {
  bool is_read;
  Str name; // what the value's statement assigns to
  Source source;
} Label;

struct Namer {
  KernelView *view;
  Arena *arena;
  const MlirModule *module;
  Label *labels;    // by value
  U32Vec *users;    // by value, once the first name is asked for
  Str **parameters; // by function
};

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
} Binding;

// An operator, or with BINDS_ATOM a function of the first `operands`.
typedef struct {
  const char *text;
  Binding binding;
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

Namer *namer_new(KernelView *view, const MlirModule *module) {
  Namer *namer = ARENA_NEW(view_arena(view), Namer, 1);
  *namer = (Namer){.view = view, .arena = view_arena(view), .module = module};
  return namer;
}

static void prepare(Namer *namer) {
  const MlirModule *module = namer->module;
  if (namer->labels)
    return;
  namer->labels = ARENA_NEW(namer->arena, Label, module->values.count);
  namer->users = ARENA_NEW(namer->arena, U32Vec, module->values.count);
  namer->parameters = ARENA_NEW(namer->arena, Str *, module->ops.count);
  for (ValueId id = 0; id < module->values.count; id++) {
    OpId op = mlir_defining_op(module, id);
    bool is_expression = op != NO_INDEX && module->ops.items[op].first_region == NO_INDEX &&
                         !module->values.items[id].index;
    for (uint32_t i = 0; is_expression && i < module->ops.items[op].operands.count; i++) {
      ValueId operand = mlir_operand(module, op, i);
      if (operand != NO_INDEX && namer->users[operand].count < MAX_USERS)
        VEC_PUSH(namer->arena, &namer->users[operand], id);
    }
  }
}

static bool is_wrapper(const MlirModule *module, OpId op) {
  static const bool wraps[OP_KIND_COUNT] = {
      [OP_SPLAT] = true,   [OP_BROADCAST] = true,      [OP_EXPAND_DIMS] = true,
      [OP_EXTSI] = true,   [OP_EXTUI] = true,          [OP_TRUNCI] = true,
      [OP_BITCAST] = true, [OP_CONVERT_LAYOUT] = true, [OP_INDEX_CAST] = true,
  };
  return op != NO_INDEX && wraps[module->ops.items[op].kind] &&
         mlir_operand(module, op, 0) != NO_INDEX;
}

ValueId value_unwrapped(const MlirModule *module, ValueId value) {
  for (int i = 0; i < MAX_WRAPPERS && is_wrapper(module, mlir_defining_op(module, value)); i++)
    value = mlir_operand(module, mlir_defining_op(module, value), 0);
  return value;
}

bool value_is_parameter(const MlirModule *module, ValueId id) {
  const MlirValue *value = id == NO_INDEX ? NULL : &module->values.items[id];
  return value && mlir_role(module, value->op) == ROLE_FUNCTION &&
         value->block == mlir_entry_block(module, value->op, 0);
}

// "x" for the lines "x = ...", "x += ..." and "for x in ...".
static Str assigned_name(Str line) {
  bool is_loop = str_eat(&line, S("for "));
  Str name = str_take_while(&line, char_is_word);
  line = str_trim_left(line);
  size_t equals = str_find_char(str_head(line, 3), '=');
  bool assigns =
      equals != STR_NONE && !str_contains(str_head(line, 3), S("==")) && !str_ends(line, S(","));
  return is_loop || assigns ? name : (Str){0};
}

// The printer makes "%k_3" from a location named "k", which loop variables do not print.
static Str name_in_ir(Str name) {
  Str bare = str_drop(name, 1);
  size_t last = str_find_last_char(bare, '_');
  int64_t number;
  if (!bare.len || char_is_digit(bare.ptr[0]) ||
      (str_starts(bare, S("arg")) && str_to_i64(str_drop(bare, 3), &number)))
    return (Str){0};
  return last != STR_NONE && str_to_i64(str_drop(bare, last + 1), &number) ? str_head(bare, last)
                                                                           : bare;
}

// `y = x` wraps the location of x's value in a second name. The first is where it was defined.
static Str first_name(Namer *namer, Str loc, Str outermost) {
  Str name = outermost;
  for (int i = 0; i < MAX_WRAPPERS; i++) {
    loc = mlir_resolve(namer->module, str_trim(loc));
    loc = str_starts(loc, S("loc(")) ? mlir_bracketed(loc) : loc;
    MlirLexer lexer = mlir_lexer(loc);
    MlirToken word = mlir_next(&lexer);
    if (word.kind != TOK_STRING || !mlir_is_punct(mlir_peek(lexer), '('))
      break;
    name = mlir_unquote(namer->arena, word.text);
    loc = mlir_bracketed(str_between(lexer.at, lexer.end));
  }
  return name;
}

static Str parameter_name(Namer *namer, const MlirValue *value) {
  if (!namer->parameters[value->op])
    namer->parameters[value->op] = parameter_names(namer->view, namer->module, value->op);
  return namer->parameters[value->op][value->index];
}

static const Label *label_of(Namer *namer, ValueId id) {
  const MlirModule *module = namer->module;
  const MlirValue *value = &module->values.items[id];
  Label *label = &namer->labels[id];
  if (label->is_read)
    return label;
  MlirLocation place = mlir_location(namer->arena, module, module->ops.items[value->op].loc);
  *label =
      (Label){true, first_name(namer, module->ops.items[value->op].loc, place.name), place.source};
  bool is_counter = module->ops.items[value->op].kind == OP_FOR && !value->index;
  if (value->block != NO_INDEX) {
    Str loc = mlir_split_declaration(value->declaration).loc;
    label->name = first_name(namer, loc, (Str){0});
    label->name = label->name.len ? label->name : name_in_ir(value->name);
  }
  if (!label->name.len && value_is_parameter(module, id))
    label->name = parameter_name(namer, value);
  else if (!label->name.len && (value->block == NO_INDEX || is_counter))
    label->name = assigned_name(view_python_line(namer->view, source_user_frame(place.source)));
  return label;
}

// A loop's variable, and a loop's or a branch's result, is named after what is yielded for it.
static Str yielded_name(Namer *namer, const MlirValue *value) {
  const MlirModule *module = namer->module;
  BlockId body = mlir_entry_block(module, value->op, 0);
  OpId last = body == NO_INDEX ? NO_INDEX : module->blocks.items[body].last_op;
  if (last == NO_INDEX || module->ops.items[last].kind != OP_YIELD)
    return (Str){0};
  ValueId yielded = mlir_operand(module, last, value->index - (value->block != NO_INDEX));
  return yielded == NO_INDEX ? (Str){0} : label_of(namer, yielded)->name;
}

static bool is_same_line(Source a, Source b) {
  return a.count && b.count && a.frames->line == b.frames->line &&
         str_eq(a.frames->file, b.frames->file);
}

// Every op of a statement carries the name that it assigns to, but only the last is that variable.
// The others are used on the same line, or where the statement has several, only under that name.
static bool is_part_of_statement(Namer *namer, ValueId id) {
  const Label *label = label_of(namer, id);
  bool only_own_name = namer->users[id].count > 0;
  VEC_EACH (const uint32_t, user, &namer->users[id]) {
    if (is_same_line(label_of(namer, *user)->source, label->source))
      return true;
    only_own_name &= str_eq(label_of(namer, *user)->name, label->name);
  }
  return only_own_name;
}

static Str variable_of(Namer *namer, ValueId id) {
  const MlirModule *module = namer->module;
  const Label *label = label_of(namer, id);
  OpId op = mlir_defining_op(module, id);
  const MlirValue *value = &module->values.items[id];
  bool is_ambiguous = op != NO_INDEX && module->ops.items[op].results.count > 1;
  if (!label->name.len || is_ambiguous)
    return yielded_name(namer, value);
  if (op == NO_INDEX)
    return label->name;
  if (module->ops.items[op].kind == OP_CONSTANT ||
      (label->source.count && source_is_library(label->source.frames->file) &&
       spellings[module->ops.items[op].kind].text))
    return (Str){0};
  return is_part_of_statement(namer, id) ? (Str){0} : label->name;
}

static Str word_after_name(const MlirOp *op) {
  Str rest = str_trim_left(str_between(str_end(op->name), str_end(op->text)));
  return str_take_while(&rest, char_is_word);
}

static const char *comparison_text(const MlirOp *op) {
  static const char *const texts[][2] = {{"eq", "=="}, {"ne", "!="}, {"lt", "<"},
                                         {"le", "<="}, {"gt", ">"},  {"ge", ">="}};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (str_ends(word_after_name(op), str_of(texts[i][0])))
      return texts[i][1];
  return "cmp";
}

typedef struct {
  Namer *namer;
  Buf text;
} Writer;

static void write_value(Writer *w, ValueId id, Binding context, int depth);

static void write_operation(Writer *w, OpId id, Binding context, int depth) {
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
  write_value(w, mlir_operand(module, id, 0), spelling.binding, depth + 1);
  buf_printf(&w->text, " %s ", *spelling.text ? spelling.text : comparison_text(op));
  write_value(w, mlir_operand(module, id, 1), spelling.binding + 1, depth + 1);
  buf_add(&w->text, bracketed ? S(")") : S(""));
}

// "64" for `dense<64>`, and "0.5" for `5.000000e-01`.
static void write_constant(Writer *w, OpId id) {
  const MlirOp *op = &w->namer->module->ops.items[id];
  Figure number = op_constant(w->namer->module, id);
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
static bool write_op(Writer *w, OpId id, Binding context, int depth) {
  const MlirModule *module = w->namer->module;
  const MlirOp *op = &module->ops.items[id];
  if (op->kind == OP_CONSTANT) {
    write_constant(w, id);
  } else if (op->kind == OP_MAKE_RANGE) {
    buf_printf(&w->text, "tl.arange(%.*s, %.*s)",
               STR_ARG(str_before(mlir_op_attr(module, id, S("start")), ' ')),
               STR_ARG(str_before(mlir_op_attr(module, id, S("end")), ' ')));
  } else if (op->kind == OP_GET_PROGRAM_ID || op->kind == OP_GET_NUM_PROGRAMS) {
    Str axis = word_after_name(op);
    buf_printf(&w->text, "tl.%.*s(%d)", STR_ARG(str_after(op->name, S("get_"))),
               str_eq(axis, S("y")) + 2 * str_eq(axis, S("z")));
  } else if (!spellings[op->kind].text) {
    return false;
  } else if (depth >= MAX_DEPTH) {
    buf_add(&w->text, S("..."));
  } else {
    write_operation(w, id, context, depth);
  }
  return true;
}

// The variable that holds the value or something that it wraps, innermost first.
static Str held_in(Namer *namer, ValueId id) {
  const MlirModule *module = namer->module;
  Str name = variable_of(namer, id);
  for (int i = 0; i < MAX_WRAPPERS && is_wrapper(module, mlir_defining_op(module, id)); i++) {
    id = mlir_operand(module, mlir_defining_op(module, id), 0);
    name = variable_of(namer, id).len ? variable_of(namer, id) : name;
  }
  return name;
}

static void write_definition(Writer *w, ValueId id, Binding context, int depth) {
  const MlirModule *module = w->namer->module;
  id = value_unwrapped(module, id);
  OpId op = mlir_defining_op(module, id);
  if (op != NO_INDEX && write_op(w, op, context, depth))
    return;
  Str name = variable_of(w->namer, id);
  buf_add(&w->text, name.len ? name : module->values.items[id].name);
}

static void write_value(Writer *w, ValueId id, Binding context, int depth) {
  Str name = id == NO_INDEX ? S("...") : held_in(w->namer, id);
  if (name.len)
    buf_add(&w->text, name);
  else
    write_definition(w, id, context, depth);
}

Str name_value(Namer *namer, ValueId value) {
  prepare(namer);
  Writer writer = {namer};
  write_value(&writer, value, BINDS_NONE, 0);
  return buf_finish(&writer.text, namer->arena);
}

Str name_expression(Namer *namer, ValueId value) {
  if (value == NO_INDEX)
    return name_value(namer, value);
  prepare(namer);
  Writer writer = {namer};
  write_definition(&writer, value, BINDS_NONE, 0);
  return buf_finish(&writer.text, namer->arena);
}

Source name_source(Namer *namer, ValueId value) {
  prepare(namer);
  return value == NO_INDEX ? (Source){0}
                           : label_of(namer, value_unwrapped(namer->module, value))->source;
}
