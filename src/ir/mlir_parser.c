#include "ir/mlir.h"
#include "ir/mlir_prose.h"
#include "ir/mlir_scope.h"
#include "ir/mlir_shape.h"
#include "ir/mlir_type.h"

// Enough to show what is wrong with a file, without listing every line of one that is not MLIR.
enum { MAX_ERRORS = 100 };
// Printed IR stays below one op to a line and to this many bytes, so the arrays seldom have to
// move.
enum { BYTES_PER_OP = 48 };

// A value name in an op's syntax. It is an operand unless a region follows and binds it.
typedef struct {
  MlirUse use;
  Str declaration;
  bool binds;
} Mention;

typedef struct {
  Arena *arena;
  MlirModule *module;
  MlirLexer lexer;     // just past `token`
  MlirToken token;     // the next to take
  MlirToken previous;  // the last taken
  const char *taken;   // where the text taken so far ends
  const char *tangled; // brackets before this point are known not to pair up
  uint32_t taken_line;
  MlirScope scope;
  VEC(Mention) mentions; // a stack: each open op owns a run
  unsigned nesting;
} Parser;

// The state of one op between its name and its end.
typedef struct {
  OpId id;
  size_t indent;
  uint32_t first_mention; // this op's run
  uint32_t fresh_mention; // those since its last region
  uint32_t declaring;     // the mention whose declaration is being read
  RegionId last_region;
  unsigned depth;                 // of brackets
  unsigned declare_depth;         // where that declaration began
  const char *types, *results_to; // where these parts began, while they are being read
  bool has_parameters;            // `@name(` was seen
  bool located;
} OpSyntax;

static MlirOp *op_at(Parser *p, OpId id) {
  return &p->module->ops.items[id];
}

static void advance(Parser *p) {
  p->previous = p->token;
  p->taken = p->lexer.at;
  p->taken_line = p->lexer.line;
  mlir_next_into(&p->lexer, &p->token);
}

static bool at_punct(const Parser *p, char c) {
  return mlir_is_punct(p->token, c);
}

static bool skip_punct(Parser *p, char c) {
  bool there = at_punct(p, c);
  if (there)
    advance(p);
  return there;
}

static void report(Parser *p, MlirToken where, const char *message) {
  MlirModule *m = p->module;
  if (m->errors.count == MAX_ERRORS)
    return;
  uint32_t column = (uint32_t)mlir_indent_of(where.text.ptr, m->text.ptr) + 1;
  VEC_PUSH(p->arena, &m->errors, (MlirError){message, where.line, column});
}

static void skip_line(Parser *p) {
  while (p->token.kind != TOK_END && !p->token.starts_line)
    advance(p);
}

// At an opening bracket whose group holds no values, takes all of the group.
static bool take_group(Parser *p, Str *inside) {
  MlirLexer after = p->lexer;
  if (after.at < p->tangled)
    return false;
  if (!mlir_skip_brackets(&after)) {
    p->tangled = after.at;
    return false;
  }
  if (inside)
    *inside = str_between(p->lexer.at, after.at - 1);
  p->lexer = after;
  p->token.text = (Str){after.at - 1, 1};
  advance(p);
  return true;
}

static BlockId add_block(Parser *p, RegionId region, BlockId before) {
  MlirModule *m = p->module;
  VEC_PUSH(p->arena, &m->blocks,
           (MlirBlock){.arguments = {m->values.count, 0},
                       .first_op = NO_INDEX,
                       .last_op = NO_INDEX,
                       .region = region,
                       .next = NO_INDEX});
  BlockId id = m->blocks.count - 1;
  if (before != NO_INDEX)
    m->blocks.items[before].next = id;
  else if (region != NO_INDEX)
    m->regions.items[region].first_block = id;
  return id;
}

static void add_argument(Parser *p, BlockId block, OpId op, Str name, Str declaration) {
  MlirModule *m = p->module;
  uint32_t index = m->blocks.items[block].arguments.count++;
  mlir_scope_bind(&p->scope, name, (IdRange){m->values.count, 1});
  VEC_PUSH(p->arena, &m->values, (MlirValue){name, str_trim(declaration), op, block, index});
}

