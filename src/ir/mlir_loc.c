#include "ir/mlir_loc.h"

#include "ir/mlir_lexer.h"

// Aliases can refer to themselves, or double at each step. These bound the work for one location;
// the deepest real ones take about 100 steps.
enum { MAX_DEPTH = 256, MAX_STEPS = 2048 };

typedef struct {
  Arena *arena;
  const MlirModule *module;
  SourceBuilder frames;
  Str name;
  unsigned steps;
} Walk;

static bool take_number(MlirLexer *lexer, uint32_t *number) {
  Str digits = mlir_next(lexer).text;
  return str_take_u32(&digits, number);
}

static bool walk_location(Walk *walk, MlirLexer *lexer, unsigned depth);

// file-location ::= string `:` line (`:` column (`to` line? `:` column)?)?
static bool walk_file(Walk *walk, MlirLexer *lexer, Str quoted) {
  uint32_t line, column = (uint32_t)NO_COLUMN, ignored;
  if (!take_number(lexer, &line) || (mlir_skip_punct(lexer, ':') && !take_number(lexer, &column)))
    return false;
  source_add(&walk->frames, (Frame){mlir_unquote(walk->arena, quoted), line, (int32_t)column});
  if (!mlir_is_word(mlir_peek(*lexer), S("to")))
    return true;
  mlir_next(lexer);
  if (mlir_peek(*lexer).kind == TOK_NUMBER)
    mlir_next(lexer);
  return mlir_skip_punct(lexer, ':') && take_number(lexer, &ignored);
}

// fused ::= `fused` (`<` attribute `>`)? `[` location (`,` location)* `]`
static bool walk_fused(Walk *walk, MlirLexer *lexer, unsigned depth) {
  if ((mlir_skip_punct(lexer, '<') && !mlir_skip_brackets(lexer)) || !mlir_skip_punct(lexer, '['))
    return false;
  while (!mlir_skip_punct(lexer, ']')) {
    if (!walk_location(walk, lexer, depth))
      return false;
    mlir_skip_punct(lexer, ',');
  }
  return true;
}

static bool walk_parenthesized(Walk *walk, MlirLexer *lexer, unsigned depth) {
  return mlir_skip_punct(lexer, '(') && walk_location(walk, lexer, depth) &&
         mlir_skip_punct(lexer, ')');
}

// location ::= alias | `unknown` | file-location | string (`(` location `)`)? | fused
//            | `callsite(` location `at` location `)` | `loc(` location `)`
static bool walk_location(Walk *walk, MlirLexer *lexer, unsigned depth) {
  if (++depth > MAX_DEPTH || ++walk->steps > MAX_STEPS)
    return false;
  MlirToken token = mlir_next(lexer);
  if (token.kind == TOK_ATTR) {
    const MlirAlias *alias = mlir_alias(walk->module, token.text);
    MlirLexer definition = mlir_lexer(alias ? alias->value : S("unknown"));
    return walk_location(walk, &definition, depth);
  }
  if (token.kind == TOK_STRING) {
    if (mlir_skip_punct(lexer, ':'))
      return walk_file(walk, lexer, token.text);
    if (!walk->name.len)
      walk->name = mlir_unquote(walk->arena, token.text);
    return !mlir_is_punct(mlir_peek(*lexer), '(') || walk_parenthesized(walk, lexer, depth);
  }
  if (mlir_is_word(token, S("callsite")))
    return mlir_skip_punct(lexer, '(') && walk_location(walk, lexer, depth) &&
           mlir_is_word(mlir_next(lexer), S("at")) && walk_location(walk, lexer, depth) &&
           mlir_skip_punct(lexer, ')');
  if (mlir_is_word(token, S("fused")))
    return walk_fused(walk, lexer, depth);
  if (mlir_is_word(token, S("loc")))
    return walk_parenthesized(walk, lexer, depth);
  return mlir_is_word(token, S("unknown"));
}

// A location that breaks off keeps the frames read so far.
static Source walk_all(Walk *walk, Str loc) {
  MlirLexer lexer = mlir_lexer(loc);
  walk->frames.count = walk->steps = 0;
  walk_location(walk, &lexer, 0);
  return source_of(&walk->frames);
}

MlirLocation mlir_location(Arena *arena, const MlirModule *module, Str loc) {
  Walk walk = {.arena = arena, .module = module};
  Source source = walk_all(&walk, loc);
  Frame *frames = ARENA_NEW(arena, Frame, source.count);
  memcpy(frames, source.frames, source.count * sizeof *frames);
  return (MlirLocation){{frames, source.count}, walk.name};
}

Source mlir_op_source(Arena *arena, const MlirModule *module, OpId op) {
  return mlir_location(arena, module, module->ops.items[op].loc).source;
}

SourceMap *mlir_source_map(Arena *arena, const MlirModule *module) {
  SourceMap *map = source_map_new(arena, module->text);
  Walk walk = {.arena = arena, .module = module};
  uint32_t *alias_sources = ARENA_NEW(arena, uint32_t, module->aliases.count);
  MappedLine latest = {0}; // of the last op that is code, on `latest_line`
  uint32_t latest_line = 0;
  VEC_EACH (const MlirOp, op, &module->ops) {
    const MlirAlias *alias = mlir_alias(module, op->loc);
    uint32_t uncached = 0;
    uint32_t *source = alias ? &alias_sources[alias - module->aliases.items] : &uncached;
    if (!*source)
      *source = source_map_intern(map, walk_all(&walk, op->loc));

    // Of an op with regions, the first line and the last: that is where its location is printed.
    uint32_t from = op->first_region == NO_INDEX ? op->line : op->end_line;
    for (uint32_t line = from; line <= op->end_line; line++)
      source_map_set(map, line, (MappedLine){*source, false});
    bool is_code = op->kind != OP_MODULE && op_info(op->kind)->role != ROLE_FUNCTION;
    // Ops of different sources on one line leave it with none.
    if (is_code) {
      latest =
          (MappedLine){op->line != latest_line || *source == latest.source ? *source : 0, true};
      latest_line = op->line;
    }
    source_map_set(map, op->line, op->line == latest_line ? latest : (MappedLine){*source, false});
  }
  return map;
}
