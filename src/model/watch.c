#include "model/watch.h"

#include "base/keys.h"
#include "io/file.h"
#include "model/capture.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>

// In milliseconds. While nothing changes, looking takes at most a fifth of one core.
enum { MIN_PAUSE = 30, PAUSE_PER_LOOK = 4, SWEEP_PER_LOOK = 3, BETWEEN_SWEEPS = 300 };
// A folder is looked at each time for so long after a change. Its own time may be too coarse to
// show a second change within the other span.
enum { ACTIVE_FOR = 30000, COARSEST_TIME = 2000 };
// Writing that goes on is shown after the first. Triton writes an entry's metadata last, and may
// be silent for long before that; a compile that failed never writes it.
enum { MAX_SETTLING = 1000, MAX_COMPILE_SILENCE = 10000 };
// A cache entry has about ten files, and its name is a SHA-256 in base 16, 32 or 64.
enum { MAX_ENTRY_FILES = 64, MIN_ENTRY_NAME = 43 };
// Stamps that no files have.
enum { UNSEEN, ABSENT };

// A folder, or a path that the user named.
typedef struct {
  Str path;
  uint32_t parent; // NO_INDEX for a path that the user named
  uint64_t identity, own_stamp;
  uint64_t seen, settled;            // stamps of its files, at the last look and as last told
  uint64_t changed_at, unsettled_at; // the last change, and the first since it settled
  uint32_t listings, listed_in;      // its own so far, and the last of its parent's that had it
  uint32_t files, subfolders, removals;
  bool has_metadata, has_entries, is_active;
} Place;

struct Watch {
  Arena arena, scratch;
  VEC(Place) places;
  Map by_path;
  U32Vec active;
  uint32_t noted, swept; // how many places each has been through
  uint64_t now, swept_at, news_at;
};

// Triton writes each file in a tmp.pid_ folder first, and a killed compile leaves it half done.
bool folder_is_skipped(Str name) {
  return str_eq(name, S(".git")) || str_eq(name, S(CAPTURE_TENSORS)) ||
         str_starts(name, S("tmp.pid_"));
}

static uint64_t milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static uint64_t stamp_of(Str name, const struct stat *status) {
  uint64_t facts[] = {str_hash(name),
                      status->st_ino,
                      (uint64_t)status->st_size,
                      (uint64_t)status->st_mtim.tv_sec,
                      (uint64_t)status->st_mtim.tv_nsec,
                      (uint64_t)status->st_ctim.tv_nsec};
  return str_hash(BYTES_OF(facts));
}

static void activate(Watch *watch, uint32_t index) {
  if (!watch->places.items[index].is_active)
    VEC_PUSH(&watch->arena, &watch->active, index);
  watch->places.items[index].is_active = true;
}

static uint32_t place_at(Watch *watch, Str path, uint32_t parent) {
  uint32_t index = map_get(&watch->by_path, path);
  if (index != NO_INDEX)
    return index;
  Place place = {arena_str(&watch->arena, path), parent};
  VEC_PUSH(&watch->arena, &watch->places, place);
  return *map_at(&watch->arena, &watch->by_path, place.path) = watch->places.count - 1;
}

// Returns whether the parent's last listing had it too.
static bool meet_subfolder(Watch *watch, uint32_t parent, Str name) {
  Str path = path_join(&watch->scratch, watch->places.items[parent].path, name);
  uint32_t index = place_at(watch, path, parent), listing = watch->places.items[parent].listings;
  Place *place = &watch->places.items[index];
  bool is_known = place->listed_in && place->listed_in + 1 == listing;
  place->listed_in = listing;
  if (!is_known && watch->now) {
    place->seen = place->settled = place->own_stamp = UNSEEN;
    place->subfolders = 0;
    place->listings++; // its own subfolders are new too
    activate(watch, index);
  }
  return is_known;
}

// A subfolder that appears tells of itself, so only those that go are part of the stamp.
static uint64_t list(Watch *watch, uint32_t index) {
  DIR *folder = opendir(watch->places.items[index].path.ptr);
  if (!folder)
    return ABSENT;
  watch->places.items[index].listings++;
  uint64_t sum = 0; // so that the order of the entries does not matter
  uint32_t files = 0, subfolders = 0, known = 0;
  bool has_metadata = false;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    Str name = str_of(entry->d_name);
    struct stat status = {.st_mode = S_IFDIR};
    if (str_eq(name, S(".")) || str_eq(name, S("..")) || folder_is_skipped(name) ||
        (entry->d_type != DT_DIR && fstatat(dirfd(folder), name.ptr, &status, 0) != 0))
      continue;
    if (S_ISDIR(status.st_mode)) {
      subfolders++;
      known += meet_subfolder(watch, index, name);
    } else if (S_ISREG(status.st_mode)) {
      files++;
      sum += stamp_of(name, &status);
      has_metadata |= str_ends(name, S(".json"));
    }
  }
  closedir(folder);
  arena_reset(&watch->scratch);
  Place *place = &watch->places.items[index];
  place->removals += known < place->subfolders;
  place->files = files;
  place->subfolders = subfolders;
  place->has_metadata = has_metadata;
  if (has_metadata && place->parent != NO_INDEX)
    watch->places.items[place->parent].has_entries = true;
  return key_mix(sum, place->removals) | 2;
}

// A link may lead back to a folder above.
static bool is_own_ancestor(const Watch *watch, const Place *place) {
  for (uint32_t at = place->parent; at != NO_INDEX; at = watch->places.items[at].parent)
    if (watch->places.items[at].identity == place->identity)
      return true;
  return false;
}