// block-label ::= caret-id (`(` value-id `:` declaration (`,` ...)* `)`)? `:`
static void parse_block_label(Parser *p, BlockId block, OpId op) {
  p->module->blocks.items[block].label = p->token.text;
  advance(p);
  if (skip_punct(p, '(')) {
    while (p->token.kind == TOK_VALUE) {
      Str name = p->token.text;
      advance(p);
      skip_punct(p, ':');
      const char *start = p->taken;
      while (p->token.kind != TOK_END && p->token.kind != TOK_VALUE && !at_punct(p, ',') &&
             !at_punct(p, ')')) {
        if (!mlir_is_opening(p->token) || !take_group(p, NULL))
          advance(p);
      }
      add_argument(p, block, op, name, str_between(start, p->taken));
      skip_punct(p, ',');
    }
    skip_punct(p, ')');
  }
  if (!skip_punct(p, ':')) {
    report(p, p->token, "expected `:` after a block's label");
    skip_line(p);
  }
}

// Turns the mentions that this region binds into its arguments: those followed by `=` or declared
// as parameters, and names that nothing else defines, as in `scf.forall (%i) in`.
static void bind_mentions(Parser *p, OpSyntax *op, BlockId entry) {
  uint32_t kept = op->fresh_mention;
  for (uint32_t i = kept; i < p->mentions.count; i++) {
    Mention mention = p->mentions.items[i];
    if (mention.binds || (mention.use.value == NO_INDEX && p->nesting > 1))
      add_argument(p, entry, op->id, mention.use.text, mention.declaration);
    else
      p->mentions.items[kept++] = mention;
  }
  p->mentions.count = kept;
}

static void parse_op(Parser *p, BlockId block, OpId parent);

static void skip_deep_region(Parser *p) {
  report(p, p->token, "regions are nested more than 200 deep");
  size_t depth = 0;
  do {
    depth += at_punct(p, '{');
    depth -= at_punct(p, '}');
    advance(p);
  } while (depth && p->token.kind != TOK_END);
}

// region ::= `{` op* (block-label op*)* `}`
static void parse_region(Parser *p, OpSyntax *op) {
  MlirModule *m = p->module;
  if (p->nesting == MLIR_MAX_NESTING) {
    skip_deep_region(p);
    return;
  }
  MlirToken open = p->token;
  RegionId region = m->regions.count;
  VEC_PUSH(p->arena, &m->regions, (MlirRegion){.op = op->id, .next = NO_INDEX});
  if (op->last_region == NO_INDEX)
    op_at(p, op->id)->first_region = region;
  else
    m->regions.items[op->last_region].next = region;
  op->last_region = region;

  p->nesting++;
  advance(p);
  MlirScopeMark mark = mlir_scope_enter(&p->scope);
  BlockId block = add_block(p, region, NO_INDEX);
  if (p->token.kind == TOK_BLOCK)
    parse_block_label(p, block, op->id);
  if (!op_at(p, op->id)->generic && !m->blocks.items[block].arguments.count)
    bind_mentions(p, op, block);
  op->fresh_mention = p->mentions.count;

  while (!skip_punct(p, '}')) {
    if (p->token.kind == TOK_END || mlir_begins_alias(p->token, p->lexer)) {
      report(p, open, "this region is not closed; the text may be cut short");
      break;
    }
    if (p->token.kind == TOK_BLOCK) {
      block = add_block(p, region, block);
      parse_block_label(p, block, op->id);
    } else {
      parse_op(p, block, op->id);
    }
  }
  mlir_scope_leave(&p->scope, mark, m);
  m->regions.items[region].text = str_between(open.text.ptr, p->taken);
  p->nesting--;
}

static void end_declaration(Parser *p, OpSyntax *op) {
  if (op->declaring != NO_INDEX) {
    Str *declaration = &p->mentions.items[op->declaring].declaration;
    *declaration = str_between(declaration->ptr, p->taken);
  }
  op->declaring = NO_INDEX;
}

static void end_result_types(Parser *p, OpSyntax *op) {
  if (op->results_to)
    op_at(p, op->id)->results_to = str_trim(str_between(op->results_to, p->taken));
  op->results_to = NULL;
}

static void end_types(Parser *p, OpSyntax *op) {
  end_result_types(p, op);
  if (op->types)
    op_at(p, op->id)->types = str_trim(str_between(op->types, p->taken));
  op->types = NULL;
}

static void parse_mention(Parser *p, OpSyntax *op) {
  end_declaration(p, op);
  Mention mention = {.use = {p->token.text, mlir_scope_find(&p->scope, p->token.text)}};
  advance(p);
  if (at_punct(p, '=')) {
    mention.binds = true;
  } else if (op->depth && at_punct(p, ':')) {
    // Printers write a parameter as `%x: type`, and an operand as `%x : type`.
    mention.binds = op->has_parameters || p->token.text.ptr == p->taken;
    advance(p);
    mention.declaration = (Str){p->taken, 0};
    op->declaring = p->mentions.count;
    op->declare_depth = op->depth;
  }
  VEC_PUSH(p->scope.arena, &p->mentions, mention);
}

