// MLIR text as ops, values, blocks, regions and aliases.
//
// The parser knows no dialect. It reads custom and generic syntax by their shape: an op is its
// results, a name, and the tokens up to where the next op begins. Types, attributes and locations
// stay as text until they are asked for: see mlir_type.h, mlir_attr.h and mlir_loc.h.
//
// Every Str points into the parsed text, which must outlive the module. Every id indexes one of
// the module's arrays, and is NO_INDEX for none.
#pragma once

#include "base/map.h"
#include "ir/ops.h"

typedef uint32_t OpId, ValueId, BlockId, RegionId;

// Deeper regions are an error. Real programs stay under 20.
enum { MLIR_MAX_NESTING = 200 };

typedef struct {
  uint32_t first, count;
} IdRange;

typedef struct {
  Str name;       // as printed, without quotes
  Str text;       // from the first result to the last token, regions included
  Str symbol;     // its first @name, without the @
  Str properties; // the inside of `<{...}>`
  Str attributes; // the inside of `{...}`
  Str types;      // what follows its first `:`, such as "(i32) -> f32"
  Str results_to; // what follows its last `->` or `to`, such as "f32"
  Str loc;        // the inside of the trailing `loc(...)`
  OpKind kind;
  bool generic;            // printed as "name"(...)
  uint32_t line, end_line; // from 1
  IdRange results;         // in `values`
  IdRange operands;        // in `uses`, in the order printed
  RegionId first_region;
  BlockId block;
  OpId parent;
  OpId next; // in its block
  OpId end;  // ops are stored in text order, so those nested in op N are N+1 up to `end`
} MlirOp;

// A result or a block argument. Names that custom syntax binds before a region, such as a
// function's parameters or a loop's iter_args, are the arguments of its entry block.
typedef struct {
  Str name;        // "%x", for each result of `%x:2`
  Str declaration; // of an argument, all that follows "%x:"; of one of several results, its type
  OpId op;         // the op that defines it, or whose region does
  BlockId block;   // NO_INDEX for a result
  uint32_t index;  // among the op's results or the block's arguments
} MlirValue;

typedef struct {
  Str text;      // "%x" or "%x#1"
  ValueId value; // NO_INDEX if it is defined outside the text
} MlirUse;

typedef struct {
  Str label; // "^bb0"; empty where none is printed
  IdRange arguments;
  OpId first_op, last_op;
  RegionId region;
  BlockId next;
} MlirBlock;

typedef struct {
  Str text; // from `{` to `}`
  OpId op;
  BlockId first_block;
  RegionId next; // of the same op
} MlirRegion;

typedef struct {
  Str name; // with its `#` or `!`
  Str value;
  uint32_t line;
  uint32_t section; // how many `// -----` lines precede it
  U32Vec later;     // of a name's first definition: its others
} MlirAlias;

typedef struct {
  const char *message;
  uint32_t line, column;
} MlirError;

// What has been decoded so far, by value and by op. See mlir_type.h and typed.h.
typedef struct {
  const struct MlirType **types;
  const struct TypedOp **ops;
} MlirMemo;

// Reading it fills its memo, so a module serves one thread at a time.
typedef struct {
  Arena *arena;
  MlirMemo *memo;
  Str text;
  VEC(MlirOp) ops;
  VEC(MlirValue) values;
  VEC(MlirUse) uses;
  VEC(MlirBlock) blocks; // blocks[0] holds the top-level ops
  VEC(MlirRegion) regions;
  VEC(MlirAlias) aliases;
  VEC(MlirError) errors;      // each costs one line or the rest of one op
  VEC(const char *) sections; // where each `// -----` line begins
  Map alias_by_name;          // to its first definition
} MlirModule;

// Never fails: what cannot be read is listed in `errors`. `text` must be under 4 GiB.
MlirModule *mlir_parse(Arena *arena, Str text);

// The definition of `#name` or `!name`, or NULL. A `name` that points into the module's text is
// looked up in its own `// -----` section first, and any other finds the last one.
const MlirAlias *mlir_alias(const MlirModule *module, Str name);
// Follows `text` through aliases for as long as it is exactly one alias name.
Str mlir_resolve(const MlirModule *module, Str text);

// NO_INDEX past the last operand.
ValueId mlir_operand(const MlirModule *module, OpId op, uint32_t index);
// The op that has `value` as a result; NO_INDEX for an argument or for NO_INDEX.
OpId mlir_defining_op(const MlirModule *module, ValueId value);
// The entry block of the op's region number `index`.
BlockId mlir_entry_block(const MlirModule *module, OpId op, uint32_t index);
// The nearest op around `op` that has this role.
OpId mlir_enclosing(const MlirModule *module, OpId op, OpRole role);

MlirMemo *mlir_memo(const MlirModule *module);

static inline OpRole mlir_role(const MlirModule *module, OpId op) {
  return op_info(module->ops.items[op].kind)->role;
}
