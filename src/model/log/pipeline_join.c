// Finds the kernel that a pipeline produced. Triton saves each stage just as the next pass's dump
// shows it, so a kernel belongs to a pipeline if its stage means the same as one of the dumps.
#include "io/file.h"
#include "model/capture.h"
#include "model/log/pipeline_build.h"

typedef struct {
  PassLog *log;
  Dumps dumps;
  Warnings *warnings;
  Arena scratch;
} Joiner;

// A pipeline's last pass prints no result, and the kernel's LLVM IR is several steps further on.
// These passes each have one job, so it is enough to see whether it was still to do.
static const struct {
  Str argument;
  Str sign; // in the IR before the pass
  Answer with_sign, without_sign;
} last_passes[] = {
    {S_INIT("enable-line-info"), S_INIT("#llvm.di_subprogram<"), ANSWER_NO, ANSWER_YES},
    {S_INIT("reconcile-unrealized-casts"), S_INIT("unrealized_conversion_cast"), ANSWER_YES,
     ANSWER_NO},
    {S_INIT("convert-builtin-func-to-llvm"), S_INIT("llvm.call @__triton_hip_"), ANSWER_YES,
     ANSWER_NO},
    {S_INIT("convert-builtin-func-to-llvm"), S_INIT("llvm.call @__predicated_"), ANSWER_YES,
     ANSWER_NO},
};

static Stage stage_of(const Dump *dump) {
  if (!dump->is_whole || dump->header.kind == DUMP_STEP)
    return STAGE_COUNT;
  if (dump->header.syntax == DIFF_LLVM)
    return STAGE_LLIR;
  return dump->level == LEVEL_TTIR    ? STAGE_TTIR
         : dump->level == LEVEL_TTGIR ? STAGE_TTGIR
                                      : STAGE_COUNT;
}

static DiffSyntax syntax_of(Stage stage) {
  return stage == STAGE_LLIR ? DIFF_LLVM : DIFF_MLIR;
}

static uint64_t *kept_meaning(const Joiner *j, const Kernel *kernel, Stage stage) {
  return &j->log->stage_meanings[kernel - j->log->model->kernels.items][stage];
}

// An autotuned kernel has hundreds of compiles, and each pipeline asks this of them all.
static uint64_t stage_meaning(Joiner *j, const Kernel *kernel, Stage stage) {
  uint64_t *meaning = kept_meaning(j, kernel, stage);
  if (!*meaning) {
    Str text = blob_load(&j->scratch, &kernel->stages[stage], j->warnings);
    *meaning = diff_prepare(&j->scratch, syntax_of(stage), text)->meaning;
    arena_reset(&j->scratch);
  }
  return *meaning;
}

static uint64_t dump_meaning(Joiner *j, Dump *dump) {
  if (!dump->meaning) {
    const DiffText *text = snapshot_prepare(&j->scratch, j->log, dump->snapshot, j->warnings);
    dump->meaning = text ? text->meaning : 0;
    arena_reset(&j->scratch);
  }
  return dump->meaning;
}

// The usual case, which needs no parsing.
static bool shows_verbatim(Joiner *j, const Kernel *kernel, Stage stage) {
  enum { MAX_BLANKS = 8 };
  Arena arena = {0};
  Str saved = str_trim(blob_load(&arena, &kernel->stages[stage], j->warnings));
  bool found = false;
  for (uint32_t at = j->dumps.count; at-- > 0 && !found;) {
    const Dump *dump = j->dumps.items[at];
    found = stage_of(dump) == stage && dump->text.length - saved.len <= MAX_BLANKS &&
            str_eq(str_trim(blob_load(&j->scratch, &dump->text, j->warnings)), saved);
    arena_reset(&j->scratch);
  }
  arena_free(&arena);
  return found;
}

static bool enters(const Joiner *j, Stage stage) {
  for (uint32_t at = 0; at < j->dumps.count; at++)
    if (stage_of(j->dumps.items[at]) == stage)
      return true;
  return false;
}

static bool shows_stage(Joiner *j, const Kernel *kernel, Stage stage) {
  bool found = !*kept_meaning(j, kernel, stage) && shows_verbatim(j, kernel, stage);
  for (uint32_t at = j->dumps.count; at-- > 0 && !found;)
    found = stage_of(j->dumps.items[at]) == stage &&
            dump_meaning(j, j->dumps.items[at]) == stage_meaning(j, kernel, stage);
  return found;
}

