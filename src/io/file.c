#include "io/file.h"

#include "base/buf.h"
#include "base/order.h"
#include "io/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

Str path_base(Str path) {
  size_t slash = str_find_last_char(path, '/');
  return slash == STR_NONE ? path : str_drop(path, slash + 1);
}

static Str without_compression(Str name) {
  static const Str endings[] = {S_INIT(".gz"),   S_INIT(".zst"), S_INIT(".xz"), S_INIT(".bz2"),
                                S_INIT(".lzma"), S_INIT(".lz4"), S_INIT(".lz"), S_INIT(".Z")};
  size_t dot = str_find_last_char(name, '.');
  return str_is_any(str_drop(name, dot), endings, COUNT_OF(endings)) ? str_head(name, dot) : name;
}

Str path_stem(Str path) {
  Str name = without_compression(path_base(path));
  return str_head(name, str_find_last_char(name, '.'));
}

Str path_extension(Str path) {
  return str_drop(without_compression(path_base(path)), path_stem(path).len + 1);
}

Str path_folder(Str path) {
  size_t slash = str_find_last_char(path, '/');
  return slash == STR_NONE ? S(".") : str_head(path, MAX(slash, 1));
}

Str path_trimmed(Str path) {
  while (path.len > 1 && str_ends(path, S("/")))
    path.len--;
  return path;
}

Str path_join(Arena *arena, Str folder, Str name) {
  if (!folder.len || str_starts(name, S("/")))
    return arena_str(arena, name);
  return arena_printf(arena, "%.*s%s%.*s", STR_ARG(folder), str_ends(folder, S("/")) ? "" : "/",
                      STR_ARG(name));
}

Str path_normal(Arena *arena, Str path) {
  Buf out = {0};
  bool is_absolute = str_starts(path, S("/"));
  if (is_absolute)
    buf_add_char(&out, '/');
  size_t fixed = out.len; // what no `..` takes away
  for (Str name; str_next(&path, '/', &name);) {
    bool goes_up = str_eq(name, S(".."));
    if (goes_up && out.len > fixed) {
      out.len = str_find_last_char(str_head(buf_str(&out), out.len - 1), '/') + 1;
    } else if (name.len && !str_eq(name, S(".")) && !(goes_up && is_absolute)) {
      buf_printf(&out, "%.*s/", STR_ARG(name));
      fixed = goes_up ? out.len : fixed;
    }
  }
  out.len -= out.len > 1;
  return buf_finish(&out, arena);
}

Str path_temporary(Arena *arena, Str folder) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return path_join(arena, folder,
                   arena_printf(arena, "irlens-%ld-%ld.tmp", (long)getpid(), now.tv_nsec));
}

bool path_is_file(const char *path) {
  return file_size(path, SIZE_MAX) >= 0;
}

bool path_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

mode_t path_own_type(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

Str path_resolved_folder(Arena *arena, const char *path) {
  char *resolved = realpath(path, NULL);
  Str text = resolved ? arena_printf(arena, "%s%s", resolved, resolved[1] ? "/" : "") : (Str){0};
  free(resolved);
  return text;
}

bool folder_make(Arena *arena, Str path) {
  for (size_t end = 1; end <= path.len; end++)
    if ((end == path.len || path.ptr[end] == '/') &&
        mkdir(arena_str(arena, str_head(path, end)).ptr, 0777) != 0 && errno != EEXIST)
      return false;
  return true;
}

bool folder_list(Arena *arena, const char *path, StrVec *names) {
  DIR *folder = opendir(path);
  if (!folder)
    return false;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    Str name = str_of(entry->d_name);
    if (!str_eq(name, S(".")) && !str_eq(name, S("..")))
      VEC_PUSH(arena, names, arena_str(arena, name));
  }
  closedir(folder);
  VEC_SORT(names, order_strs);
  return true;
}

StrVec folder_files(Arena *arena, Str folder) {
  StrVec files = {0}, queue = {0};
  VEC_PUSH(arena, &queue, S(""));
  for (uint32_t i = 0; i < queue.count; i++) {
    StrVec names = {0};
    folder_list(arena, path_join(arena, folder, queue.items[i]).ptr, &names);
    VEC_EACH (const Str, name, &names) {
      Str path = path_join(arena, queue.items[i], *name);
      mode_t type = path_own_type(path_join(arena, folder, path).ptr);
      if (type)
        VEC_PUSH(arena, S_ISDIR(type) ? &queue : &files, path);
    }
  }
  return files;
}

int64_t file_size(const char *path, size_t limit) {
  struct stat status;
  if (stat(path, &status) != 0)
    return -1;
  if (S_ISREG(status.st_mode) && (uint64_t)status.st_size <= limit)
    return status.st_size;
  errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
  return -1;
}

Str file_read(Arena *arena, const char *path, size_t limit) {
  int64_t size = file_size(path, limit);
  FILE *file = size < 0 ? NULL : fopen(path, "rbe");
  if (!file)
    return (Str){0};
  char *bytes = arena_bytes(arena, (size_t)size);
  Str text = {bytes, fread(bytes, 1, (size_t)size, file)};
  fclose(file);
  return text;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

bool file_remove_tree(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 ||
         errno == ENOENT;
}

bool file_write_all(int fd, Str bytes) {
  while (bytes.len) {
    ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.ptr, bytes.len));
    if (written < 0)
      return false;
    bytes = str_drop(bytes, (size_t)written);
  }
  return true;
}

bool file_is_out_of_room(int error) {
  return error == ENOSPC || error == EDQUOT || error == EFBIG;
}

static bool write_and_close(int fd, const Str *parts, size_t count) {
  if (fd < 0)
    return false;
  size_t done = 0;
  while (done < count && file_write_all(fd, parts[done]))
    done++;
  int error = errno;
  if (close(fd) != 0)
    return false;
  errno = error;
  return done == count;
}

bool file_replace(const char *path, const Str *parts, size_t count) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode))
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC), parts, count);

  sigset_t before;
  signals_hold(&before);
  Arena scratch = {0};
  char *linked = realpath(path, NULL);
  const char *target = linked ? linked : path;
  const char *temporary = path_temporary(&scratch, path_folder(str_of(target))).ptr;
  int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (exists && fd >= 0)
    fchmod(fd, status.st_mode & 0777);
  bool done =
      write_and_close(fd, parts, count) && !signals_are_waiting() && rename(temporary, target) == 0;
  int error = errno;
  if (!done && fd >= 0)
    unlink(temporary);
  free(linked);
  arena_free(&scratch);
  signals_release(&before);
  errno = error;
  return done;
}
