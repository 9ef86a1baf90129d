// Cuts logs into compiles. Nothing marks where one ends, so the IR itself must tell.
#include "base/keys.h"
#include "model/log/pass_names.h"
#include "model/log/pipeline_build.h"

// The dumps of one file, or of one tree of files.
typedef struct {
  Dumps dumps;
  uint32_t gap_before;
  bool is_tree;
} Series;

// What the dumps of the current compile have shown.
typedef struct {
  Dumps dumps;
  const Dump *first, *second; // of any kind
  const Dump *first_llvm;
  const Dump *last, *last_whole;
  bool has_machine_code;
} Compile;

// Without module scope, a module inside the module prints just like the outermost. It has no
// aliases of its own, and its first function was last seen further down.
static bool is_nested_module(const Compile *compile, const Dump *dump) {
  const Dump *outer = compile->last_whole;
  const Unit *inner = unit_first_function(dump->units.items);
  for (uint32_t i = 1; outer && inner && !dump->has_aliases && i < outer->units.count; i++) {
    const Unit *unit = &outer->units.items[i];
    const Unit *first = unit->is_module ? unit_first_function(unit) : NULL;
    if (first && first->indent > inner->indent && str_eq(first->symbol, inner->symbol))
      return true;
  }
  return false;
}

static bool is_whole(const Compile *compile, const Dump *dump) {
  if (!dump->units.count)
    return false;
  return dump->header.scope_op.len || dump->header.kind == DUMP_STEP ||
         (dump->units.items->is_module && !is_nested_module(compile, dump));
}

static bool has_same_header(const Dump *a, const Dump *b) {
  return a->header.kind == b->header.kind && str_eq(a->header.name, b->header.name);
}

static bool repeats(const Dump *dump, const Dump *earlier) {
  return dump && earlier && dump->hash == earlier->hash && has_same_header(dump, earlier);
}

static bool shares_a_function(const Dump *dump, const Dump *other) {
  const Unit *function = unit_first_function(dump->units.items);
  VEC_EACH (const Unit, unit, &other->units)
    if (function && str_eq(unit->symbol, function->symbol))
      return true;
  return !function;
}

static bool have_a_function_in_common(const Dump *a, const Dump *b) {
  return shares_a_function(a, b) || shares_a_function(b, a);
}

static bool begins_llvm_compile(const Compile *compile, const Dump *dump) {
  const Dump *first = compile->first_llvm;
  return first && dump->is_whole && has_same_header(dump, first) &&
         (compile->has_machine_code || !str_eq(dump->kernel, first->kernel));
}

static bool begins_compile(const Compile *compile, const Dump *dump, const Dump *next) {
  const Dump *whole = compile->last_whole;
  if (!compile->last || dump->header.kind == DUMP_FAILED)
    return false;
  if (dump->header.syntax != DIFF_MLIR)
    return dump->header.kind == DUMP_START || begins_llvm_compile(compile, dump);
  if (compile->first_llvm || (compile->last->header.kind == DUMP_FAILED &&
                              compile->last->is_whole && !compile->last->header.symbol.len))
    return true;
  if (!dump->units.count)
    return false;
  if (dump->is_whole && whole && dump->level && whole->level)
    return dump->level < whole->level || !str_eq(dump->kernel, whole->kernel);
  if (dump->is_whole && whole && has_same_header(dump, compile->first) &&
      !have_a_function_in_common(dump, whole))
    return true;
  // The same input once more.
  return repeats(dump, compile->first) && repeats(next, compile->second) &&
         compile->last->hash != dump->hash && whole && whole->hash != dump->hash;
}

static void note_dump(Compile *compile, const Dump *dump) {
  compile->second = compile->first && !compile->second ? dump : compile->second;
  compile->first = compile->first ? compile->first : dump;
  if (dump->header.syntax == DIFF_LLVM && !compile->first_llvm)
    compile->first_llvm = dump;
  compile->has_machine_code |= dump->header.syntax == DIFF_MACHINE;
  compile->last = dump;
  if (dump->is_whole && dump->header.syntax == DIFF_MLIR)
    compile->last_whole = dump;
}

// When Triton is asked for one kernel's dumps, its pipeliner still prints every kernel's steps.
static bool is_stray_step(const Compile *compile, const Dump *dump) {
  return !compile->last_whole || !str_eq(dump->kernel, compile->last_whole->kernel) ||
         dump->level < compile->last_whole->level;
}

// The IR given as --input.
typedef struct {
  Dumps dumps;         // all of it, and then its parts; none if there is none
  uint32_t first_free; // of the parts that no compile has taken
} Starts;

