// Paths, folders, and whole files.
#pragma once

#include "base/warnings.h"

#include <sys/stat.h>

// "k.ttir.gz" has the base name "k.ttir.gz", the stem "k" and the extension "ttir".
Str path_base(Str path);
Str path_stem(Str path);
Str path_extension(Str path);
// "." for a path without a slash.
Str path_folder(Str path);
// Without the slashes at its end.
Str path_trimmed(Str path);
// Ends in NUL. An absolute `name`, or an empty `folder`, gives `name` alone.
Str path_join(Arena *arena, Str folder, Str name);
// Without `.` and `NAME/..`, by its text alone. Nothing leads above the root.
Str path_normal(Arena *arena, Str path);
// A name in `folder` that nothing has, even after a run with this process id was killed there.
Str path_temporary(Arena *arena, Str folder);
// These two follow a link. A file is a regular one.
bool path_is_file(const char *path);
bool path_is_folder(const char *path);
// For S_ISLNK and the like; 0 if nothing is there.
mode_t path_own_type(const char *path);
// Absolute, without links, and ending in a slash. The zero Str if it does not exist.
Str path_resolved_folder(Arena *arena, const char *path);

// Makes a folder and those above it. False, with errno set, on failure.
bool folder_make(Arena *arena, Str path);
// The names in a folder, sorted, without "." and "..". False, with errno set, on failure.
bool folder_list(Arena *arena, const char *path, StrVec *names);
// The paths within `folder` of all below it that is no folder. Links are not followed.
StrVec folder_files(Arena *arena, Str folder);

// Of a regular file. Else -1, with errno set: EFBIG past `limit` bytes.
int64_t file_size(const char *path, size_t limit);
// The zero Str, with errno set in the same way, on failure.
Str file_read(Arena *arena, const char *path, size_t limit);
// A file, or a folder and all in it; links are not followed. True also if there was none.
bool file_remove_tree(const char *path);
// False, with errno set, on failure.
bool file_write_all(int fd, Str bytes);
// Whether an errno says that the disk, a quota or the limit on a file's size is reached.
bool file_is_out_of_room(int error);
// Writes `parts` in order, so that `path` holds either all of them or what it held before.
// It keeps its mode. A device or a pipe is written in place. False, with errno set, on failure.
bool file_replace(const char *path, const Str *parts, size_t count);
