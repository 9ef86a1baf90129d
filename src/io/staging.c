#include "io/staging.h"

#include "io/file.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

// A file may be added or renamed meanwhile, but only a few times before its writer fails.
static void remove_while_written(const void *path) {
  enum { MAX_TRIES = 1000 };
  for (unsigned i = 0; i < MAX_TRIES && access(path, F_OK) == 0; i++)
    file_remove_tree(path);
}

// A folder that exists is filled from within, because it may be a mount point, its parent may be
// read-only, and its owner and mode should stay.
bool staging_open(Arena *arena, Staging *staging, Str target) {
  staging->target = target = arena_str(arena, path_trimmed(target));
  staging->is_inside = access(target.ptr, F_OK) == 0;
  Str folder = staging->is_inside ? target : path_folder(target);
  staging->path = path_temporary(arena, folder);
  signals_hold(&staging->before);
  if (folder_make(arena, folder) && mkdir(staging->path.ptr, 0777) == 0) {
    staging->watch = (SignalWatch){remove_while_written, staging->path.ptr};
    signals_watch(&staging->watch, &staging->before);
    return true;
  }
  signals_release(&staging->before);
  return false;
}

typedef struct {
  const char *from, *to;
} Move;

typedef struct {
  Arena arena;
  VEC(Move) done; // to take back after a failure
} Mover;

static bool move(Mover *mover, Str from, Str to) {
  if (rename(from.ptr, to.ptr) != 0)
    return false;
  VEC_PUSH(&mover->arena, &mover->done, (Move){from.ptr, to.ptr});
  return true;
}

static bool merge(Mover *mover, Str from, Str to, Str staying) {
  StrVec names = {0};
  bool done = folder_list(&mover->arena, from.ptr, &names);
  VEC_EACH (const Str, name, &names) {
    Str source = path_join(&mover->arena, from, *name), goal = path_join(&mover->arena, to, *name);
    if (done && !str_eq(source, staying))
      done = path_is_folder(source.ptr) && path_is_folder(goal.ptr)
                 ? merge(mover, source, goal, staying)
                 : move(mover, source, goal);
  }
  return done;
}

static void remove_emptied_folders(Arena *arena, Str top, Str name) {
  do
    name = path_folder(name);
  while (!str_eq(name, S(".")) && rmdir(path_join(arena, top, name).ptr) == 0);
}

// What is replaced only moves aside, which is quick and can be undone.
bool folder_move_in(Str from, Str to, StrVec replaced) {
  Mover mover = {0};
  Arena *arena = &mover.arena;
  Str aside = path_temporary(arena, from);
  bool done = mkdir(aside.ptr, 0777) == 0;
  for (uint32_t i = 0; done && i < replaced.count; i++) {
    Str path = path_join(arena, to, replaced.items[i]);
    done = path_is_folder(path.ptr) ||
           move(&mover, path, arena_printf(arena, "%s/%u", aside.ptr, i)) || errno == ENOENT;
  }
  done = done && merge(&mover, from, to, aside);
  int error = errno;
  for (uint32_t i = mover.done.count; !done && i-- > 0;)
    rename(mover.done.items[i].to, mover.done.items[i].from);
  for (uint32_t i = 0; done && i < replaced.count; i++)
    remove_emptied_folders(arena, to, replaced.items[i]);
  arena_free(arena);
  errno = error;
  return done;
}

bool staging_commit(Staging *staging, StrVec replaced) {
  signals_end_watch(&staging->watch);
  if (signals_are_waiting()) {
    errno = EINTR;
    return false;
  }
  return staging->is_inside ? folder_move_in(staging->path, staging->target, replaced)
                            : rename(staging->path.ptr, staging->target.ptr) == 0;
}

void staging_close(Staging *staging) {
  signals_end_watch(&staging->watch);
  int error = errno;
  file_remove_tree(staging->path.ptr);
  errno = error;
  signals_release(&staging->before);
}