static void parse_word(Parser *p, OpSyntax *op) {
  if (op->depth == 0 && str_eq(p->token.text, S("loc")) &&
      ((p->lexer.at != p->lexer.end && *p->lexer.at == '(') ||
       mlir_is_punct(mlir_peek(p->lexer), '('))) {
    end_types(p, op);
    advance(p);
    op->located = take_group(p, &op_at(p, op->id)->loc);
    return;
  }
  if (op->depth == 0 && str_eq(p->token.text, S("attributes")))
    end_types(p, op);
  else if (op->depth == 0 && op->types && str_eq(p->token.text, S("to")))
    op->results_to = p->lexer.at;
  advance(p);
}

static void parse_symbol(Parser *p, OpSyntax *op) {
  MlirOp *node = op_at(p, op->id);
  Str symbol = str_drop(p->token.text, 1);
  advance(p);
  if (!node->symbol.len && op->depth == 0) {
    node->symbol = symbol;
    op->has_parameters = at_punct(p, '(') && !node->results.count;
  }
}

static void parse_brace(Parser *p, OpSyntax *op) {
  if (op->depth == 0)
    end_types(p, op);
  if (mlir_opens_region(p->lexer, p->previous)) {
    end_declaration(p, op);
    parse_region(p, op);
    return;
  }
  Str inside;
  if (!take_group(p, &inside)) {
    op->depth++;
    advance(p);
  } else if (op->depth == 0) {
    MlirOp *node = op_at(p, op->id);
    if (!node->properties.len)
      node->properties = node->attributes; // custom syntax may print two dictionaries
    node->attributes = inside;
  }
}

static void parse_angle(Parser *p, OpSyntax *op) {
  bool is_properties = op->depth == 0 && mlir_is_punct(p->previous, ')');
  is_properties |= op->depth == 0 && p->token.text.ptr != p->taken && !op->types;
  Str inside;
  if (!take_group(p, &inside))
    advance(p);
  else if (is_properties && str_starts(inside, S("{")) && str_ends(inside, S("}")))
    op_at(p, op->id)->properties = (Str){inside.ptr + 1, inside.len - 2};
}

static void parse_punct(Parser *p, OpSyntax *op) {
  char c = p->token.text.ptr[0];
  if (c == '{') {
    parse_brace(p, op);
    return;
  }
  if (c == '<') {
    parse_angle(p, op);
    return;
  }
  bool closes = c == ')' || c == ']' || c == '}';
  if ((closes || c == ',') && op->depth == op->declare_depth)
    end_declaration(p, op);
  if (c == '(' || c == '[') {
    op->depth++;
  } else if (closes && op->depth) {
    op->depth--;
  } else if (c == ':' && op->depth == 0) {
    end_result_types(p, op);
    if (!op->types)
      op->types = p->lexer.at;
  }
  advance(p);
}

// Whatever follows a module or a function on the next line may be other output.
static bool is_past_whole_unit(Parser *p, const OpSyntax *op) {
  if (p->nesting || op->last_region == NO_INDEX || mlir_is_word(p->token, S("loc")))
    return false;
  const MlirOp *node = op_at(p, op->id);
  return (!node->generic || op->types) &&
         (str_ends(node->name, S("module")) || str_ends(node->name, S(".func")));
}

// Most tokens are ruled out by a byte or two, which keeps printed text as quick as without this.
static bool at_next_in_line(const Parser *p, const OpSyntax *op) {
  if (p->token.kind == TOK_PUNCT)
    return at_punct(p, '}');
  if (mlir_is_punct(p->previous, ':') || mlir_is_punct(p->previous, ',') ||
      p->token.kind == TOK_ARROW || mlir_is_word(p->token, S("loc")))
    return false;
  bool may_be_whole = op->types || op->located || mlir_is_punct(p->previous, '}');
  Str next = str_between(p->lexer.at, p->lexer.end);
  bool is_operand = p->token.kind == TOK_VALUE && p->previous.kind == TOK_IDENT && !may_be_whole &&
                    (str_starts(next, S(", ")) || str_starts(next, S(" : ")));
  return !is_operand && mlir_begins_op_in_line(&p->token, &p->lexer, &p->previous, may_be_whole);
}

