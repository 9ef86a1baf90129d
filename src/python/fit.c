#include "python/fit.h"

#include "ir/mlir_attr.h"
#include "ir/mlir_loc.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  Arena *arena;
  const Outline *outline;
  const MlirModule *module;
  const SourceMap *map;
  Interner *words;  // for each function, once it is asked about
  Interner places;  // of the operators seen
  uint32_t *counts; // of those places, for each statement and row of `operators`
  const PyFunction *kernel;
  Interner variables; // the kernel's, that are values at run time
} Fit;

static bool is_here(const Fit *fit, const Frame *frame) {
  return str_eq(frame->file, fit->outline->module->path);
}

// NULL unless the op was written in this file, and not inlined or merged since.
static const Frame *frame_of(const Fit *fit, OpId op) {
  Source source = source_map_at(fit->map, fit->module->ops.items[op].line);
  return source.count == 1 && is_here(fit, source.frames) ? source.frames : NULL;
}

// Each of a statement's ops is compared with all of it, so one of very many is taken on trust.
static bool is_huge(const PyLine *statement) {
  enum { MAX_BYTES = 4096 };
  return statement->text.len > MAX_BYTES;
}

static uint32_t count_tokens(const PyLine *statement, const char *words) {
  uint32_t count = 0;
  for (const PyToken *token = statement->tokens; token->kind != PY_END; token++)
    count += py_is_among(token->text, words);
  return count;
}

// Whether each call is a conversion, or a method among `known`, which another name cannot stand
// for.
static bool calls_only(const PyLine *statement, const char *known) {
  for (const PyToken *token = statement->tokens; token->kind != PY_END; token++)
    if (py_is(token + 1, "(") && !py_is_keyword(token->text) &&
        (token->kind == PY_NAME || py_is_among(token->text, ") ]")) &&
        !py_is_among(token->text, py_is(token - 1, ".") ? known : "float int"))
      return false;
  return true;
}

// Triton's ops that make no arithmetic, constant or access but what their name says.
static const char simple_calls[] = "load store arange program_id num_programs exp log sqrt where "
                                   "sum max min zeros";

// Lines and columns

static bool begins_expression(const PyLine *statement, Str line, int64_t column) {
  if (column < 0 || (size_t)column >= line.len)
    return false;
  const char *at = line.ptr + column;
  for (const PyToken *token = statement->tokens; token->kind != PY_END; token++)
    if (token->text.ptr == at)
      return !py_is_among(token->text, ", ) ] } =") && !py_is(token - 1, ".");
    else if (token->kind == PY_STRING && token->text.ptr < at && at < str_end(token->text))
      return true; // a field of an f-string
  return false;
}

// Releases count columns from 0 or from 1, and from the margin or from the function's `def`. One
// bit for each way by which the frame fits.
static unsigned fitting_countings(const Fit *fit, const PyFunction *function, const Frame *frame) {
  const PyLine *statement = outline_statement(fit->outline, frame->line);
  Str line = python_line(&fit->outline->text, frame->line);
  unsigned ways = 0;
  for (unsigned way = 0; way < 4; way++) {
    int64_t column = (int64_t)frame->column - (way & 1) + (way & 2 ? function->def->indent : 0);
    ways |= (unsigned)(statement == function->def || is_huge(statement) ||
                       frame->column == NO_COLUMN || begins_expression(statement, line, column))
            << way;
  }
  return ways;
}

static uint32_t misplaced_line(const Fit *fit, bool trusts_columns) {
  const Outline *outline = fit->outline;
  unsigned *ruled_out = ARENA_NEW(fit->arena, unsigned, outline->functions.count);
  VEC_EACH (const Source, source, &fit->map->sources)
    for (const Frame *frame = source->frames; frame && frame < source->frames + source->count;
         frame++) {
      if (!is_here(fit, frame))
        continue;
      const PyFunction *function = outline_function(outline, frame->line);
      if (!function || !outline_statement(outline, frame->line))
        return frame->line;
      unsigned *ways = &ruled_out[function - outline->functions.items];
      if (trusts_columns && (*ways |= ~fitting_countings(fit, function, frame)) == ~0U)
        return frame->line;
    }
  return 0;
}

