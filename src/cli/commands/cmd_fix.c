#include "cli/compile_options.h"
#include "cli/print/fix_print.h"
#include "io/file.h"
#include "io/ownership.h"
#include "io/signals.h"
#include "query/fix_json.h"

#include <errno.h>
#include <unistd.h>

// All of them or none. Returns why not, or the zero Str.
static Str write_files(Arena *arena, const Patches *patches) {
  // Compiling takes a while, in which the user may have saved one.
  VEC_EACH (const PatchedFile, file, &patches->files) {
    const char *path = file->path.ptr;
    if (!str_eq(file_read(arena, path, INT32_MAX), file->before))
      return arena_printf(arena, "%s has just changed, so nothing was applied", path);
    if (access(path, W_OK) != 0 || access(arena_str(arena, path_folder(file->path)).ptr, W_OK) != 0)
      return arena_printf(arena, "cannot write %s: %s; nothing was applied", path, strerror(errno));
  }
  Str error = {0};
  sigset_t before;
  signals_hold(&before);
  VEC_EACH (const PatchedFile, file, &patches->files)
    if (!error.len && !owned_write(OUTPUT_PATCHED, file->path.ptr, &file->after, 1)) {
      error = arena_printf(arena, "cannot write %s: %s", file->path.ptr, strerror(errno));
      for (const PatchedFile *written = patches->files.items; written < file; written++)
        file_replace(written->path.ptr, &written->before, 1);
    }
  signals_release(&before);
  return error;
}

// Whether any has changed otherwise than by an earlier --apply.
static bool tell_of_changed_files(Cli *cli, const Patches *patches) {
  bool is_edited = false;
  VEC_EACH (const Str, path, &patches->changed_files.texts) {
    bool is_patched = file_is_owned(OUTPUT_PATCHED, path->ptr);
    is_edited |= !is_patched;
    cli_note(cli,
             is_patched ? "irlens: %s is patched already. Capture again to look for more."
                        : "irlens: %s has changed since the capture, so it gets no patch. Capture "
                          "again.",
             path->ptr);
  }
  return is_edited;
}

static void tell_outcome(Cli *cli, const Patches *patches, bool is_applied) {
  uint32_t count = 0;
  VEC_EACH (const Patch, patch, &patches->patches)
    count += patch->is_selected;
  const char *noun = count == 1 ? "patch" : "patches", *them = count == 1 ? "it" : "them";
  if (is_applied)
    VEC_EACH (const PatchedFile, file, &patches->files)
      cli_note(cli, "irlens: patched %s", file->path.ptr);
  else if (count && !patches->is_proved)
    cli_note(cli, "irlens: %u unverified %s, which --apply does not write.", count, noun);
  else if (count && !cli_flag(cli, "apply"))
    cli_note(cli, "irlens: %u verified %s. --apply writes %s, and so does `git apply` in %s", count,
             noun, them, patches->root.ptr);
  else if (!count && !patches->changed_files.texts.count)
    cli_note(cli, "irlens: nothing to patch.");
}

static int run(Cli *cli) {
  KernelSet set = cli_kernels(cli, cli_load_operands(cli));
  const Patches *patches = cli_find_patches(cli, set);
  bool is_asked = cli_flag(cli, "apply") && patches->files.count;
  Str error = is_asked && patches->is_proved ? write_files(&cli->arena, patches) : (Str){0};
  bool is_applied = is_asked && patches->is_proved && !error.len;
  if (cli->json) {
    json_patches(cli_json(cli), set.model, patches, is_applied);
  } else {
    print_diff_of_patches(&cli->out, patches);
    term_flush(&cli->out);
    Term notes = term_open(STDERR_FILENO);
    if (patches->diff.len && notes.columns && cli->out.columns)
      term_newline(&notes);
    print_patch_notes(cli, &notes, set.model, patches);
    term_close(&notes);
    tell_outcome(cli, patches, is_applied);
  }
  if (error.len)
    cli_error(cli, "%s", error.ptr);
  bool is_refused = tell_of_changed_files(cli, patches);
  return is_refused || (is_asked && !is_applied) ? STATUS_FOUND : STATUS_OK;
}

const Command command_fix = {
    .name = "fix",
    .rank = 13,
    .usage = "PATH... [--apply] [--python P] [--allow-promises]",
    .summary = "print patches for the findings, proved by recompiling",
    .description =
        "Prints one diff for `git apply`, and on stderr each patch's safety and effect. A patch "
        "is\n"
        "verified if every recorded variant compiles with it, its finding is gone, and spills,\n"
        "occupancy, shared memory, pipelining and the estimated time are no worse.\n"
        "\n"
        "This runs the kernels' Python from the capture, so use it only on captures that you "
        "trust.\n"
        "The exit status is 1 if a file has changed since the capture, or if --apply could not\n"
        "apply the patches.\n",
    .examples = "irlens fix irlens-capture\n"
                "irlens fix irlens-capture --apply --python .venv/bin/python\n",
    .shared = TAKES_ALL,
    .options = (const Option[]){{"apply", NULL, NULL, "write the verified patches to their files"},
                                PYTHON_OPTION,
                                PROMISES_OPTION,
                                CARD_OPTION,
                                {0}},
    .run = run,
};