static uint64_t stamp_now(Watch *watch, uint32_t index, bool is_thorough) {
  Place *place = &watch->places.items[index];
  struct stat status;
  if (stat(place->path.ptr, &status) != 0) {
    place->listings++;
    place->subfolders = 0;
    return ABSENT;
  }
  uint64_t own = stamp_of((Str){0}, &status);
  place->identity = key_mix(status.st_dev, status.st_ino);
  if (!S_ISDIR(status.st_mode))
    return own | 2;
  if (is_own_ancestor(watch, place))
    return ABSENT;
  if (own != place->own_stamp)
    place->changed_at = watch->now;
  place->own_stamp = own;
  bool may_differ = is_thorough || place->files || watch->now - place->changed_at < COARSEST_TIME;
  return may_differ ? list(watch, index) : place->seen;
}

static void look(Watch *watch, uint32_t index, bool is_thorough) {
  uint64_t stamp = stamp_now(watch, index, is_thorough);
  Place *place = &watch->places.items[index];
  if (stamp == place->seen)
    return;
  place->unsettled_at = place->seen == place->settled ? watch->now : place->unsettled_at;
  place->changed_at = watch->news_at = watch->now;
  place->seen = stamp;
  activate(watch, index);
}

static bool is_compiling(const Watch *watch, const Place *place) {
  return place->settled == UNSEEN && !place->has_metadata && !place->subfolders &&
         place->parent != NO_INDEX && watch->places.items[place->parent].has_entries &&
         path_base(place->path).len >= MIN_ENTRY_NAME;
}

// `changed_at` also moves when a subfolder appears, hence the limit on waiting.
static bool settle(const Watch *watch, Place *place) {
  uint64_t silence = watch->now - place->changed_at;
  if (place->seen == place->settled ||
      (is_compiling(watch, place) ? silence < MAX_COMPILE_SILENCE
                                  : !silence && watch->now - place->unsettled_at < MAX_SETTLING))
    return false;
  place->settled = place->seen;
  return true;
}

static bool stays_active(const Watch *watch, const Place *place) {
  return place->parent == NO_INDEX || place->subfolders || place->seen != place->settled ||
         (place->changed_at && watch->now - place->changed_at < ACTIVE_FOR);
}

static void sweep(Watch *watch) {
  if (watch->swept == watch->places.count && watch->now - watch->swept_at >= BETWEEN_SWEEPS) {
    watch->swept = 0;
    watch->swept_at = watch->now;
  }
  uint64_t end = milliseconds_now() + SWEEP_PER_LOOK;
  for (; watch->swept < watch->places.count && milliseconds_now() < end; watch->swept++) {
    const Place *place = &watch->places.items[watch->swept];
    if (place->parent == NO_INDEX ||
        place->listed_in == watch->places.items[place->parent].listings)
      look(watch, watch->swept, true);
  }
}

static bool look_around(Watch *watch) {
  sweep(watch);
  for (uint32_t i = 0; i < watch->active.count; i++)
    look(watch, watch->active.items[i], false);
  bool has_changed = false;
  uint32_t kept = 0;
  VEC_EACH (const uint32_t, index, &watch->active) {
    Place *place = &watch->places.items[*index];
    has_changed |= settle(watch, place);
    place->is_active = stays_active(watch, place);
    if (place->is_active)
      watch->active.items[kept++] = *index;
  }
  watch->active.count = kept;
  return has_changed;
}

void watch_await_change(Watch *watch) {
  for (uint64_t pause = MIN_PAUSE;;) {
    nanosleep(&(struct timespec){(time_t)(pause / 1000), (long)(pause % 1000) * 1000000}, NULL);
    watch->now = milliseconds_now();
    if (look_around(watch))
      return;
    // What has just changed may have settled by the next look.
    uint64_t rest = watch->news_at == watch->now ? 0 : milliseconds_now() - watch->now;
    pause = MAX(MIN_PAUSE, PAUSE_PER_LOOK * rest);
  }
}

static bool note(Watch *watch, size_t max_files) {
  uint32_t first = watch->noted;
  for (size_t files = 0; watch->noted < watch->places.count && files < max_files; watch->noted++) {
    uint64_t stamp = stamp_now(watch, watch->noted, true);
    Place *place = &watch->places.items[watch->noted];
    place->seen = place->settled = stamp;
    files += place->files;
    if (stays_active(watch, place))
      activate(watch, watch->noted);
  }
  return watch->noted > first;
}

Watch *watch_open(const char *const *paths, size_t count, size_t max_files) {
  Watch *watch = xcalloc(1, sizeof *watch);
  for (size_t i = 0; i < count; i++)
    place_at(watch, path_trimmed(str_of(paths[i])), NO_INDEX);
  note(watch, max_files);
  return watch;
}

bool watch_finish(Watch *watch) {
  return note(watch, SIZE_MAX);
}

static const Place *place_named(const Watch *watch, Str folder) {
  uint32_t index = watch ? map_get(&watch->by_path, folder) : NO_INDEX;
  return index == NO_INDEX ? NULL : &watch->places.items[index];
}

uint64_t watch_stamp(const Watch *watch, Str folder) {
  const Place *place = place_named(watch, folder);
  return place && !place->subfolders && place->files <= MAX_ENTRY_FILES ? place->settled : 0;
}

bool watch_is_unfinished(const Watch *watch, Str folder) {
  const Place *place = place_named(watch, folder);
  return place && place->settled == UNSEEN && place->seen != UNSEEN;
}
