#include "analysis/passes/op_finder.h"

#include "base/keys.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_loc.h"

// All the ops that share one description.
struct OpCandidate {
  Source source;
  bool is_ambiguous, was_met;
  uint32_t last_module, module_count;
};

// Hashes of three descriptions of an op, each looser than the last. None holds layouts or
// attributes, which are what passes change.
typedef struct {
  uint64_t spelling; // its form, and the numbers of its values
  uint64_t form;     // its name, keywords and types
  uint64_t outline;  // its name, operand count and first shape: all that generic syntax shares
  Str name, loc;
  bool is_generic;
} Description;

// An op of a dump, where values may have names in place of their numbers.
typedef struct {
  const MlirModule *module;
  const uint32_t *numbers; // of each value
  const MlirOp *op;
} Dumped;

// Numbering

// MLIR numbers a region's values before those of the regions inside it, and those all start from
// where it left off. Constants get names instead.
// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the nesting
static void number_region(const MlirModule *module, BlockId entry, uint32_t next,
                          uint32_t *numbers) {
  const MlirBlock *blocks = module->blocks.items;
  const MlirOp *ops = module->ops.items;
  for (BlockId block = entry; block != NO_INDEX; block = blocks[block].next) {
    for (uint32_t i = 0; block != entry && i < blocks[block].arguments.count; i++)
      numbers[blocks[block].arguments.first + i] = next++;
    for (OpId op = blocks[block].first_op; op != NO_INDEX; op = ops[op].next) {
      if (!ops[op].results.count || ops[op].kind == OP_CONSTANT)
        continue;
      for (uint32_t i = 0; i < ops[op].results.count; i++)
        numbers[ops[op].results.first + i] = next;
      next++;
    }
  }
  for (BlockId block = entry; block != NO_INDEX; block = blocks[block].next)
    for (OpId op = blocks[block].first_op; op != NO_INDEX; op = ops[op].next)
      for (RegionId region = ops[op].first_region; region != NO_INDEX;
           region = module->regions.items[region].next)
        number_region(module, module->regions.items[region].first_block, next, numbers);
}

// Describing

static void skip_brackets_after(MlirLexer *lexer, char opener) {
  if (mlir_skip_punct(lexer, opener))
    mlir_skip_brackets(lexer);
}

// NO_INDEX for arguments and constants, whose names tell nothing.
static uint32_t number_of(const Dumped *dumped, Str name) {
  if (!dumped) {
    Str digits = str_drop(name, 1);
    uint32_t number;
    return str_take_u32(&digits, &number) ? number : NO_INDEX;
  }
  const MlirOp *op = dumped->op;
  for (uint32_t i = 0; i < op->operands.count; i++) {
    const MlirUse *use = &dumped->module->uses.items[op->operands.first + i];
    if (use->text.ptr == name.ptr)
      return use->value == NO_INDEX ? NO_INDEX : dumped->numbers[use->value];
  }
  return op->results.count && name.ptr == op->text.ptr ? dumped->numbers[op->results.first]
                                                       : NO_INDEX;
}

// `dumped` is NULL for an op that a record prints.
static Description describe(Arena *arena, Str line, const Dumped *dumped) {
  Description d = {0};
  Str shape = {0};
  uint32_t operands = 0;
  MlirLexer lexer = mlir_lexer(line);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    if (token.kind == TOK_VALUE) {
      d.spelling = key_mix(d.spelling, number_of(dumped, token.text));
      operands += d.name.len > 0;
    } else if (!d.name.len) {
      d.is_generic = token.kind == TOK_STRING;
      if (d.is_generic || token.kind == TOK_IDENT)
        d.name = mlir_unquote(arena, token.text);
    } else if (mlir_is_word(token, S("loc")) && mlir_is_punct(mlir_peek(lexer), '(')) {
      d.loc = mlir_bracketed(str_between(lexer.at, lexer.end));
      skip_brackets_after(&lexer, '(');
    } else if (token.kind == TOK_ATTR) {
      skip_brackets_after(&lexer, '<');
    } else if (mlir_is_punct(token, '{')) {
      mlir_skip_brackets(&lexer);
    } else if (token.kind != TOK_PUNCT) {
      d.form = key_mix(d.form, str_hash(token.text));
      if (!shape.len && token.kind == TOK_NUMBER && str_contains(token.text, S("x")))
        shape = token.text;
    }
    // A message may go on after the op's last type, as in "Load %5 = ... has width 128".
    if (mlir_is_punct(token, '>') && mlir_peek(lexer).kind == TOK_IDENT &&
        !mlir_is_word(mlir_peek(lexer), S("to")) && !mlir_is_word(mlir_peek(lexer), S("loc")))
      break;
  }
  uint64_t head = key_mix(str_hash(d.name), operands);
  d.outline = key_mix(str_hash(shape), head);
  d.form = key_mix(head, d.form);
  d.spelling = key_mix(d.form, d.spelling);
  return d;
}

// Finding

