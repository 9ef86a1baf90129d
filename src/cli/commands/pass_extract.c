#include "cli/commands/pass_extract.h"

#include "analysis/passes/lit_test.h"
#include "cli/output.h"
#include "io/file.h"
#include "query/output_json.h"

#include <errno.h>
#include <sys/stat.h>

enum { MAX_CHOICES_SHOWN = 12, MAX_NAME_BYTES = 80 };

static SnapshotId snapshot_wanted(const Cli *cli, const TimelineEntry *entry) {
  return cli_flag(cli, "before") ? entry->whole.before : entry->whole.after;
}

// Under --json, IR for the standard output goes inside the document.
static int write_one(Cli *cli, const char *path, Str text) {
  bool is_shown = strcmp(path, "-") == 0;
  if (!(is_shown && cli->json) && !cli_write(cli, OUTPUT_IR, path, &text, 1))
    return STATUS_UNUSABLE;
  if (cli->json)
    json_extracted(cli_json(cli), (StrVec){&(Str){path, strlen(path)}, !is_shown},
                   is_shown ? text : (Str){0});
  return STATUS_OK;
}

// The IR at the timeline's only entry, or a test made of it.
static int extract_one(Cli *cli, const PassLog *log, const Timeline *timeline, const char *path) {
  const TimelineEntry *entry = timeline->entries.items;
  SnapshotId snapshot = snapshot_wanted(cli, entry);
  Str label = pass_label(entry->pass);
  bool is_test = cli_flag(cli, "test"), is_before = cli_flag(cli, "before");
  const char *obstacle = is_test ? lit_test_obstacle(log, entry) : NULL;
  if (obstacle)
    cli_fail(cli, "cannot make a test of %.*s: %s", STR_ARG(label), obstacle);
  if (!is_test && snapshot == NO_INDEX)
    cli_fail(cli, "the log does not show the IR %s %.*s; %s", is_before ? "before" : "after",
             STR_ARG(label),
             is_before ? "give the compiler's input with --input"
                       : "--before gives the IR that it started from");
  if (entry->pass->is_partial)
    warn(&cli->warnings,
         "the log does not show all of the IR at %.*s, so parts are from other passes",
         STR_ARG(label));
  Str text = is_test ? lit_test_of(&cli->arena, log, timeline->pipeline, entry, &cli->warnings)
                     : snapshot_load(&cli->arena, log, snapshot, &cli->warnings);
  if (!text.ptr)
    cli_fail(cli, "cannot read the IR from the log");
  return write_one(cli, path, text);
}

// Names come from the log, so only their plainest characters reach the file system.
static void add_safe(Buf *name, Str text) {
  for (size_t i = 0; i < MIN(text.len, MAX_NAME_BYTES); i++)
    buf_add_char(name, (char)(char_is_word(text.ptr[i]) ? text.ptr[i] : '-'));
}

// "007-tritongpu-coalesce."
static void add_pass_name(Buf *name, const Pass *pass, uint32_t index) {
  buf_printf(name, "%03u-", index + 1);
  add_safe(name, pass_label(pass));
  buf_add_char(name, '.');
}

// name ::= (compile `-` kernel `.`)? pass-name extension
static Str file_name(Arena *arena, const Timeline *timeline, const TimelineEntry *entry,
                     uint32_t compile, DiffSyntax syntax) {
  Buf name = {0};
  if (compile) {
    buf_printf(&name, "%u-", compile);
    add_safe(&name, timeline->pipeline->kernel);
    buf_add_char(&name, '.');
  }
  add_pass_name(&name, entry->pass, entry->index);
  buf_add(&name, syntax == DIFF_MLIR ? S("mlir") : syntax == DIFF_LLVM ? S("ll") : S("txt"));
  return buf_finish(&name, arena);
}

// Returns the names of the files.
static Interner stage_all(Cli *cli, const PassLog *log, Timelines timelines, Str folder) {
  Str staging = cli_stage(cli, folder);
  Interner names = {0};
  Arena scratch = {0};
  for (uint32_t i = 0; i < timelines.count; i++)
    VEC_EACH (const TimelineEntry, entry, &timelines.items[i].entries) {
      SnapshotId snapshot = snapshot_wanted(cli, entry);
      if (snapshot == NO_INDEX)
        continue;
      Str name = file_name(&scratch, &timelines.items[i], entry, timelines.count > 1 ? i + 1 : 0,
                           snapshot_syntax(log, snapshot));
      Str text = snapshot_load(&scratch, log, snapshot, &cli->warnings);
      if (!text.ptr)
        cli_fail(cli, "cannot read the IR from the log");
      if (!owned_write(OUTPUT_IR_SERIES, path_join(&scratch, staging, name).ptr, &text, 1))
        cli_fail(cli, "cannot write %s: %s", cli->staging->target.ptr, strerror(errno));
      intern(&cli->arena, &names, name);
      arena_reset(&scratch);
    }
  arena_free(&scratch);
  return names;
}

// The index of the pass in a name that file_name could have given, or NO_INDEX.
static uint32_t pass_named_by(Str name) {
  static const Str extensions[] = {S_INIT("mlir"), S_INIT("ll"), S_INIT("txt")};
  Str stem = path_stem(name), last = str_drop(stem, str_find_last_char(stem, '.') + 1);
  Str rest = last;
  uint32_t number;
  bool fits = str_is_any(path_extension(name), extensions, COUNT_OF(extensions)) &&
              char_is_digit(name.ptr[0]) && str_take_u32(&rest, &number) &&
              last.len - rest.len >= 3 && str_starts(rest, S("-"));
  return fits ? number - 1 : NO_INDEX;
}

