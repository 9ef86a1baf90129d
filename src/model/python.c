#include "model/python.h"

#include "io/file.h"
#include "ir/source.h"

#include <errno.h>

// A root such as / would take minutes to list. Past this, only the direct lookup finds a file.
enum { MAX_LISTED_ENTRIES = 100000 };

// Breadth first, so that the limit cuts off the deepest folders.
bool python_add_root(Arena *arena, PythonFinder *finder, Str root) {
  Arena scratch = {0};
  StrVec queue = {0};
  VEC_PUSH(&scratch, &queue, arena_str(&scratch, root));
  VEC_PUSH(arena, &finder->roots, arena_str(arena, root));
  bool readable = true;
  size_t listed = 0;
  for (uint32_t i = 0; i < queue.count && listed < MAX_LISTED_ENTRIES; i++) {
    StrVec names = {0};
    readable &= folder_list(&scratch, queue.items[i].ptr, &names) || i > 0;
    listed += names.count;
    VEC_EACH (Str, name, &names) {
      Str path = path_join(&scratch, queue.items[i], *name);
      if (str_ends(*name, S(".py"))) {
        path = arena_str(arena, path);
        uint32_t *last = map_at(arena, &finder->last_by_name, path_base(path));
        VEC_PUSH(arena, &finder->same_name, *last);
        *last = finder->paths.count;
        VEC_PUSH(arena, &finder->paths, path);
      } else if (!str_eq(*name, S(".git")) && S_ISDIR(path_own_type(path.ptr))) {
        VEC_PUSH(&scratch, &queue, path);
      }
    }
  }
  arena_free(&scratch);
  return readable;
}

static unsigned shared_components(Str a, Str b) {
  unsigned count = 0;
  for (; a.len && b.len && str_eq(path_base(a), path_base(b)); count++) {
    a = str_head(a, a.len - MIN(a.len, path_base(a).len + 1));
    b = str_head(b, b.len - MIN(b.len, path_base(b).len + 1));
  }
  return count;
}

// Of equally good matches, the one nearest a root.
static Str best_listed(const PythonFinder *finder, Str path, unsigned least) {
  Str best = {0};
  for (uint32_t i = map_get(&finder->last_by_name, path_base(path)); i != NO_INDEX;
       i = finder->same_name.items[i]) {
    unsigned shared = shared_components(finder->paths.items[i], path);
    if (shared >= least) {
      least = shared;
      best = finder->paths.items[i];
    }
  }
  return best;
}

// The zero Str if there is no such file.
static Str find_moved(Arena *arena, const PythonFinder *finder, Str path) {
  // The user's own core.py must not stand in for Triton's.
  unsigned least = source_is_library(path) ? 2 : 1;
  Str listed = best_listed(finder, path, least);
  if (listed.len && path_is_file(listed.ptr))
    return listed;
  Str tail = path, dropped;
  while (str_next(&tail, '/', &dropped) && str_count_char(tail, '/') + 1 >= least)
    VEC_EACH (const Str, root, &finder->roots) {
      Str moved = path_join(arena, *root, tail);
      if (path_is_file(moved.ptr))
        return moved;
    }
  return (Str){0};
}

// Whoever sent the copies chose their names, so none may lead out of the folder: links are not
// followed, and `..` is spelt `__`.
static Str read_copy(Arena *arena, const PythonCopies *copies, Str path) {
  Str copy = copies->folder;
  path = arena_printf(arena, "%.*s.txt", STR_ARG(path));
  for (Str part; !S_ISLNK(path_own_type(copy.ptr));) {
    if (!str_next(&path, '/', &part))
      return members_read(arena, copies->members, copy, PYTHON_MAX_BYTES);
    copy = part.len ? path_join(arena, copy, str_eq(part, S("..")) ? S("__") : part) : copy;
  }
  return (Str){0};
}

// Captures may lie within one another.
static const PythonCopies *copies_for(const PythonFinder *finder, Str input) {
  const PythonCopies *best = NULL;
  VEC_EACH (const PythonCopies, copies, &finder->copies) {
    Str rest = input;
    if (str_eat(&rest, copies->scope) && (!rest.len || rest.ptr[0] == '/') &&
        (!best || copies->scope.len > best->scope.len))
      best = copies;
  }
  return best;
}

// Where the input's time is unknown, as for a pipe, nothing speaks for an edit.
static bool is_older(const char *path, const char *input) {
  struct stat a, b;
  if (stat(path, &a) != 0 || stat(input, &b) != 0)
    return true;
  return a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec < b.st_mtim.tv_sec
                                              : a.st_mtim.tv_nsec <= b.st_mtim.tv_nsec;
}

Str python_locate(Arena *arena, const PythonFinder *finder, Str path) {
  Str moved = find_moved(arena, finder, path);
  return moved.ptr ? moved : arena_str(arena, path);
}

FoundPython python_find(Arena *arena, const PythonFinder *finder, Str path, const char *input,
                        Warnings *warnings) {
  enum { MAX_PATH = 4096 };
  if (finder->disabled || !str_ends(path, S(".py")) || path.len > MAX_PATH ||
      str_find_char(path, '\0') != STR_NONE)
    return (FoundPython){0};
  const PythonCopies *copies = copies_for(finder, str_of(input));
  Str text = copies ? read_copy(arena, copies, path) : (Str){0};
  if (text.ptr)
    return (FoundPython){text, .is_copy = true};
  Str found = python_locate(arena, finder, path);
  text = file_read(arena, found.ptr, PYTHON_MAX_BYTES);
  if (!text.ptr && errno == EFBIG)
    warn_harmless(warnings, "%s: larger than the limit of 16 MiB for a Python file", found.ptr);
  return (FoundPython){text, .is_in_place = str_eq(found, path) && str_starts(path, S("/")),
                       .is_older = is_older(found.ptr, input)};
}
