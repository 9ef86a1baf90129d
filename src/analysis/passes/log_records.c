// Ties debug records to their pass, to the op that they concern, and to its source.
#include "analysis/passes/log_parse.h"
#include "analysis/passes/op_finder.h"

// With no dumps to go by, more kernels than this make every op ambiguous, slowly.
enum { MAX_KERNELS_SEARCHED = 64 };

// Channels that only one pass prints to, under its own name.
static const struct {
  Str name;
  // It logs before it rewrites, or bottom-up, so an op that it has not reached keeps its numbers.
  bool keeps_numbers;
} pass_channels[] = {
    {S_INIT("tritongpu-coalesce"), true},
    {S_INIT("tritonamdgpu-convert-buffer-ops"), true},
    {S_INIT("tritonintelgpu-materialize-block-pointer"), true},
    {S_INIT("tritongpu-remove-layout-conversions")},
    {S_INIT("tritongpu-partition-scheduling")},
    {S_INIT("tritongpu-prefetch")},
    {S_INIT("triton-licm")},
    {S_INIT("triton-loop-unroll")},
    {S_INIT("tritonamdgpu-block-pingpong")},
    {S_INIT("tritonamdgpu-canonicalize-pointers")},
    {S_INIT("tritonamdgpu-coalesce-async-copy")},
    {S_INIT("tritonamdgpu-in-thread-transpose")},
    {S_INIT("tritonamdgpu-schedule-loops")},
    {S_INIT("tritonintelgpu-accelerate-matmul")},
    {S_INIT("tritonintelgpu-remove-layout-conversions")},
};

// Channels that only read the IR as it was when their pass began.
static const Str analysis_channels[] = {S_INIT("tritonamdgpu-range-analysis"),
                                        S_INIT("triton-loop-pipeline")};

// A message that begins so is the last word on an op.
static const Str closers[] = {S_INIT("Failed to convert"), S_INIT("Module after")};

typedef struct {
  const PassLog *log;
  U32Vec kernels;
  Warnings *warnings;
  void (*visit)(void *context, const LogGap *gap, const LogRecords *records);
  void *context;
  const LogGap *gap;
  Arena finder_arena; // of the IR that `finder` holds
  OpFinder finder;
  const Pass *pass; // whose IR that is; NULL for the kernels'
} Reader;

static size_t find_pass_channel(Str channel) {
  size_t i = 0;
  while (i < COUNT_OF(pass_channels) && !str_eq(channel, pass_channels[i].name))
    i++;
  return i;
}

// The records of shared helpers, such as axis-info, fall between those of the pass that called
// them. Past the group's last own record they may belong to anything.
static void group_records(LogRecords *records) {
  uint32_t head = NO_INDEX, last_own = 0;
  for (uint32_t i = 0; i < records->count; i++) {
    LogRecord *record = &records->items[i];
    Str message = str_trim_left(record->message), op = op_in_message(message);
    bool is_own = head != NO_INDEX && str_eq(record->channel, records->items[head].channel);
    bool repeats_head =
        is_own && str_eq(op, records->items[head].op) && log_message_restates(message);
    if (op.len && !repeats_head && log_message_announces(message)) {
      head = last_own = record->group = i;
      record->op = op;
    } else if (is_own && !str_starts(message, S("Module after"))) {
      while (last_own < i)
        records->items[++last_own].group = head;
    } else if (op.len) {
      record->group = i;
      record->op = op;
    }
    if (str_starts_any(message, closers, COUNT_OF(closers)))
      head = NO_INDEX;
  }
}

static void add_snapshot(Reader *r, SnapshotId snapshot) {
  if (snapshot_is_mlir(r->log, snapshot))
    op_finder_add(&r->finder, snapshot_load(&r->finder_arena, r->log, snapshot, r->warnings));
}

