#include "analysis/passes/op_change.h"

#include "base/keys.h"
#include "ir/mlir_lexer.h"

// Bounds the work on aliases that nest, or double at each level.
enum { MAX_ALIAS_DEPTH = 8, MAX_ALIAS_VISITS = 256 };

const char *op_change_name(OpChanges change) {
  static const char *const names[] = {"layout", "type", "attributes", "operands", "position"};
  return names[__builtin_ctz(change)];
}

// Hashes of the parts of one op, with its aliases expanded.
typedef struct {
  const MlirModule *module;
  uint64_t types, layouts, attributes;
  unsigned visits;
} Parts;

static void hash_all(Parts *parts, uint64_t *hash, Str text, unsigned depth) {
  MlirLexer lexer = mlir_lexer(text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    bool may_be_alias = token.kind == TOK_ATTR || token.kind == TOK_TYPE;
    const MlirAlias *alias = may_be_alias ? mlir_alias(parts->module, token.text) : NULL;
    if (alias && depth < MAX_ALIAS_DEPTH && parts->visits++ < MAX_ALIAS_VISITS)
      hash_all(parts, hash, alias->value, depth + 1);
    else if (token.kind != TOK_VALUE && token.kind != TOK_BLOCK && !mlir_is_punct(token, ','))
      *hash = key_mix(*hash, str_hash(token.text));
  }
}

// An attribute inside a type is its layout.
static void hash_types(Parts *parts, Str text) {
  MlirLexer lexer = mlir_lexer(text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    if (token.kind == TOK_ATTR && mlir_is_punct(mlir_peek(lexer), '<')) {
      mlir_next(&lexer);
      mlir_skip_brackets(&lexer);
    }
    hash_all(parts, token.kind == TOK_ATTR ? &parts->layouts : &parts->types,
             str_between(token.text.ptr, lexer.at), 0);
  }
}

static Parts parts_of(const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  Parts parts = {.module = module};
  hash_types(&parts, op->types);
  hash_types(&parts, op->results_to);
  hash_all(&parts, &parts.attributes, op->properties, 0);
  hash_all(&parts, &parts.attributes, op->attributes, 0);
  // Between its name and its types, an op prints such things as a predicate or a constant's value.
  if (op->first_region == NO_INDEX && op->types.len)
    hash_all(&parts, &parts.attributes, str_between(str_end(op->name) + op->generic, op->types.ptr),
             0);
  return parts;
}

// For two ops that do not read the same.
static OpChanges classify(const Diff *diff, uint32_t line) {
  const DiffText *before = diff->text[BEFORE], *after = diff->text[AFTER];
  OpId a = before->lines.items[line].op,
       b = after->lines.items[diff->line_partner[BEFORE][line]].op;
  if (a == NO_INDEX || b == NO_INDEX)
    return CHANGE_ATTRIBUTES;
  Parts old = parts_of(before->module, a), new = parts_of(after->module, b);
  OpChanges changes = (old.layouts != new.layouts ? CHANGE_LAYOUT : 0) |
                      (old.types != new.types ? CHANGE_TYPE : 0) |
                      (old.attributes != new.attributes ? CHANGE_ATTRIBUTES : 0);
  if (before->module->ops.items[a].operands.count != after->module->ops.items[b].operands.count)
    changes |= CHANGE_OPERANDS;
  return changes ? changes : CHANGE_ATTRIBUTES;
}

static bool uses_differ(const Diff *diff, uint32_t line, uint32_t partner) {
  NameCursor a = diff_names(diff->text[BEFORE], line), b = diff_names(diff->text[AFTER], partner);
  for (const DiffSpan *use, *other;
       (use = diff_next_name(&a, SPAN_USE)) && (other = diff_next_name(&b, SPAN_USE));)
    if (diff->name_partner[BEFORE][use->id] != other->id)
      return true;
  return false;
}

OpChanges *op_changes(Arena *arena, const Diff *diff, Str only) {
  const DiffText *before = diff->text[BEFORE], *after = diff->text[AFTER];
  OpChanges *changes = ARENA_NEW(arena, OpChanges, before->code_count);
  for (uint32_t i = diff->first_code_row; i < diff->rows.count; i++) {
    const DiffRow *row = &diff->rows.items[i];
    uint32_t line = row->line[BEFORE];
    if (row->kind == ROW_SAME || line == NO_INDEX || !diff_survives(diff, BEFORE, line))
      continue;
    uint32_t partner = diff->line_partner[BEFORE][line], owner = before->lines.items[line].owner;
    Str name = before->lines.items[owner].op_name;
    if (!name.len || !str_contains(name, only) || !diff_survives(diff, BEFORE, owner))
      continue;
    if (before->lines.items[line].shape != after->lines.items[partner].shape)
      changes[owner] |= classify(diff, owner);
    if (uses_differ(diff, line, partner))
      changes[owner] |= CHANGE_OPERANDS;
    if (row->moved && line == owner)
      changes[owner] |= CHANGE_POSITION;
  }
  return changes;
}