// Names and accesses

// A member of a tuple is named "pair.0".
static Str variable_in(const Fit *fit, Str loc) {
  Str name = mlir_location(fit->arena, fit->module, loc).name;
  return str_take_while(&name, char_is_word);
}

static Str argument_name(const Fit *fit, ValueId value) {
  return variable_in(fit, mlir_split_declaration(fit->module->values.items[value].declaration).loc);
}

static bool function_has(const Fit *fit, const PyFunction *function, Str name) {
  Interner *own = &fit->words[function - fit->outline->functions.items];
  for (const PyLine *line = own->texts.count ? NULL : function->def; line && line <= function->last;
       line++)
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++) {
      Str text = token->text;
      intern(fit->arena, own, str_take_while(&text, char_is_word));
    }
  return !name.len || map_get(&own->ids, name) != NO_INDEX;
}

static bool has_its_names(const Fit *fit, const PyFunction *function, OpId op) {
  const MlirModule *module = fit->module;
  BlockId entry =
      module->ops.items[op].kind == OP_FUNC ? mlir_entry_block(module, op, 0) : NO_INDEX;
  IdRange arguments = entry == NO_INDEX ? (IdRange){0} : module->blocks.items[entry].arguments;
  for (uint32_t i = 0; i < arguments.count; i++)
    if (!function_has(fit, function, argument_name(fit, arguments.first + i)))
      return false;
  return function_has(fit, function, variable_in(fit, module->ops.items[op].loc));
}

static bool has_its_call(const PyLine *statement, OpRole role) {
  const char *call = role == ROLE_LOAD || role == ROLE_BUFFER_LOAD     ? "load"
                     : role == ROLE_STORE || role == ROLE_BUFFER_STORE ? "store"
                                                                       : NULL;
  // The pipeliner's copies of a load may take the place of the loop, or of the dot.
  return !call || is_huge(statement) || py_is_among(statement->tokens->text, "for while def") ||
         count_tokens(statement, call) || !calls_only(statement, simple_calls);
}

// Triton gives its locations aliases. Those written by hand have columns that mean nothing.
static bool is_compilers_own(const MlirModule *module) {
  enum { MIN_LOCATIONS = 4 };
  unsigned count = 0;
  VEC_EACH (const MlirAlias, alias, &module->aliases)
    count += str_starts(alias->name, S("#loc"));
  return count >= MIN_LOCATIONS;
}

static uint32_t misnamed_line(const Fit *fit, bool is_exact) {
  const Outline *outline = fit->outline;
  const MlirModule *module = fit->module;
  bool *is_checked = ARENA_NEW(fit->arena, bool, fit->map->sources.count);
  for (OpId op = 0; op < module->ops.count; op++) {
    const Frame *frame = frame_of(fit, op);
    if (!frame)
      continue;
    const PyFunction *function = outline_function(outline, frame->line);
    const PyLine *statement = outline_statement(outline, frame->line);
    bool is_function = module->ops.items[op].kind == OP_FUNC;
    bool *checked = &is_checked[source_map_index(fit->map, module->ops.items[op].line)];
    if ((is_function && statement != function->def) ||
        (is_exact && !(has_its_call(statement, mlir_role(module, op)) &&
                       ((*checked && !is_function) || has_its_names(fit, function, op)))))
      return frame->line;
    *checked = true;
  }
  return 0;
}

// Operators, operands and numbers

