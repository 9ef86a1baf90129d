#include "model/python.h"

#include "io/file.h"
#include "io/text.h"
#include "ir/source.h"

#include <errno.h>
#include <sys/stat.h>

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
      struct stat status;
      if (str_ends(*name, S(".py"))) {
        path = arena_str(arena, path);
        uint32_t *last = map_at(arena, &finder->last_by_name, path_base(path));
        VEC_PUSH(arena, &finder->same_name, *last);
        *last = finder->paths.count;
        VEC_PUSH(arena, &finder->paths, path);
      } else if (!str_eq(*name, S(".git")) && lstat(path.ptr, &status) == 0 &&
                 S_ISDIR(status.st_mode)) {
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

// These two return the zero Str if there is no such file.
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

static bool is_link(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

// Whoever sent the copies chose their names, so none may lead out of the folder: links are not
// followed, and `..` is spelt `__`.
static Str find_copy(Arena *arena, Str folder, Str path) {
  Str copy = folder;
  path = arena_printf(arena, "%.*s.txt", STR_ARG(path));
  for (Str part; !is_link(copy.ptr);) {
    if (!str_next(&path, '/', &part))
      return path_is_file(copy.ptr) ? copy : (Str){0};
    copy = path_join(arena, copy, str_eq(part, S("..")) ? S("__") : part);
  }
  return (Str){0};
}

Str python_read(Arena *arena, const PythonFinder *finder, Str path, Warnings *warnings) {
  enum { MAX_PATH = 4096 };
  if (!str_ends(path, S(".py")) || path.len > MAX_PATH || str_find_char(path, '\0') != STR_NONE)
    return (Str){0};
  Str found = {0};
  for (uint32_t i = 0; i < finder->copies.count && !found.ptr; i++)
    found = find_copy(arena, finder->copies.items[i], path);
  found = found.ptr ? found : find_moved(arena, finder, path);
  found = found.ptr ? found : arena_str(arena, path);
  Str text = file_read(arena, found.ptr, PYTHON_MAX_BYTES);
  if (!text.ptr && errno == EFBIG)
    warn(warnings, "%s: larger than the limit of 16 MiB for a Python file", found.ptr);
  return text;
}

PythonText python_text(Arena *arena, Str text, uint32_t first_line) {
  if (!text.ptr)
    return (PythonText){0};
  PythonText python = {.first_line = first_line, .text = text_unix_copy(arena, text)};
  for (Str rest = python.text, line; str_next_line(&rest, &line);)
    VEC_PUSH(arena, &python.lines, line);
  return python;
}

Str python_line(const PythonText *python, uint32_t line) {
  bool inside = line >= python->first_line && line - python->first_line < python->lines.count;
  return inside ? python->lines.items[line - python->first_line] : (Str){0};
}

static bool is_name_char(char c) {
  return char_is_word(c) || (unsigned char)c >= 0x80;
}

// A parameter's name is the first word after the opening bracket or a comma of its own depth.
StrVec python_parameters(Arena *arena, const PythonText *python, uint32_t line) {
  Str def;
  while ((def = python_line(python, line++)).ptr && !str_starts(str_trim(def), S("def ")))
    continue;
  Str rest = def.ptr ? str_after(str_between(def.ptr, str_end(python->text)), S("(")) : def;
  StrVec names = {0};
  bool expects_name = true;
  for (unsigned depth = 1; rest.ptr && rest.len && depth;) {
    char c = rest.ptr[0];
    if (expects_name && is_name_char(c)) {
      VEC_PUSH(arena, &names, str_take_while(&rest, is_name_char));
      expects_name = false;
      continue;
    }
    rest = str_drop(rest, 1);
    if (c == '#' || c == '"' || c == '\'')
      rest = str_drop(rest, str_before(rest, (char)(c == '#' ? '\n' : c)).len + 1);
    depth += c == '(' || c == '[' || c == '{';
    depth -= c == ')' || c == ']' || c == '}';
    expects_name |= c == ',' && depth == 1;
  }
  return names;
}