static void add_candidate(OpFinder *finder, uint64_t key, Source source) {
  uint32_t id = intern(finder->arena, &finder->descriptions, BYTES_OF(key));
  if (id == finder->candidates.count)
    VEC_PUSH(finder->arena, &finder->candidates, (OpCandidate){source, .last_module = NO_INDEX});
  OpCandidate *candidate = &finder->candidates.items[id];
  candidate->is_ambiguous |= !source_eq(candidate->source, source);
  candidate->module_count += candidate->last_module != finder->module_count;
  candidate->last_module = finder->module_count;
}

static OpCandidate *look_up(const OpFinder *finder, uint64_t key) {
  uint32_t id = map_get(&finder->descriptions.ids, BYTES_OF(key));
  return id == NO_INDEX ? NULL : &finder->candidates.items[id];
}

// Describes only the ops of one module.
static uint64_t spelling_in(const Description *d, uint32_t module) {
  return key_mix(d->spelling, module);
}

void op_finder_add(OpFinder *finder, Str text) {
  const MlirModule *module = mlir_parse(finder->arena, text);
  uint32_t *numbers = no_indices(finder->arena, module->values.count);
  number_region(module, 0, 0, numbers);
  for (OpId id = 0; id < module->ops.count; id++) {
    const MlirOp *op = &module->ops.items[id];
    if (str_starts(op->name, S("llvm.")))
      continue;
    Description d =
        describe(finder->arena, str_before(op->text, '\n'), &(Dumped){module, numbers, op});
    Source source = mlir_op_source(finder->arena, module, id);
    add_candidate(finder, spelling_in(&d, finder->module_count), source);
    add_candidate(finder, d.spelling, source);
    add_candidate(finder, d.form, source);
    add_candidate(finder, d.outline, source);
  }
  finder->module_count++;
}

// An op that the pass has just made can look like an old one. Passes seldom make accesses and dots,
// and an op that is there both before and after was probably there all along.
static bool is_distinctive(const OpFinder *finder, const OpCandidate *candidate, Str name) {
  OpRole role = op_info(op_kind(name))->role;
  return (role != ROLE_NONE && role != ROLE_CONVERT_LAYOUT) ||
         (finder->module_count > 1 && candidate->module_count == finder->module_count);
}

static const OpCandidate *sweep(OpFinder *finder, const Description *d) {
  OpCandidate *first = look_up(finder, spelling_in(d, 0));
  finder->is_swept |= !first || (first->was_met && !first->is_ambiguous);
  if (finder->is_swept)
    return look_up(finder, spelling_in(d, 1));
  first->was_met = true;
  return first;
}

bool op_finder_has_numbers(OpFinder *finder, Arena *arena, Str op) {
  return look_up(finder, describe(arena, op, NULL).spelling);
}

Source op_finder_source(OpFinder *finder, Arena *arena, Str op, Numbering numbering) {
  Description d = describe(arena, op, NULL);
  Source own =
      d.loc.len ? mlir_location(arena, mlir_parse(arena, (Str){0}), d.loc).source : (Source){0};
  if (own.count)
    return own;
  const OpCandidate *exact =
      numbering == NUMBERS_SWEPT ? sweep(finder, &d) : look_up(finder, d.spelling);
  const OpCandidate *alike = look_up(finder, d.is_generic ? d.outline : d.form);
  if (alike && !alike->is_ambiguous && (exact || is_distinctive(finder, alike, d.name)))
    return alike->source;
  return exact && !exact->is_ambiguous && numbering != NUMBERS_SHIFTED ? exact->source
                                                                       : (Source){0};
}

static bool is_op_name(MlirToken token) {
  Str name = token.kind == TOK_STRING ? str_drop(token.text, 1) : token.text;
  return (token.kind == TOK_IDENT || token.kind == TOK_STRING) && name.len &&
         char_is_lower(name.ptr[0]) && str_contains(name, S(".")) && !str_ends(name, S("."));
}

// op ::= value (`:` count)? `=` name | name (value | `(` value)
static bool begins_op(MlirToken token, MlirLexer after) {
  MlirToken next = mlir_next(&after);
  if (token.kind != TOK_VALUE)
    return is_op_name(token) &&
           (mlir_is_punct(next, '(') ? mlir_next(&after) : next).kind == TOK_VALUE;
  if (mlir_is_punct(next, ':') && mlir_next(&after).kind == TOK_NUMBER)
    next = mlir_next(&after);
  return mlir_is_punct(next, '=') && is_op_name(mlir_next(&after));
}

Str op_in_message(Str message) {
  Str first, second = {0};
  if (!str_next_line(&message, &first))
    return (Str){0};
  MlirLexer lexer = mlir_lexer(first);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;)
    if (begins_op(token, lexer))
      return str_between(token.text.ptr, str_end(first));
  // An op with regions may begin on the next line.
  str_next_line(&message, &second);
  lexer = mlir_lexer(second);
  MlirToken token = mlir_next(&lexer);
  return begins_op(token, lexer) ? str_trim(second) : (Str){0};
}

Str op_name_of(Arena *arena, Str op) {
  MlirLexer lexer = mlir_lexer(op);
  MlirToken token;
  while ((token = mlir_next(&lexer)).kind != TOK_END && !is_op_name(token))
    continue;
  return mlir_unquote(arena, token.text);
}