// Each op comes from one of these symbols. `-x` and `pointer - i` are subtractions too.
static const struct {
  const char *op, *symbols;
} operators[] = {
    {"arith.addi", "+ +="},      {"arith.addf", "+ +="},  {"tt.addptr", "+ += - -="},
    {"arith.subi", "- -="},      {"arith.subf", "- -="},  {"arith.muli", "* *="},
    {"arith.mulf", "* *="},      {"arith.divf", "/ /="},  {"arith.divsi", "/ /="},
    {"arith.remsi", "% %="},     {"arith.cmpi slt", "<"}, {"arith.cmpi sgt", ">"},
    {"arith.cmpi eq", "== not"}, {"arith.cmpf olt", "<"}, {"arith.cmpf ogt", ">"},
};

static bool is_op(const MlirOp *op, const char *spelling) {
  Str text = str_between(op->name.ptr, str_end(op->text));
  return str_eat(&text, str_of(spelling)) && text.len && !char_is_word(text.ptr[0]);
}

// A statement has no fewer operators of a kind than the IR has places for them.
static bool has_its_operator(Fit *fit, OpId op, const PyLine *statement, const Frame *frame) {
  size_t row = 0;
  while (row < COUNT_OF(operators) && !is_op(&fit->module->ops.items[op], operators[row].op))
    row++;
  uint32_t place[] = {(uint32_t)row, frame->line, (uint32_t)frame->column};
  if (row == COUNT_OF(operators) || !intern_is_new(fit->arena, &fit->places, BYTES_OF(place)))
    return true;
  size_t index = (size_t)(statement - fit->outline->module->lines.items);
  return ++fit->counts[index * COUNT_OF(operators) + row] <=
         count_tokens(statement, operators[row].symbols);
}

static bool is_variable(const PyToken *token) {
  return token->kind == PY_NAME && !py_is(token - 1, ".") && !py_is(token + 1, ".") &&
         !py_is(token + 1, "=") && !py_is(token, "None");
}

// Where no name can be a constexpr and no two numbers meet, a constant is one of the numbers.
static bool has_its_number(const Fit *fit, const MlirOp *op, const PyLine *statement) {
  Str text = str_trim_left(str_between(str_end(op->name), str_end(op->text)));
  str_eat(&text, S("dense<"));
  double value = fabs(strtod(arena_str(fit->arena, str_head(text, 64)).ptr, NULL));
  // Zeros are also implied, and the overflow checks compare with the limits of the type.
  static const double LIMIT = 127, BF16_ERROR = 0.01;
  double power = exp2(round(log2(value + 1)));
  if (!(value > 0) || str_starts(text, S("0x")) ||
      (value >= LIMIT && fabs(value - power) <= 1 && str_contains(text, S("i64"))))
    return true;
  bool found = false, follows_number = false;
  for (const PyToken *token = statement->tokens; token->kind != PY_END; token++) {
    if (token->kind == PY_NUMBER) {
      Str digits = arena_str(fit->arena, str_between(token->text.ptr, str_end(statement->text)));
      double written = strtod(digits.ptr, NULL);
      if (follows_number || py_is(token - 1, ".") || str_contains(token->text, S("_")))
        return true;
      found |= fabs(written - value) <= (value == floor(value) ? 0 : BF16_ERROR * value);
    } else if ((is_variable(token) && map_get(&fit->variables.ids, token->text) == NO_INDEX) ||
               (py_is(token + 1, ".") && !(token[2].kind == PY_NAME && py_is(token + 3, "(")))) {
      return true; // a global, a shape, or another module's constant
    }
    follows_number = token->kind == PY_NUMBER ||
                     (follows_number && token->kind == PY_SYMBOL && !py_is(token, ","));
  }
  return found;
}

// A parameter that is never assigned to another name is written where it is used.
static bool has_its_operands(const Fit *fit, OpId op, const PyLine *statement) {
  const MlirModule *module = fit->module;
  for (uint32_t i = 0; i < module->ops.items[op].operands.count; i++) {
    ValueId id = mlir_operand(module, op, i);
    const MlirValue *value = id == NO_INDEX ? NULL : &module->values.items[id];
    if (!value || value->block == NO_INDEX || module->ops.items[value->op].kind != OP_FUNC)
      continue;
    uint32_t variable = map_get(&fit->variables.ids, argument_name(fit, id));
    if (variable != NO_INDEX && !count_tokens(statement, fit->variables.texts.items[variable].ptr))
      return false;
  }
  return true;
}

