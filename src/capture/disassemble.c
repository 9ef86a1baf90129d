#include "capture/disassemble.h"

#include "base/pool.h"
#include "io/file.h"
#include "model/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  Disassembly work;
  Str *errors; // in step with its cubins
} Job;

static const char *sass_path(Arena *arena, Str cubin) {
  return arena_printf(arena, "%.*s.sass", STR_ARG(str_head(cubin, cubin.len - strlen(".cubin"))))
      .ptr;
}

StrVec disassemble_pending(Arena *arena, Str folder) {
  Str processes = path_join(arena, folder, S(CAPTURE_PROCESSES));
  StrVec files = folder_files(arena, processes), cubins = {0};
  VEC_EACH (const Str, file, &files) {
    Str path = path_join(arena, processes, *file);
    if (str_ends(path, S(".cubin")) && !path_is_file(sass_path(arena, path)))
      VEC_PUSH(arena, &cubins, path);
  }
  return cubins;
}

// Its wait status, or -1 with errno set.
static int run_tool(const char *const *argv, int out, int err) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  pid_t child;
  int status, error = posix_spawn(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return !error && waitpid(child, &status, 0) == child ? status : -1;
}

static Str read_back(Arena *arena, int fd) {
  return file_read(arena, arena_printf(arena, "/proc/self/fd/%d", fd).ptr, INT32_MAX);
}

// Why it failed, or the zero Str.
static Str write_sass(Arena *arena, const char *tool, Str cubin, int out, int err) {
  int status = run_tool((const char *[]){tool, "-c", "-g", "-gi", cubin.ptr, NULL}, out, err);
  if (status < 0)
    return str_of(strerror(errno));
  if (status) {
    Str printed = str_trim(read_back(arena, err)), first;
    return str_next_line(&printed, &first) ? first
           : WIFSIGNALED(status)           ? str_of(strsignal(WTERMSIG(status)))
                                           : arena_printf(arena, "status %d", WEXITSTATUS(status));
  }
  Str text = read_back(arena, out);
  return file_replace(sass_path(arena, cubin), &text, 1) ? (Str){0} : str_of(strerror(errno));
}

static void run_task(void *context, const Task *task) {
  const Job *job = context;
  int out = memfd_create("sass", MFD_CLOEXEC), err = memfd_create("errors", MFD_CLOEXEC);
  Str error =
      write_sass(task->scratch, job->work.tool, job->work.cubins.items[task->index], out, err);
  if (error.len)
    job->errors[task->index] = arena_str(task->results, error);
  close(out);
  close(err);
}

void disassemble(Arena *arena, Disassembly work, unsigned jobs, Warnings *warnings) {
  StrVec cubins = work.cubins;
  Job job = {work, ARENA_NEW(arena, Str, cubins.count)};
  pool_run(jobs, cubins.count, arena, warnings, run_task, &job);
  uint32_t failures = 0, first = 0;
  for (uint32_t i = 0; i < cubins.count; i++)
    if (job.errors[i].len && !failures++)
      first = i;
  if (failures)
    warn_harmless(warnings, "%u of %u kernels have no SASS: %s failed on %.*s: %.*s", failures,
                  cubins.count, work.tool, STR_ARG(path_base(cubins.items[first])),
                  STR_ARG(job.errors[first]));
}