// Its IR before, or after it and any cleanups that follow.
static bool pass_has_ir(Cli *cli, const PassLog *log, const Pipeline *pipeline, uint32_t index,
                        Str text) {
  Arena scratch = {0};
  const Pass *pass = &pipeline->passes.items[index];
  bool found = str_eq(text, snapshot_load(&scratch, log, pass->whole.before, &cli->warnings));
  do {
    arena_reset(&scratch);
    found = found || str_eq(text, snapshot_load(&scratch, log, pass->whole.after, &cli->warnings));
  } while (++pass <= VEC_LAST(&pipeline->passes) &&
           (pass_is_cleanup(pass) || pass->parent != NO_INDEX));
  arena_free(&scratch);
  return found;
}

static bool is_from_log(Cli *cli, const PassLog *log, Str path) {
  Arena scratch = {0};
  uint32_t index = pass_named_by(path_base(path));
  Str text = file_read(&scratch, path.ptr, BLOB_MAX_BYTES);
  bool found = false;
  VEC_EACH (const Pipeline, pipeline, &log->pipelines)
    if (!found && text.len && index < pipeline->passes.count) {
      Buf name = {0};
      add_pass_name(&name, &pipeline->passes.items[index], index);
      found = str_contains(path_base(path), buf_finish(&name, &scratch)) &&
              pass_has_ir(cli, log, pipeline, index, text);
    }
  arena_free(&scratch);
  return found;
}

static bool names_a_pass(const PassLog *log, Str name) {
  Buf label = {0};
  bool found = false;
  VEC_EACH (const Pipeline, pipeline, &log->pipelines)
    VEC_EACH (const Pass, pass, &pipeline->passes) {
      label.len = 0;
      buf_add_char(&label, '-');
      add_safe(&label, pass_label(pass));
      found = found || str_ends(path_stem(name), buf_str(&label));
    }
  buf_free(&label);
  return found;
}

// A folder holds the IR of one log. Single passes of that log may be added to it one by one.
static StrVec list_replaced(Cli *cli, const PassLog *log, Str folder, const Interner *staged) {
  StrVec names = {0}, replaced = {0};
  folder_list(&cli->arena, folder.ptr, &names);
  VEC_EACH (const Str, name, &names) {
    Str path = path_join(&cli->arena, folder, *name);
    if (pass_named_by(*name) == NO_INDEX)
      continue;
    bool is_staged = map_get(&staged->ids, *name) != NO_INDEX;
    if (file_is_owned(OUTPUT_IR_SERIES, path.ptr)) {
      if (is_staged || !cli_flag(cli, "pass") || !is_from_log(cli, log, path))
        VEC_PUSH(&cli->arena, &replaced, *name);
    } else if (!is_staged && names_a_pass(log, *name) && !is_from_log(cli, log, path)) {
      cli_fail(cli,
               "%s would pass for this log's IR, and is not; move it, or name another "
               "folder",
               path.ptr);
    }
  }
  return replaced;
}

static int extract_all(Cli *cli, const PassLog *log, Timelines timelines, Str folder) {
  Interner staged = stage_all(cli, log, timelines, folder);
  cli_commit(cli, list_replaced(cli, log, cli->staging->target, &staged));
  uint32_t written = staged.texts.count;
  if (cli->json) {
    VEC_EACH (Str, name, &staged.texts)
      *name = path_join(&cli->arena, folder, *name);
    json_extracted(cli_json(cli), staged.texts, (Str){0});
  }
  cli_note(cli, "wrote %u file%s to %s", written, plural_s(written), folder.ptr);
  return STATUS_OK;
}

_Noreturn static void ask_for_one(Cli *cli, Timelines timelines) {
  Buf choices = {0};
  uint32_t found = 0;
  for (uint32_t i = 0; i < timelines.count; i++)
    VEC_EACH (const TimelineEntry, entry, &timelines.items[i].entries)
      if (found++ < MAX_CHOICES_SHOWN)
        buf_printf(&choices, "\n  %.*s  %u  %.*s", STR_ARG(timelines.items[i].pipeline->kernel),
                   entry->index + 1, STR_ARG(pass_label(entry->pass)));
  cli_fail(cli, "%u runs match; choose one with --pass NUMBER%s%s:%s", found,
           timelines.count > 1 ? " and --kernel or --compile" : "",
           cli_flag(cli, "test") ? "" : ", or extract them all to a FOLDER/",
           buf_finish(&choices, &cli->arena).ptr);
}

int extract_passes(Cli *cli, const PassLog *log, Timelines timelines) {
  Str path = cli_text(cli, "extract");
  struct stat status;
  bool is_folder =
      str_ends(path, S("/")) || (stat(path.ptr, &status) == 0 && S_ISDIR(status.st_mode));
  if (is_folder && cli_flag(cli, "test"))
    cli_usage_error(cli, "a test is one file, and %s is a folder", path.ptr);
  bool wants_all = is_folder || !cli_flag(cli, "pass");
  if (wants_all && str_eq(path, S("-")))
    cli_usage_error(cli, "choose a pass with --pass");
  if (wants_all)
    return extract_all(cli, log, timelines, path);
  if (timelines.count > 1 || timelines.items[0].entries.count > 1)
    ask_for_one(cli, timelines);
  return extract_one(cli, log, timelines.items, path.ptr);
}