static bool is_simple(const PyLine *statement) {
  return !is_huge(statement) && !py_is_keyword(statement->tokens->text) &&
         calls_only(statement, simple_calls);
}

// Whether a name is all of an expression somewhere, as in `p = x`, `pair = (x, y)` or `f(x)`. The
// value may then go by another name, and a loop's or an annotated name may be a constexpr.
static void find_unsure_names(const Fit *fit, Interner *unsure) {
  for (const PyLine *line = fit->kernel->def + 1; line <= fit->kernel->last; line++) {
    bool is_header = py_is(line->tokens, "for") || py_is(line->tokens + 1, ":");
    bool may_alias = false;
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++)
      may_alias |= is_variable(token) && py_is_among(token[-1].text, "= ( [ , else") &&
                   (token[1].kind == PY_END || py_is_among(token[1].text, ", ) ] if")) &&
                   (!token->depth || !is_simple(line) || !count_tokens(line, "tl"));
    for (const PyToken *token = line->tokens; (is_header || may_alias) && token->kind != PY_END;
         token++)
      intern(fit->arena, unsure, token->text);
  }
}

static void find_variables(Fit *fit, OpId function) {
  const MlirModule *module = fit->module;
  Interner unsure = {0};
  find_unsure_names(fit, &unsure);
  OpId end = module->ops.items[function].end;
  for (ValueId id = 0; id < module->values.count; id++) {
    const MlirValue *value = &module->values.items[id];
    Str name = value->op == function ? argument_name(fit, id)
               : value->op > function && value->op < end
                   ? variable_in(fit, module->ops.items[value->op].loc)
                   : (Str){0};
    if (name.len && map_get(&unsure.ids, name) == NO_INDEX)
      intern(fit->arena, &fit->variables, name);
  }
}

static uint32_t miscomputed_line(Fit *fit) {
  const Outline *outline = fit->outline;
  const MlirModule *module = fit->module;
  fit->counts = ARENA_NEW(fit->arena, uint32_t, outline->module->lines.count * COUNT_OF(operators));
  bool has_seen_function = false;
  for (OpId op = 0; op < module->ops.count; op++) {
    const Frame *frame = frame_of(fit, op);
    const MlirOp *each = &module->ops.items[op];
    // The kernel comes first. A helper's parameter may be a constexpr in one call only.
    if (each->kind == OP_FUNC && !has_seen_function && frame) {
      fit->kernel = outline_function(outline, frame->line);
      find_variables(fit, op);
    }
    has_seen_function |= each->kind == OP_FUNC;
    const PyLine *statement = frame ? outline_statement(outline, frame->line) : NULL;
    if (!statement || !is_simple(statement) || each->generic)
      continue;
    bool is_kernels = outline_function(outline, frame->line) == fit->kernel;
    if (!has_its_operator(fit, op, statement, frame) ||
        (is_kernels && each->kind == OP_CONSTANT && !has_its_number(fit, each, statement)) ||
        (is_kernels && each->kind != OP_YIELD && !has_its_operands(fit, op, statement)))
      return frame->line;
  }
  return 0;
}

uint32_t python_misfit(Arena *arena, const Outline *outline, const CompiledFrom *ir) {
  Fit fit = {arena, outline, ir->module, ir->map,
             ARENA_NEW(arena, Interner, outline->functions.count)};
  bool is_exact = is_compilers_own(ir->module);
  uint32_t line = misplaced_line(&fit, is_exact);
  line = line ? line : misnamed_line(&fit, is_exact);
  return line || !is_exact || !ir->is_first_ir ? line : miscomputed_line(&fit);
}