// The starting IR of the compile that begins with `first`, or NULL.
static Dump *take_start(Starts *starts, bool is_first, const Dump *first, Warnings *warnings) {
  // A part that does not parse has no dumps, so the next few are tried too.
  enum { MAX_SKIPPED_PARTS = 16 };
  if (!starts->dumps.count)
    return NULL;
  Dump *all = starts->dumps.items[0];
  if (first->units.count && all->is_generic != first->is_generic) {
    if (is_first)
      warn_harmless(warnings,
                    "%s: --input is in %s syntax and the log is not, so they cannot be compared",
                    all->text.path, all->is_generic ? "generic" : "custom");
    return NULL;
  }
  uint32_t end = MIN(starts->dumps.count, starts->first_free + MAX_SKIPPED_PARTS);
  for (uint32_t i = starts->first_free; first->is_whole && i < end; i++)
    if (have_a_function_in_common(first, starts->dumps.items[i])) {
      starts->first_free = i + 1;
      return starts->dumps.items[i];
    }
  if (is_first && first->header.syntax == DIFF_MLIR && first->units.count &&
      !have_a_function_in_common(first, all))
    warn_harmless(warnings, "%s: --input has none of the functions in the log's first dump",
                  all->text.path);
  return is_first ? all : NULL;
}

static void add_series(PassLog *log, Arena *scratch, const Series *series, Starts starts,
                       Warnings *warnings) {
  Compile compile = {0};
  uint32_t gap_before = series->gap_before;
  bool is_first = true;
  for (uint32_t i = 0; i < series->dumps.count; i++) {
    Dump *dump = series->dumps.items[i];
    const Dump *next = i + 1 < series->dumps.count ? series->dumps.items[i + 1] : NULL;
    dump->is_whole = is_whole(&compile, dump);
    if (dump->header.kind == DUMP_STEP) {
      if (!is_stray_step(&compile, dump))
        VEC_PUSH(scratch, &compile.dumps, dump);
      continue;
    }
    if (!series->is_tree && begins_compile(&compile, dump, next)) {
      pipeline_add(log, compile.dumps, gap_before, warnings);
      gap_before = compile.last->gap;
      compile = (Compile){0};
    }
    Dump *start = compile.first ? NULL : take_start(&starts, is_first, dump, warnings);
    if (start)
      VEC_PUSH(scratch, &compile.dumps, start);
    is_first = false;
    note_dump(&compile, dump);
    VEC_PUSH(scratch, &compile.dumps, dump);
  }
  pipeline_add(log, compile.dumps, gap_before, warnings);
}

// The first snapshots are the distinct dumps.
static void add_snapshots(PassLog *log, Arena *scratch) {
  KeyTable hashes = key_table(scratch, log->dumps.count);
  for (uint32_t i = 0; i < log->dumps.count; i++) {
    Dump *dump = log->dumps.items[i];
    dump->snapshot = dump->units.count ? key_add(&hashes, dump->hash) : NO_INDEX;
    if (dump->snapshot == log->snapshots.count)
      snapshot_add(log, (Snapshot){dump->header.syntax, dump});
  }
}

PassLog *pass_log_read(Arena *arena, const Model *model, Str start_ir, unsigned jobs,
                       Warnings *warnings) {
  PassLog *log = ARENA_NEW(arena, PassLog, 1);
  *log = (PassLog){.model = model, .arena = arena};
  log->stage_meanings = arena_array(arena, model->kernels.count, sizeof *log->stage_meanings);
  if (start_ir.len)
    dump_add_start(log, arena_str(arena, start_ir).ptr, warnings);
  Starts starts = {log->dumps, 1};
  log->has_start = starts.dumps.count > 0;

  Arena scratch = {0};
  VEC(Series) all = {0};
  Map trees = {0};
  VEC_EACH (const Blob, file, &model->logs) {
    uint32_t first_dump = log->dumps.count, first_gap = log->gaps.count;
    dump_scan(log, file, jobs, warnings);
    Str root = log->dumps.count - first_dump == 1 ? dump_tree_root(str_of(file->path)) : (Str){0};
    uint32_t series = root.ptr ? map_get(&trees, root) : NO_INDEX;
    if (!all.items || series == NO_INDEX) {
      bool starts_with_gap = first_gap < log->gaps.count && first_dump < log->dumps.count &&
                             log->gaps.items[first_gap].line <= log->dumps.items[first_dump]->line;
      series = all.count;
      VEC_PUSH(&scratch, &all,
               (Series){.gap_before = starts_with_gap ? first_gap : NO_INDEX, root.ptr != NULL});
      if (root.ptr)
        *map_at(&scratch, &trees, root) = series;
    }
    for (uint32_t i = first_dump; i < log->dumps.count; i++)
      VEC_PUSH(&scratch, &all.items[series].dumps, log->dumps.items[i]);
  }
  add_snapshots(log, &scratch);
  VEC_EACH (const Series, series, &all) {
    if (series->is_tree)
      dump_tree_sort(&scratch, series->dumps);
    add_series(log, &scratch, series, starts, warnings);
  }
  arena_free(&scratch);
  return log;
}

bool pass_is_cleanup(const Pass *pass) {
  return pass_name_is_cleanup(pass_label(pass));
}