static bool at_op_end(Parser *p, const OpSyntax *op) {
  bool ends = p->token.kind == TOK_END;
  if (!ends && op->depth == 0 && !p->token.starts_line)
    return at_next_in_line(p, op);
  if (!ends && op->depth == 0)
    return at_punct(p, '}') || is_past_whole_unit(p, op) || op->located ||
           !mlir_continues_op(p->token, p->lexer, p->previous, op->indent, p->module->text.ptr);
  ends = ends || (p->token.starts_line && mlir_surely_begins_op(p->token, p->lexer));
  if (ends && op->depth)
    report(p, p->previous, "a bracket is still open at the end of this op");
  return ends;
}

static void parse_op_syntax(Parser *p, OpSyntax *op) {
  while (!at_op_end(p, op)) {
    if (p->token.kind == TOK_VALUE) {
      parse_mention(p, op);
    } else if (p->token.kind == TOK_PUNCT) {
      parse_punct(p, op);
    } else if (p->token.kind == TOK_IDENT) {
      parse_word(p, op);
    } else if (p->token.kind == TOK_SYMBOL) {
      parse_symbol(p, op);
    } else {
      if (p->token.kind == TOK_ARROW && op->depth == 0)
        op->results_to = p->lexer.at;
      advance(p);
    }
  }
  end_declaration(p, op);
  end_types(p, op);
}

// results ::= value-id (`:` integer)? (`,` ...)* `=`
static bool parse_results(Parser *p, OpId op) {
  MlirModule *m = p->module;
  uint32_t index = 0;
  do {
    Str name = p->token.text;
    uint32_t count = 1;
    if (p->token.kind != TOK_VALUE)
      return false;
    advance(p);
    if (skip_punct(p, ':')) {
      Str digits = p->token.text;
      // Each result has a type somewhere, so real text is longer than its count of values.
      if (!str_take_u32(&digits, &count) || (size_t)m->values.count + count > m->text.len)
        return false;
      advance(p);
    }
    while (count--)
      VEC_PUSH(p->arena, &m->values, (MlirValue){name, {0}, op, NO_INDEX, index++});
  } while (skip_punct(p, ','));
  return skip_punct(p, '=');
}

static void bind_results(Parser *p, IdRange results) {
  const MlirValue *values = p->module->values.items;
  uint32_t end = results.first + results.count;
  for (uint32_t first = results.first, next = first; first < end; first = next) {
    while (next < end && values[next].name.ptr == values[first].name.ptr)
      next++;
    mlir_scope_bind(&p->scope, values[first].name, (IdRange){first, next - first});
  }
}

// Tells an op's name from the first word of other output. A name without a dialect, such as
// `return`, is only printed inside a region.
static bool at_op_name(const Parser *p, bool has_results, size_t indent) {
  if (p->token.kind == TOK_STRING)
    return mlir_surely_begins_op(p->token, p->lexer);
  if (p->token.kind != TOK_IDENT || (p->lexer.at != p->lexer.end && *p->lexer.at == ':'))
    return has_results && p->token.kind == TOK_IDENT;
  Str name = p->token.text;
  size_t dot = str_find_char(name, '.');
  if (dot != STR_NONE)
    return has_results || (!char_is_upper(name.ptr[0]) && !str_ends(name, S(".")));
  return has_results || str_eq(name, S("module")) ||
         (p->nesting && (indent || str_eq(name, S("return"))));
}

static void take_operands(Parser *p, const OpSyntax *op) {
  MlirModule *m = p->module;
  op_at(p, op->id)->operands = (IdRange){m->uses.count, p->mentions.count - op->first_mention};
  for (uint32_t i = op->first_mention; i < p->mentions.count; i++) {
    MlirUse use = p->mentions.items[i].use;
    if (use.value == NO_INDEX)
      VEC_PUSH(p->scope.arena, &p->scope.early_uses, m->uses.count);
    VEC_PUSH(p->arena, &m->uses, use);
  }
  p->mentions.count = op->first_mention;
}

static void append_to_block(Parser *p, BlockId block, OpId id) {
  MlirBlock *holder = &p->module->blocks.items[block];
  if (holder->last_op == NO_INDEX)
    holder->first_op = id;
  else
    op_at(p, holder->last_op)->next = id;
  holder->last_op = id;
}

