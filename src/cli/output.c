#include "cli/output.h"

#include "io/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// The operands, the options that name an input, and every file that was loaded.
static StrVec input_paths(Cli *cli) {
  static const char *const options[] = {"input", "procedure-checks", "source-root",
                                        "torch-trace-dir"};
  Arena *arena = &cli->arena;
  StrVec paths = {0};
  VEC_EACH (const char *, operand, &cli->operands)
    VEC_PUSH(arena, &paths, str_of(*operand));
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    StrVec values = cli_list(cli, options[i]);
    VEC_APPEND(arena, &paths, &values);
  }
  VEC_EACH (Model *, model, &cli->models)
    model_list_files(arena, *model, &paths);
  return paths;
}

static Str identity_of(Arena *arena, const struct stat *status) {
  return arena_printf(arena, "%llu %llu", (unsigned long long)status->st_dev,
                      (unsigned long long)status->st_ino);
}

// By device and inode, so that no link or redirection hides one.
static Interner input_files(Cli *cli) {
  Interner files = {0};
  StrVec paths = input_paths(cli);
  VEC_EACH (const Str, path, &paths) {
    struct stat status;
    if ((str_eq(*path, S("-")) ? fstat(STDIN_FILENO, &status) : stat(path->ptr, &status)) == 0)
      intern(&cli->arena, &files, identity_of(&cli->arena, &status));
  }
  return files;
}

static bool holds_exactly(const char *path, const Str *parts, size_t count) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++)
    size += parts[i].len;
  Arena scratch = {0};
  Str rest = file_read(&scratch, path, size);
  bool is_same = rest.ptr && rest.len == size;
  for (size_t i = 0; i < count && is_same; i++)
    is_same = str_eat(&rest, parts[i]);
  arena_free(&scratch);
  return is_same;
}

// Why `parts` may not replace what is at `path`, or NULL. A device or a pipe is written to and not
// replaced, and a folder makes the write fail.
static const char *objection(Cli *cli, const Interner *inputs, const char *path, bool is_own,
                             const Str *parts, size_t count) {
  struct stat status;
  if (stat(path, &status) != 0)
    return lstat(path, &status) == 0 ? "which is a link that leads nowhere" : NULL;
  if (!S_ISREG(status.st_mode))
    return NULL;
  if (map_get(&inputs->ids, identity_of(&cli->arena, &status)) != NO_INDEX)
    return "which is an input";
  if (is_own || !status.st_size || holds_exactly(path, parts, count))
    return NULL;
  return "which is not this command's output, or has been edited since. Remove it first, or "
         "write somewhere else";
}

bool cli_may_write(Cli *cli, OutputKind kind, const char *path, const Str *parts, size_t count) {
  if (strcmp(path, "-") == 0)
    return true;
  bool is_file = path_is_file(path);
  Interner inputs = is_file ? input_files(cli) : (Interner){0};
  const char *why =
      objection(cli, &inputs, path, is_file && file_is_owned(kind, path), parts, count);
  errno = EEXIST;
  return !why || cli_error(cli, "will not replace %s, %s", path, why);
}

bool cli_write(Cli *cli, OutputKind kind, const char *path, const Str *parts, size_t count) {
  if (strcmp(path, "-") != 0)
    return cli_may_write(cli, kind, path, parts, count) &&
           (owned_write(kind, path, parts, count) ||
            cli_error(cli, "cannot write %s: %s", path, strerror(errno)));
  for (size_t i = 0; i < count; i++)
    term_add_part(&cli->out, parts[i]);
  return true;
}

Str cli_stage(Cli *cli, Str folder) {
  Staging *staging = ARENA_NEW(&cli->arena, Staging, 1);
  if (!staging_open(&cli->arena, staging, folder))
    cli_fail(cli, "cannot write %s: %s", folder.ptr, strerror(errno));
  cli->staging = staging;
  return staging->path;
}

// The earlier files go, and the staged ones come.
static void check_commit(Cli *cli, const Staging *staging, StrVec earlier) {
  Arena scratch = {0};
  Interner inputs = input_files(cli), names = {0};
  StrVec staged = folder_files(&cli->arena, staging->path);
  VEC_EACH (const Str, name, &earlier)
    intern(&cli->arena, &names, *name);
  uint32_t going = names.texts.count;
  VEC_EACH (const Str, name, &staged)
    intern(&cli->arena, &names, *name);
  for (uint32_t i = 0; i < names.texts.count; i++, arena_reset(&scratch)) {
    const char *path = path_join(&scratch, staging->target, names.texts.items[i]).ptr;
    const char *fresh = path_join(&scratch, staging->path, names.texts.items[i]).ptr;
    bool is_file = path_is_file(path);
    Str text = i >= going && is_file ? file_read(&scratch, fresh, BLOB_MAX_BYTES) : (Str){0};
    const char *why =
        i >= going || is_file ? objection(cli, &inputs, path, i < going, &text, 1) : NULL;
    if (why)
      cli_fail(cli, "will not replace %s, %s", path, why);
  }
  arena_free(&scratch);
}

void cli_commit(Cli *cli, StrVec earlier) {
  Staging *staging = cli->staging;
  if (staging->is_inside)
    check_commit(cli, staging, earlier);
  if (!staging_commit(staging, earlier))
    cli_fail(cli, "cannot write %s: %s", staging->target.ptr, strerror(errno));
  staging_close(staging);
  cli->staging = NULL;
}

const char *cli_input_within(Cli *cli, const char *folder) {
  Str prefix = path_resolved_folder(&cli->arena, folder);
  StrVec paths = prefix.len ? input_paths(cli) : (StrVec){0};
  VEC_EACH (const Str, path, &paths)
    if (str_starts(path_resolved_folder(&cli->arena, path->ptr), prefix))
      return path->ptr;
  return NULL;
}
