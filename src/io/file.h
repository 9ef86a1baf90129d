// Paths, folders, and whole files.
#pragma once

#include "base/warnings.h"

// "k.ttir.gz" has the base name "k.ttir.gz", the stem "k" and the extension "ttir".
Str path_base(Str path);
Str path_stem(Str path);
Str path_extension(Str path);
// "." for a path without a slash.
Str path_folder(Str path);
// Ends in NUL. An absolute `name`, or an empty `folder`, gives `name` alone.
Str path_join(Arena *arena, Str folder, Str name);

// The names in a folder, sorted, without "." and "..". False, with errno set, on failure.
bool folder_list(Arena *arena, const char *path, StrVec *names);

// The zero Str unless `path` is a regular file of at most `limit` bytes that can be read.
Str file_read(Arena *arena, const char *path, size_t limit);
// False, with errno set, on failure.
bool file_write_all(int fd, Str bytes);
// Writes `parts` in order, so that `path` holds either all of them or what it held before.
// A device or a pipe is written in place. False, with errno set, on failure.
bool file_replace(const char *path, const Str *parts, size_t count);