// op ::= results? (bare-id | string) token* (`loc(` location `)`)?
static void parse_op(Parser *p, BlockId block, OpId parent) {
  MlirModule *m = p->module;
  MlirToken first = p->token;
  OpId id = m->ops.count;
  IdRange results = {m->values.count, 0};
  size_t indent = mlir_indent_of(first.text.ptr, m->text.ptr);
  bool has_results = first.kind == TOK_VALUE;
  if ((has_results && !parse_results(p, id)) || !at_op_name(p, has_results, indent)) {
    m->values.count = results.first;
    report(p, first, "this line is not an operation");
    if (!has_results)
      advance(p);
    skip_line(p);
    return;
  }
  results.count = m->values.count - results.first;
  Str name = mlir_name_of(p->token);
  VEC_PUSH(p->arena, &m->ops,
           (MlirOp){.name = name,
                    .kind = op_kind(name),
                    .generic = p->token.kind == TOK_STRING,
                    .line = first.line,
                    .results = results,
                    .first_region = NO_INDEX,
                    .block = block,
                    .parent = parent,
                    .next = NO_INDEX});
  append_to_block(p, block, id);
  advance(p);

  OpSyntax syntax = {.id = id,
                     .indent = indent,
                     .first_mention = p->mentions.count,
                     .fresh_mention = p->mentions.count,
                     .declaring = NO_INDEX,
                     .last_region = NO_INDEX};
  parse_op_syntax(p, &syntax);
  take_operands(p, &syntax);
  bind_results(p, results);
  MlirOp *op = op_at(p, id);
  op->text = str_between(first.text.ptr, p->taken);
  op->end_line = p->taken_line;
  op->end = m->ops.count;
}

static bool at_alias_end(const Parser *p) {
  return p->token.starts_line || (p->token.kind != TOK_PUNCT &&
                                  mlir_begins_op_in_line(&p->token, &p->lexer, &p->previous, true));
}

// alias ::= (`#` | `!`) name `=` token+
static void parse_alias(Parser *p) {
  MlirModule *m = p->module;
  MlirAlias alias = {.name = p->token.text, .line = p->token.line, .section = m->sections.count};
  advance(p);
  advance(p);
  const char *start = p->taken;
  while (p->token.kind != TOK_END &&
         !(p->taken == start ? mlir_begins_alias(p->token, p->lexer) : at_alias_end(p))) {
    bool opens = mlir_is_opening(p->token);
    if (opens && take_group(p, NULL))
      continue;
    if (opens)
      report(p, p->token, "this bracket is not closed");
    advance(p);
  }
  alias.value = str_trim(str_between(start, p->taken));
  uint32_t *first = map_at(p->arena, &m->alias_by_name, alias.name);
  if (*first == NO_INDEX)
    *first = m->aliases.count;
  else
    VEC_PUSH(p->arena, &m->aliases.items[*first].later, m->aliases.count);
  VEC_PUSH(p->arena, &m->aliases, alias);
}

// The lexer drops comments, so a `// -----` line is looked for in the gap before a statement.
static void note_section(Parser *p) {
  Str gap = str_between(p->taken, p->token.text.ptr);
  size_t at = str_find(gap, S("// -----"));
  if (at != STR_NONE)
    VEC_PUSH(p->arena, &p->module->sections, gap.ptr + at);
}

// file ::= (alias | op | `{-#` resources `#-}` | other-output)*
MlirModule *mlir_parse(Arena *arena, Str text) {
  if (!text.ptr)
    text = S("");
  MlirModule *m = ARENA_NEW(arena, MlirModule, 1);
  *m = (MlirModule){arena, ARENA_NEW(arena, MlirMemo, 1), text};
  size_t ops = MIN(text.len / BYTES_PER_OP, str_count_char(text, '\n')) + 1;
  VEC_RESERVE(arena, &m->ops, ops);
  VEC_RESERVE(arena, &m->values, ops);
  VEC_RESERVE(arena, &m->uses, 2 * ops);

  Arena scratch = {0};
  Parser parser = {.arena = arena, .module = m, .lexer = mlir_lexer(text), .tangled = text.ptr};
  Parser *p = &parser;
  p->scope = mlir_scope_new(&scratch, ops);
  BlockId top = add_block(p, NO_INDEX, NO_INDEX);
  advance(p);
  MlirProse prose = {.text = text};
  while (p->token.kind != TOK_END) {
    note_section(p);
    bool resources = str_starts(str_between(p->token.text.ptr, p->lexer.end), S("{-#"));
    if (!resources && mlir_is_prose(&prose, p->token, p->lexer)) {
      advance(p);
      skip_line(p);
    } else if (mlir_begins_alias(p->token, p->lexer)) {
      parse_alias(p);
    } else if (!resources || !take_group(p, NULL)) {
      parse_op(p, top, NO_INDEX);
    }
  }
  mlir_scope_leave(&p->scope, (MlirScopeMark){0}, m);
  mlir_declare_results(m);
  arena_free(&scratch);
  return m;
}
