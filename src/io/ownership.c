#include "io/ownership.h"

#include "base/keys.h"
#include "io/baseline_mark.h"
#include "io/file.h"

#include <fcntl.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

// The mark moves the time by less than a millisecond, which is finer than the kernel stamps it.
enum { MARK_RANGE = 1000000 };

// It never ends in 0, as the times that archives and coarse file systems keep do.
static long mark_of(OutputKind kind, const struct stat *status) {
  return (long)(key_mix(kind + 1, (uint64_t)status->st_size) % MARK_RANGE) | 1;
}

bool owned_write(OutputKind kind, const char *path, const Str *parts, size_t count) {
  if (!file_replace(path, parts, count))
    return false;
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, status.st_mtim};
    times[1].tv_nsec += mark_of(kind, &status) - times[1].tv_nsec % MARK_RANGE;
    utimensat(AT_FDCWD, path, times, 0);
  }
  return true;
}

#define DOCTYPE "<!doctype html>"
#define SEAL "<!-- irlens report "

static Str seal_of(Arena *arena, const Str *parts, size_t count) {
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  for (size_t i = 0; i < count; i++)
    XXH3_64bits_update(&state, parts[i].ptr, parts[i].len);
  return arena_printf(arena, DOCTYPE SEAL "%016llx -->",
                      (unsigned long long)XXH3_64bits_digest(&state));
}

StrVec report_seal(Arena *arena, StrVec parts) {
  StrVec sealed = {0};
  VEC_PUSH(arena, &sealed, (Str){0});
  VEC_APPEND(arena, &sealed, &parts);
  str_eat(&sealed.items[1], S(DOCTYPE));
  sealed.items[0] = seal_of(arena, sealed.items + 1, parts.count);
  return sealed;
}

// Release 657d5f0 sealed none.
static bool is_report(Arena *arena, Str text) {
  Str body = str_after(text, S(" -->"));
  return str_starts(text, S(DOCTYPE SEAL))
             ? str_starts(text, seal_of(arena, &body, 1))
             : str_starts(text, S(DOCTYPE)) && !str_contains(text, S(SEAL)) &&
                   str_contains(text, S("<noscript>This irlens report needs JavaScript."));
}

bool file_is_owned(OutputKind kind, const char *path) {
  enum { MAX_BYTES = 1 << 30 };
  struct stat status;
  if (kind != OUTPUT_REPORT && kind != OUTPUT_BASELINE)
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_mtim.tv_nsec % MARK_RANGE == mark_of(kind, &status);
  Arena arena = {0};
  Str text = file_read(&arena, path, MAX_BYTES);
  bool is_owned = kind == OUTPUT_REPORT ? is_report(&arena, text) : baseline_begins(text);
  arena_free(&arena);
  return is_owned;
}
