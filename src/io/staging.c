#include "io/staging.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const int held_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};

bool folder_make(Arena *arena, Str path) {
  for (size_t end = 1; end <= path.len; end++)
    if ((end == path.len || path.ptr[end] == '/') &&
        mkdir(arena_str(arena, str_head(path, end)).ptr, 0777) != 0 && errno != EEXIST)
      return false;
  return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

static void remove_tree(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// An ignored signal would still count as pending while it is blocked.
static void hold_signals(sigset_t *before) {
  sigset_t held;
  sigemptyset(&held);
  for (size_t i = 0; i < COUNT_OF(held_signals); i++) {
    struct sigaction action;
    if (sigaction(held_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&held, held_signals[i]);
  }
  pthread_sigmask(SIG_BLOCK, &held, before);
}

bool staging_open(Arena *arena, Staging *staging, Str target) {
  while (target.len > 1 && str_ends(target, S("/")))
    target.len--;
  char *resolved = realpath(arena_str(arena, target).ptr, NULL);
  staging->target = arena_str(arena, resolved ? str_of(resolved) : target);
  free(resolved);
  staging->path = arena_printf(arena, "%s.%ld.tmp", staging->target.ptr, (long)getpid());
  hold_signals(&staging->before);
  if (folder_make(arena, path_folder(staging->target)) && mkdir(staging->path.ptr, 0777) == 0)
    return true;
  int error = errno;
  pthread_sigmask(SIG_SETMASK, &staging->before, NULL);
  errno = error;
  return false;
}

// Some file systems, NFS among them, cannot swap two names in one step.
static bool swap_in_steps(const Staging *staging) {
  Arena scratch = {0};
  const char *aside = arena_printf(&scratch, "%s.old", staging->path.ptr).ptr;
  bool moved = rename(staging->target.ptr, aside) == 0;
  bool done = moved && rename(staging->path.ptr, staging->target.ptr) == 0;
  int error = errno;
  if (moved)
    rename(aside, done ? staging->path.ptr : staging->target.ptr);
  arena_free(&scratch);
  errno = error;
  return done;
}

bool staging_commit(Staging *staging, bool replaces) {
  if (rename(staging->path.ptr, staging->target.ptr) == 0)
    return true;
  if (!replaces || (errno != ENOTEMPTY && errno != EEXIST))
    return false;
  return renameat2(AT_FDCWD, staging->path.ptr, AT_FDCWD, staging->target.ptr, RENAME_EXCHANGE) ==
             0 ||
         swap_in_steps(staging);
}

void staging_close(Staging *staging) {
  remove_tree(staging->path.ptr);
  pthread_sigmask(SIG_SETMASK, &staging->before, NULL);
}

bool staging_is_interrupted(void) {
  sigset_t pending;
  sigpending(&pending);
  for (size_t i = 0; i < COUNT_OF(held_signals); i++)
    if (sigismember(&pending, held_signals[i]))
      return true;
  return false;
}
