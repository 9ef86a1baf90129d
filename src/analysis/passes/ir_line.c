#include "analysis/passes/ir_line.h"

#include "io/file.h"
#include "model/log/dump.h"
#include "model/log/log_lines.h"

static SnapshotId side_of(const Pass *pass, Side side) {
  return side == BEFORE ? pass->focus.before : pass->focus.after;
}

// Ops are followed only through these.
static bool is_followed(const Pass *pass, Side side) {
  return pass->parent == NO_INDEX && !pass->is_on_loop && side_of(pass, side) != NO_INDEX;
}

static uint32_t op_index_at(const DiffText *text, uint32_t number) {
  for (uint32_t i = 0; i < text->code_count; i++) {
    const DiffLine *line = &text->lines.items[i];
    if (number >= line->number && number <= line->number + str_count_char(line->text, '\n'))
      return i;
  }
  return NO_INDEX;
}

// Locations make a dump longer than the same IR in a test, but not by this much. It spares reading
// the far larger dumps of a lowering.
static bool is_near_size(uint64_t weight, size_t length) {
  enum { MAX_RATIO = 16, SLACK = 64 << 10 };
  return weight <= (uint64_t)length * MAX_RATIO + SLACK;
}

static IrLine find_text(const PassLog *log, U32Vec pipelines, const DiffText *goal, uint32_t number,
                        Warnings *warnings) {
  uint32_t index = op_index_at(goal, number);
  if (index == NO_INDEX)
    return (IrLine){.why = "that line holds no op"};
  IrLine found = {.why = "the log does not show that IR before or after any of its passes, but "
                         "for those that another pass runs"};
  Arena scratch = {0};
  SnapshotId last = NO_INDEX;
  VEC_EACH (const uint32_t, id, &pipelines) {
    const Pipeline *pipeline = &log->pipelines.items[*id];
    for (uint32_t i = 0; found.why && i < SIDE_COUNT * pipeline->passes.count; i++) {
      const Pass *pass = &pipeline->passes.items[i / SIDE_COUNT];
      Side side = i % SIDE_COUNT;
      if (!is_followed(pass, side) || side_of(pass, side) == last ||
          !is_near_size(snapshot_weight(log, side_of(pass, side)), goal->text.len))
        continue;
      last = side_of(pass, side);
      const DiffText *text = snapshot_prepare(&scratch, log, last, warnings);
      if (text && text->meaning == goal->meaning && index < text->code_count)
        found = (IrLine){*id, i / SIDE_COUNT, side, text->lines.items[index].number};
      arena_reset(&scratch);
    }
  }
  arena_free(&scratch);
  return found;
}

static const Dump *dump_around(const PassLog *log, LineQuery where, bool *is_log) {
  const Dump *last = NULL;
  for (uint32_t i = 0; i < log->dumps.count; i++) {
    const Dump *dump = log->dumps.items[i];
    if (dump->header.kind != DUMP_START && line_query_names_file(where, str_of(dump->text.path))) {
      *is_log = true;
      last = dump->line < where.line ? dump : last;
    }
  }
  return last;
}

// Equal dumps share one snapshot. Other output among a dump's lines is no part of that.
static IrLine find_in_dump(Arena *arena, const PassLog *log, const Dump *dump, uint32_t number,
                           Warnings *warnings) {
  Str rest = blob_load(arena, &dump->text, warnings), line = {0};
  uint32_t kept = 0;
  bool is_foreign = false;
  for (uint64_t at = dump->line; at < number; at++) {
    if (!str_next_line(&rest, &line))
      return (IrLine){.why = "that line of the log is in no dump"};
    log_line_eat_prefix(&line, dump->prefix);
    is_foreign = dump->has_intruders && dump_line_intrudes(dump->header.syntax, line) &&
                 !dump_line_begins_op(line);
    kept += !is_foreign;
  }
  IrLine found = {.why = is_foreign
                             ? "that line holds no op"
                             : "ops are not followed through that dump, which is from "
                               "inside a pass; choose a line of the dump before or after it"};
  for (uint32_t id = 0; !is_foreign && id < log->pipelines.count; id++) {
    const Pipeline *pipeline = &log->pipelines.items[id];
    for (uint32_t i = 0; i < SIDE_COUNT * pipeline->passes.count; i++) {
      const Pass *pass = &pipeline->passes.items[i / SIDE_COUNT];
      Side side = i % SIDE_COUNT;
      const Dump *shown = is_followed(pass, side) ? snapshot_dump(log, side_of(pass, side)) : NULL;
      bool is_earlier = strcmp(pass->path, dump->text.path) == 0 && pass->line <= dump->line;
      if (shown && shown->hash == dump->hash && (found.why || is_earlier))
        found = (IrLine){id, i / SIDE_COUNT, side, kept};
    }
  }
  return found;
}

static IrLine find_in_stage(Arena *arena, const PassLog *log, U32Vec pipelines, Stage stage,
                            uint32_t number, Warnings *warnings) {
  const Kernel *kernel = pipeline_kernel(log, &log->pipelines.items[pipelines.items[0]]);
  VEC_EACH (const uint32_t, id, &pipelines)
    if (pipeline_kernel(log, &log->pipelines.items[*id]) != kernel)
      return (IrLine){.why = "the log has several kernels; choose one with --kernel"};
  if (!kernel || !kernel_has(kernel, stage))
    return (IrLine){.why = "that stage is not here; name the kernel's cache folder too, or give "
                           "a line of the log as LOG:N"};
  Syntax syntax = stage_info(stage)->syntax;
  Str text = view_text(view_open(arena, log->model, kernel, warnings), stage);
  if (!text.ptr || (syntax != SYNTAX_MLIR && syntax != SYNTAX_LLVM))
    return (IrLine){.why = "passes are followed only through MLIR and LLVM IR"};
  return find_text(log, pipelines,
                   diff_prepare(arena, syntax == SYNTAX_MLIR ? DIFF_MLIR : DIFF_LLVM, text), number,
                   warnings);
}

IrLine ir_line_find(Arena *arena, const PassLog *log, U32Vec pipelines, LineQuery where,
                    Warnings *warnings) {
  bool is_log = false;
  const Dump *dump = where.file.len ? dump_around(log, where, &is_log) : NULL;
  if (is_log)
    return dump ? find_in_dump(arena, log, dump, where.line, warnings)
                : (IrLine){.why = "that line of the log is in no dump"};
  Stage stage = where.file.len ? stage_named(where.file) : STAGE_TTGIR;
  Stage by_extension = stage_named(path_extension(where.file));
  Str text = stage == STAGE_COUNT
                 ? file_read(arena, arena_str(arena, where.file).ptr, BLOB_MAX_BYTES)
                 : (Str){0};
  if (text.ptr)
    return find_text(log, pipelines,
                     diff_prepare(arena, by_extension == STAGE_LLIR ? DIFF_LLVM : DIFF_MLIR, text),
                     where.line, warnings);
  stage = stage == STAGE_COUNT && !str_contains(where.file, S("/")) ? by_extension : stage;
  return stage == STAGE_COUNT ? (IrLine){.why = "that is no stage, and no file that can be read"}
                              : find_in_stage(arena, log, pipelines, stage, where.line, warnings);
}
