#include "analysis/passes/lit_test.h"

#include "analysis/passes/pass_options.h"
#include "base/chars.h"
#include "ir/mlir_anonymous.h"

// The checks are a start for the sender to edit, and so are few.
enum { MAX_CHECKS = 12 };

typedef struct {
  Arena *arena;
  const PassLog *log;
  const Pipeline *pipeline;
  const TimelineEntry *entry;
  Warnings *warnings;
  const char *comment; // what begins one
  Buf out;
} Writer;

static bool is_flag_char(char c) {
  return char_is_word(c) || c == '-' || c == '.';
}

const char *lit_test_obstacle(const PassLog *log, const TimelineEntry *entry) {
  if (entry->whole.before == NO_INDEX)
    return "the log does not show the IR before it; give the compiler's input with --input";
  if (snapshot_syntax(log, entry->whole.before) == DIFF_MACHINE)
    return "LLVM cannot read the machine code that its dumps show";
  if (entry->pass->is_on_loop)
    return "the log shows only the loop that it ran on";
  return str_is_all(entry->pass->argument, is_flag_char) ? NULL : "the log does not give its flag";
}

// lit replaces `%`, and then a shell reads the line.
static void add_quoted(Buf *out, Str text) {
  buf_add_char(out, '\'');
  for (size_t i = 0; i < text.len; i++)
    buf_add(out, text.ptr[i] == '\''   ? S("'\\''")
                 : text.ptr[i] == '%'  ? S("%%")
                 : text.ptr[i] == '\r' ? S(" ")
                                       : (Str){text.ptr + i, 1});
  buf_add_char(out, '\'');
}

static const char *tool_for(const Writer *w, const DiffText *before) {
  VEC_EACH (const Pass, pass, &w->pipeline->passes)
    if (str_starts(pass->argument, S("iree-")))
      return "iree-opt";
    else if (str_starts(pass->argument, S("triton")))
      return "triton-opt";
  VEC_EACH (const MlirOp, op, &before->module->ops)
    if (str_starts(op->name, S("tt.")))
      return "triton-opt";
  return "mlir-opt";
}

// The entry's own pass, then the cleanups that were folded into it.
static U32Vec passes_run(const Writer *w) {
  U32Vec passes = {0};
  VEC_PUSH(w->arena, &passes, w->entry->index);
  VEC_EACH (const uint32_t, index, &w->entry->folded) {
    const Pass *cleanup = &w->pipeline->passes.items[*index];
    if (cleanup->parent == NO_INDEX && str_is_all(cleanup->argument, is_flag_char))
      VEC_PUSH(w->arena, &passes, *index);
  }
  return passes;
}

static void add_mlir_run(Writer *w, const DiffText *before) {
  StrVec names = {0}; // of the unknown options
  bool is_inferred = false;
  U32Vec passes = passes_run(w);
  buf_printf(&w->out, "// RUN: %s %%s", tool_for(w, before));
  VEC_EACH (const uint32_t, index, &passes) {
    PassOptions options = pass_options_of(w->arena, w->log, w->pipeline, *index, w->warnings);
    buf_printf(&w->out, " --%.*s%s", STR_ARG(w->pipeline->passes.items[*index].argument),
               options.text.len ? "=" : "");
    if (options.text.len)
      add_quoted(&w->out, folders_blanked(w->arena, options.text));
    is_inferred |= options.is_inferred && options.text.len;
    VEC_APPEND(w->arena, &names, &options.unknown);
  }
  buf_add(&w->out, S(" | FileCheck %s\n"));
  if (is_inferred)
    buf_add(&w->out, S("// The options are inferred, since the log does not print them.\n"));
  if (names.count) {
    Str unknown = strs_join(w->arena, names, ", ");
    buf_printf(&w->out, "// Unknown, and left at the default: %.*s.\n", STR_ARG(unknown));
    warn_harmless(w->warnings,
                  "the log does not give %.*s for %.*s; name the kernel's cache folder too",
                  STR_ARG(unknown), STR_ARG(w->entry->pass->argument));
  }
}

static void add_llvm_run(Writer *w) {
  U32Vec passes = passes_run(w);
  buf_add(&w->out, S("; RUN: opt -S"));
  VEC_EACH (const uint32_t, index, &passes)
    buf_printf(&w->out, "%s%.*s", index == passes.items ? " -passes=" : ",",
               STR_ARG(w->pipeline->passes.items[*index].argument));
  buf_add(&w->out, S(" %s | FileCheck %s\n"));
}

static void add_check(Writer *w, Str op, uint32_t count) {
  if (count > 1)
    buf_printf(&w->out, "%s CHECK-COUNT-%u: %.*s\n", w->comment, count, STR_ARG(op));
  else
    buf_printf(&w->out, "%s CHECK: %.*s\n", w->comment, STR_ARG(op));
}

// The ops that the pass added, in order. Without any, the last op that is left, since FileCheck
// wants something to check.
static void add_checks(Writer *w, const DiffText *before, const DiffText *after) {
  const Diff *diff = after ? diff_compare(w->arena, before, after) : NULL;
  const DiffText *text = after ? after : before;
  Str run = {0}, last = {0};
  uint32_t length = 0, checks = 0;
  for (uint32_t line = 0; line < text->code_count && checks < MAX_CHECKS; line++) {
    Str op = text->lines.items[line].op_name;
    if (!str_is_all(op, is_flag_char))
      continue;
    last = op;
    if (!diff || diff_survives(diff, AFTER, line))
      continue;
    if (length && !str_eq(op, run)) {
      add_check(w, run, length);
      checks++;
      length = 0;
    }
    run = op;
    length++;
  }
  if (length && checks < MAX_CHECKS)
    add_check(w, run, length);
  else if (!length && after && last.len)
    add_check(w, last, 1);
  else if (!length)
    add_check(w, text->module ? S("module") : S("define"), 1);
}

Str lit_test_of(Arena *arena, const PassLog *log, const Pipeline *pipeline,
                const TimelineEntry *entry, Warnings *warnings) {
  const DiffText *before = snapshot_prepare(arena, log, entry->whole.before, warnings);
  if (!before)
    return (Str){0};
  const DiffText *after =
      entry->pass->failed ? NULL : snapshot_prepare(arena, log, entry->whole.after, warnings);
  Writer w = {arena, log, pipeline, entry, warnings, before->module ? "//" : ";"};
  if (before->module)
    add_mlir_run(&w, before);
  else
    add_llvm_run(&w);
  const Kernel *kernel = pipeline_kernel(log, pipeline);
  if (kernel && str_is_all(str_before(kernel->triton_version, '+'), is_flag_char))
    buf_printf(&w.out, "%s From Triton %.*s.\n", w.comment,
               STR_ARG(str_before(kernel->triton_version, '+')));
  if (entry->pass->failed)
    buf_printf(&w.out, "%s The pass fails on this input.\n", w.comment);
  buf_add_char(&w.out, '\n');
  add_checks(&w, before, after && after->syntax == before->syntax ? after : NULL);
  buf_add_char(&w.out, '\n');
  Str ir = before->module ? mlir_without_locations(arena, before->module) : before->text;
  buf_add(&w.out, str_trim(folders_blanked(arena, ir)));
  buf_add_char(&w.out, '\n');
  return buf_finish(&w.out, arena);
}
