// Tells whether files have changed. It polls, because a cache is often on a network file system,
// where change notifications do not arrive.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A hash of the names, sizes and times of the files under the paths, up to `max_files` of them.
uint64_t fingerprint_of(const char *const *paths, size_t count, size_t max_files);