// The latest stage that the log shows; STAGE_COUNT if it is another kernel's log. Options such as
// the number of warps leave no trace in TTIR, so that alone does not decide.
static Stage latest_match(Joiner *j, const Kernel *kernel) {
  static const Stage stages[] = {STAGE_LLIR, STAGE_TTGIR, STAGE_TTIR};
  const Dump *last = *VEC_LAST(&j->dumps);
  for (size_t i = 0; i < COUNT_OF(stages); i++) {
    if (!kernel_has(kernel, stages[i]) || !enters(j, stages[i]))
      continue;
    if (shows_stage(j, kernel, stages[i]))
      return stages[i];
    // A log that goes on past a stage must show it.
    if (stages[i] == STAGE_TTGIR && last->units.count && stage_of(last) != STAGE_TTGIR)
      break;
  }
  return STAGE_COUNT;
}

static SnapshotId snapshot_of_stage(PassLog *log, const Kernel *kernel, Stage stage) {
  Dump *dump = ARENA_NEW(log->arena, Dump, 1);
  dump->text = kernel->stages[stage];
  return snapshot_add(log, (Snapshot){syntax_of(stage), dump});
}

static Answer judge_last_pass(Joiner *j, const Pass *pass) {
  Answer answer = ANSWER_UNKNOWN;
  Str before = snapshot_load(&j->scratch, j->log, pass->whole.before, j->warnings);
  for (size_t i = 0; i < COUNT_OF(last_passes); i++) {
    if (!str_eq(pass->argument, last_passes[i].argument))
      continue;
    if (str_contains(before, last_passes[i].sign))
      return last_passes[i].with_sign;
    answer = last_passes[i].without_sign;
  }
  return answer;
}

// The last MLIR pass has no dump after it. The stage that Triton saved next stands in.
static void finish_last_pass(Joiner *j, Pipeline *pipeline, const Kernel *kernel) {
  uint32_t at = j->dumps.count, run = pipeline->passes.count;
  while (at && j->dumps.items[at - 1]->header.syntax != DIFF_MLIR)
    at--;
  Dump *last = at ? j->dumps.items[at - 1] : NULL;
  while (last && run && pipeline->passes.items[run - 1].line != last->line)
    run--;
  if (!last || !run || last->header.kind != DUMP_BEFORE || !last->is_whole)
    return;
  Pass *pass = &pipeline->passes.items[run - 1];
  Stage stage = last->level == LEVEL_LLVM_DIALECT ? STAGE_LLIR : stage_of(last);
  if (pass->failed || stage == STAGE_COUNT || !kernel_has(kernel, stage))
    return;
  if (stage == STAGE_LLIR) {
    pass->stated_change = judge_last_pass(j, pass);
    if (pass->stated_change)
      pass->whole.after = snapshot_of_stage(j->log, kernel, stage);
    return;
  }
  // If an earlier dump shows the stage, the log ends in the passes that come after it.
  bool is_same = dump_meaning(j, last) == stage_meaning(j, kernel, stage);
  if (is_same || !shows_stage(j, kernel, stage)) {
    pass->whole.after = pass->focus.after = snapshot_of_stage(j->log, kernel, stage);
    pass->inexact = !is_same;
  }
}

// processes/PROCESS/COMPILE/passes.log
static uint32_t kernel_in_capture(const Model *model, Str log) {
  Str folder = path_folder(log);
  bool is_captured = str_eq(path_base(log), S(CAPTURE_PASS_LOG)) &&
                     str_eq(path_base(path_folder(path_folder(folder))), S(CAPTURE_PROCESSES));
  return is_captured ? map_get(&model->kernel_by_folder, folder) : NO_INDEX;
}

void pipeline_join(PassLog *log, Dumps dumps, Warnings *warnings) {
  Joiner j = {log, dumps, warnings};
  Pipeline *pipeline = VEC_LAST(&log->pipelines);
  Stage best = STAGE_SOURCE;
  uint32_t own = kernel_in_capture(log->model, str_of(pipeline->passes.items->path));
  for (uint32_t i = 0; i < log->model->kernels.count; i++) {
    if (own != NO_INDEX && i != own)
      continue;
    const Kernel *kernel = &log->model->kernels.items[i];
    Stage stage = str_eq(kernel->name, pipeline->kernel) ? latest_match(&j, kernel) : STAGE_COUNT;
    // Kernels that differ only in their options share their TTIR, and then none is known to be it.
    if (stage == STAGE_TTIR && best == STAGE_TTIR)
      pipeline->joined_kernel = NO_INDEX;
    if (stage != STAGE_COUNT && stage > best) {
      best = stage;
      pipeline->joined_kernel = i;
    }
  }
  if (pipeline->joined_kernel != NO_INDEX)
    finish_last_pass(&j, pipeline, &log->model->kernels.items[pipeline->joined_kernel]);
  else
    pipeline->joined_kernel = own;
  arena_free(&j.scratch);
}
