#include "analysis/access/names/variables.h"

#include "analysis/access/names/parameters.h"
#include "analysis/dataflow/flow.h"
#include "analysis/dataflow/values.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_loc.h"
#include "model/view_python.h"

// The use in a value's own statement comes first, so later ones tell nothing.
enum { MAX_USERS = 8 };

typedef struct Label {
  bool is_read;
  Str name; // what the value's statement assigns to
  Source source;
} Label;

static const void *find_namer(KernelView *view, Stage stage) {
  Namer *namer = ARENA_NEW(view_arena(view), Namer, 1);
  *namer = (Namer){view, stage, view_arena(view), view_module(view, stage)};
  return namer;
}

Namer *view_namer(KernelView *view, Stage stage) {
  return (Namer *)view_fact(view, find_namer, stage);
}

// "x" for the statements "x = ..." and "x += ...", and for a counter "for x in ...".
static Str assigned_name(const PyLine *statement, bool is_counter) {
  const PyToken *name = statement ? statement->tokens : NULL;
  if (!name || name->kind != PY_NAME)
    return (Str){0};
  if (is_counter && py_is(name, "for"))
    return name[1].kind == PY_NAME ? name[1].text : (Str){0};
  bool is_doubled = py_is_among(name[1].text, "/ * < >") && str_starts(name[2].text, name[1].text);
  bool assigns =
      is_doubled ? name[2].text.len == 2 : py_is_among(name[1].text, "= += -= *= /= %= &= |= ^=");
  return assigns ? name->text : (Str){0};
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

static Str argument_name(Namer *namer, const MlirValue *value) {
  Str name = first_name(namer, mlir_split_declaration(value->declaration).loc, (Str){0});
  return name.len ? name : name_in_ir(value->name);
}

static Str parameter_name(Namer *namer, const MlirValue *value) {
  Str **names = &namer->parameters[value->op];
  if (!*names) {
    IdRange arguments = namer->module->blocks.items[value->block].arguments;
    *names = ARENA_NEW(namer->arena, Str, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
      (*names)[i] = argument_name(namer, &namer->module->values.items[arguments.first + i]);
    parameters_name(namer->view, namer->module, value->op, *names);
  }
  return (*names)[value->index];
}

static const Label *label_of(Namer *namer, ValueId id) {
  const MlirModule *module = namer->module;
  const MlirValue *value = &module->values.items[id];
  if (!namer->labels) {
    namer->labels = ARENA_NEW(namer->arena, Label, module->values.count);
    namer->parameters = ARENA_NEW(namer->arena, Str *, module->ops.count);
  }
  Label *label = &namer->labels[id];
  if (label->is_read)
    return label;
  MlirLocation place = mlir_location(namer->arena, module, module->ops.items[value->op].loc);
  *label =
      (Label){true, first_name(namer, module->ops.items[value->op].loc, place.name), place.source};
  bool is_counter = module->ops.items[value->op].kind == OP_FOR && !value->index;
  bool is_parameter = value_is_parameter(module, id);
  if (value->block != NO_INDEX)
    label->name = is_parameter ? parameter_name(namer, value) : argument_name(namer, value);
  if (!label->name.len && !is_parameter && (value->block == NO_INDEX || is_counter))
    label->name = assigned_name(view_python_statement(namer->view, source_user_frame(place.source)),
                                value->block != NO_INDEX);
  return label;
}

// A loop's variable, and a loop's or a branch's result, is named after what is yielded for it.
static Str yielded_name(Namer *namer, const MlirValue *value) {
  const MlirModule *module = namer->module;
  OpId last = region_terminator(module, value->op, 0);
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
  const U32Vec *users = &view_flow(namer->view, namer->stage)->users[id];
  uint32_t seen = 0, alike = 0;
  for (uint32_t i = 0; i < MIN(users->count, MAX_USERS); i++) {
    ValueId made = op_result(namer->module, users->items[i]);
    if (made == NO_INDEX || namer->module->ops.items[users->items[i]].first_region != NO_INDEX)
      continue;
    if (is_same_line(label_of(namer, made)->source, label->source))
      return true;
    seen++;
    alike += str_eq(label_of(namer, made)->name, label->name);
  }
  return seen && alike == seen;
}

Str variable_of(Namer *namer, ValueId id) {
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
       op_has_spelling(module->ops.items[op].kind)))
    return (Str){0};
  return is_part_of_statement(namer, id) ? (Str){0} : label->name;
}

Str variable_holding(Namer *namer, ValueId id) {
  Str name = {0};
  for (int i = 0; i <= MAX_WRAPPERS && id != NO_INDEX; i++) {
    Str own = variable_of(namer, id);
    name = own.len ? own : name;
    id = value_wrapped_by(namer->module, id);
  }
  return name;
}

Str name_of_parameter(Namer *namer, ValueId value) {
  return variable_of(namer, value);
}

bool name_is_variable(Namer *namer, ValueId value) {
  return variable_holding(namer, value).len > 0;
}

Source name_source(Namer *namer, ValueId value) {
  return value == NO_INDEX ? (Source){0}
                           : label_of(namer, value_unwrapped(namer->module, value))->source;
}