static void add_kernels(Reader *r) {
  static const Stage stages[] = {STAGE_TTIR, STAGE_TTGIR, STAGE_MLIR};
  for (uint32_t i = 0; i < r->kernels.count && r->kernels.count <= MAX_KERNELS_SEARCHED; i++) {
    const Kernel *kernel = &r->log->model->kernels.items[r->kernels.items[i]];
    for (size_t j = 0; j < COUNT_OF(stages); j++)
      if (kernel_has(kernel, stages[j]))
        op_finder_add(&r->finder,
                      blob_load(&r->finder_arena, &kernel->stages[stages[j]], r->warnings));
  }
}

static void prepare_finder(Reader *r, const Pass *pass) {
  // Lowering to LLVM makes a huge result that holds none of the ops in question.
  enum { MAX_GROWTH = 8 };
  if (r->finder.arena && r->pass == pass)
    return;
  arena_reset(&r->finder_arena);
  r->finder = (OpFinder){.arena = &r->finder_arena};
  r->pass = pass;
  if (!pass) {
    add_kernels(r);
    return;
  }
  Transition ir = pass->focus;
  add_snapshot(r, ir.before);
  if (!transition_is_known(ir) ||
      snapshot_weight(r->log, ir.after) < MAX_GROWTH * snapshot_weight(r->log, ir.before))
    add_snapshot(r, ir.after);
}

// A kernel's stages are some passes away from the IR that was logged, so their numbers count only
// for a channel whose every op is there. Sets one bit for each of `pass_channels` that fails this.
static uint32_t renumbered_channels(Reader *r, Arena *arena, const LogRecords *records) {
  uint32_t renumbered = 0;
  for (uint32_t i = 0; i < records->count; i++) {
    const LogRecord *record = &records->items[i];
    if (record->group != i)
      continue;
    prepare_finder(r, NULL);
    if (!op_finder_has_numbers(&r->finder, arena, record->op))
      renumbered |= 1U << find_pass_channel(record->channel);
  }
  return renumbered;
}

static Numbering numbering_of(const Pass *pass, Str channel, uint32_t renumbered) {
  size_t known = find_pass_channel(channel);
  bool keeps_numbers = known < COUNT_OF(pass_channels) && pass_channels[known].keeps_numbers;
  if (!pass)
    return keeps_numbers && !(renumbered >> known & 1) ? NUMBERS_HOLD : NUMBERS_SHIFTED;
  if (pass->focus.before == pass->focus.after ||
      str_starts_any(channel, analysis_channels, COUNT_OF(analysis_channels)))
    return NUMBERS_HOLD;
  if (!keeps_numbers)
    return NUMBERS_SHIFTED;
  return pass->focus.before == NO_INDEX ? NUMBERS_SHIFTED : NUMBERS_SWEPT;
}

static void tie_records(void *context, Arena *arena, LogRecords *records) {
  Reader *r = context;
  const Pass *pass = gap_pass(r->log, r->gap);
  group_records(records);
  uint32_t renumbered = pass ? 0 : renumbered_channels(r, arena, records);
  for (uint32_t i = 0; i < records->count; i++) {
    LogRecord *record = &records->items[i];
    if (pass)
      record->pass = pass_label(pass);
    else if (find_pass_channel(record->channel) < COUNT_OF(pass_channels))
      record->pass = record->channel;
    if (record->group == i) {
      prepare_finder(r, pass);
      record->op_name = op_name_of(arena, record->op);
      record->source = op_finder_source(&r->finder, arena, record->op,
                                        numbering_of(pass, record->channel, renumbered));
    } else if (record->group != NO_INDEX) {
      const LogRecord *head = &records->items[record->group];
      record->op = head->op;
      record->op_name = head->op_name;
      record->source = head->source;
      record->pass = record->pass.len ? record->pass : head->pass;
    }
  }
  r->visit(r->context, r->gap, records);
}

void log_records_each(const PassLog *log, IdRange gaps, U32Vec kernels, Warnings *warnings,
                      void (*visit)(void *context, const LogGap *gap, const LogRecords *records),
                      void *context) {
  Reader r = {log, kernels, warnings, visit, context};
  for (uint32_t i = gaps.first; i < gaps.first + gaps.count; i++) {
    r.gap = &log->gaps.items[i];
    log_parse(r.gap, warnings, tie_records, &r);
  }
  arena_free(&r.finder_arena);
}
