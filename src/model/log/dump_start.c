// The IR given as --input. People format it as they like, so here the parser finds the functions.
#include "ir/mlir_attr.h"
#include "ir/mlir_tidy.h"
#include "model/log/dump.h"
#include "model/sniff/option_text.h"
#include "model/sniff/sniff.h"

// The parser bounds the nesting.
// NOLINTNEXTLINE(misc-no-recursion)
static void add_units(PassLog *log, Dump *dump, const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  Str text = module->text;
  Unit unit = unit_named(log, op->name, mlir_op_symbol(module->arena, module, id));
  unit.begin = (size_t)(op->text.ptr - text.ptr);
  unit.end = unit.begin + op->text.len;
  unit.end += str_starts(str_drop(text, unit.end), S("\n"));
  while (str_ends(str_head(text, unit.begin), S(" ")))
    unit.begin--, unit.indent++;
  uint32_t added = dump->units.count;
  VEC_PUSH(log->arena, &dump->units, unit);
  for (OpId child = id + 1; !unit.is_function && child < op->end;
       child = module->ops.items[child].end)
    if (module->ops.items[child].first_region != NO_INDEX ||
        str_ends(module->ops.items[child].name, S("func")))
      add_units(log, dump, module, child);
  dump->units.items[added].size = dump->units.count - added;
}

// The result is a blob of a spool that holds only it, and that the arena owns.
static Blob keep_text(Arena *arena, const char *path, Str text) {
  Spool *spool = ARENA_NEW(arena, Spool, 1);
  spool->memory = (Buf){.ptr = (char *)arena_str(arena, text).ptr, .len = text.len};
  return (Blob){.path = path, .spool = spool, .length = text.len, .form = BLOB_BYTES};
}

static bool add_text(PassLog *log, const char *path, Str text) {
  Arena scratch = {0};
  Dump *dump = ARENA_NEW(log->arena, Dump, 1);
  *dump = (Dump){.header.kind = DUMP_START, .is_whole = true, .gap = NO_INDEX};
  Content content = sniff(&scratch, text);
  Syntax syntax = content.kind == CONTENT_STAGE ? stage_info(content.stage)->syntax : SYNTAX_BINARY;
  if (syntax == SYNTAX_LLVM) {
    Unit unit = unit_named(log, S("module"), (Str){0});
    unit.end = text.len;
    unit.size = 1;
    VEC_PUSH(log->arena, &dump->units, unit);
    dump->header.syntax = DIFF_LLVM;
  } else if (syntax == SYNTAX_MLIR) {
    text = mlir_tidy(&scratch, text);
    const MlirModule *module = mlir_parse(&scratch, text);
    if (module->ops.count) {
      dump->is_generic = module->ops.items[0].generic;
      add_units(log, dump, module, 0);
    }
  }
  if (dump->units.count) {
    dump->text = keep_text(log->arena, path, text);
    dump->hash = str_hash(text);
    VEC_PUSH(log->arena, &log->dumps, dump);
  }
  arena_free(&scratch);
  return dump->units.count > 0;
}

static void add_parts(PassLog *log, const char *path, Str text) {
  const char *begin = text.ptr;
  for (Str rest = text, line; str_next_line(&rest, &line);)
    if (str_eq(str_trim(line), S("// -----"))) {
      add_text(log, path, str_between(begin, line.ptr));
      begin = str_end(line);
    }
  if (begin != text.ptr)
    add_text(log, path, str_between(begin, str_end(text)));
}

void dump_add_start(PassLog *log, const char *path, Warnings *warnings) {
  Arena scratch = {0};
  Str text = option_text_load(&scratch, path, warnings);
  if (text.ptr && add_text(log, path, text))
    add_parts(log, path, text);
  else if (text.ptr)
    warn_harmless(warnings, "%s: --input is neither MLIR nor LLVM IR", path);
  arena_free(&scratch);
}
