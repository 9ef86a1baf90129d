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

static bool refuse(Cli *cli, const char *path, const char *why) {
  errno = EEXIST;
  return !cli_fail(cli, "will not replace %s, %s", path, why);
}

static bool is_no_input(Cli *cli, const Interner *inputs, const char *path) {
  struct stat status;
  return stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
         map_get(&inputs->ids, identity_of(&cli->arena, &status)) == NO_INDEX ||
         refuse(cli, path, "which is an input");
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

// A device or a pipe is written to and not replaced, and a folder makes the write fail.
static bool loses_nothing(Cli *cli, const char *path, const Str *parts, size_t count) {
  struct stat status;
  if (stat(path, &status) != 0)
    return lstat(path, &status) != 0 || refuse(cli, path, "which is a link that leads nowhere");
  return !S_ISREG(status.st_mode) || !status.st_size || holds_exactly(path, parts, count) ||
         refuse(cli, path,
                "which is not this command's output, or has been edited since. Remove it first, or "
                "write somewhere else");
}

bool cli_may_write(Cli *cli, OutputKind kind, const char *path, const Str *parts, size_t count) {
  if (strcmp(path, "-") == 0)
    return true;
  Interner inputs = path_is_file(path) ? input_files(cli) : (Interner){0};
  return is_no_input(cli, &inputs, path) &&
         (file_is_owned(kind, path) || loses_nothing(cli, path, parts, count));
}

static bool cannot_write(Cli *cli, const char *path) {
  return !cli_fail(cli, "cannot write %s: %s", path, strerror(errno));
}

bool cli_write(Cli *cli, OutputKind kind, const char *path, const Str *parts, size_t count) {
  if (strcmp(path, "-") != 0)
    return cli_may_write(cli, kind, path, parts, count) &&
           (owned_write(kind, path, parts, count) || cannot_write(cli, path));
  for (size_t i = 0; i < count; i++)
    term_add_part(&cli->out, parts[i]);
  return true;
}

static bool may_commit(Cli *cli, const Staging *staging, StrVec earlier) {
  Arena *arena = &cli->arena, scratch = {0};
  Interner inputs = input_files(cli), going = {0};
  bool may = true;
  VEC_EACH (const Str, name, &earlier) {
    may = may && is_no_input(cli, &inputs, path_join(arena, staging->target, *name).ptr);
    intern(arena, &going, *name);
  }
  StrVec staged = folder_files(arena, staging->path);
  for (uint32_t i = 0; may && i < staged.count; i++, arena_reset(&scratch)) {
    const char *path = path_join(&scratch, staging->target, staged.items[i]).ptr;
    if (map_get(&going.ids, staged.items[i]) != NO_INDEX)
      continue;
    Str text = path_is_file(path)
                   ? file_read(&scratch, path_join(&scratch, staging->path, staged.items[i]).ptr,
                               BLOB_MAX_BYTES)
                   : (Str){0};
    may = is_no_input(cli, &inputs, path) && loses_nothing(cli, path, &text, 1);
  }
  arena_free(&scratch);
  return may;
}

bool cli_commit(Cli *cli, Staging *staging, StrVec earlier) {
  if (staging->is_inside && !may_commit(cli, staging, earlier))
    return false;
  return staging_commit(staging, earlier) ||
         (errno != EINTR && cannot_write(cli, staging->target.ptr));
}

const char *cli_input_within(Cli *cli, const char *folder) {
  Str prefix = path_resolved_folder(&cli->arena, folder);
  StrVec paths = prefix.len ? input_paths(cli) : (StrVec){0};
  VEC_EACH (const Str, path, &paths)
    if (str_starts(path_resolved_folder(&cli->arena, path->ptr), prefix))
      return path->ptr;
  return NULL;
}
