#include "serve/library.h"

#include "serve/fingerprint.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

// About 60 kernels, which are analysed in a tenth of a second.
enum { PREVIEW_BYTES = 16 << 20 };
enum { WATCH_INTERVAL_MS = 400 };

typedef struct {
  Edition *edition;
  unsigned holders; // the library while it is current, and each request being answered
} Loan;

struct Library {
  const EditionInputs *inputs;
  bool watch;
  uint64_t fingerprint; // taken before the current edition was read
  Progress progress;
  pthread_mutex_t lock; // guards the rest, and every Loan
  Loan *current;
  uint32_t number;
  bool loading;
};

static Loan *borrow(Library *library) {
  pthread_mutex_lock(&library->lock);
  Loan *loan = library->current;
  loan->holders++;
  pthread_mutex_unlock(&library->lock);
  return loan;
}

static void give_back(Library *library, Loan *loan) {
  pthread_mutex_lock(&library->lock);
  bool is_last = --loan->holders == 0;
  pthread_mutex_unlock(&library->lock);
  if (is_last) {
    edition_free(loan->edition);
    free(loan);
  }
}

static uint64_t fingerprint(const Library *library) {
  return library->watch ? fingerprint_of(library->inputs->paths, library->inputs->path_count) : 0;
}

static void replace_edition(Library *library, uint64_t byte_limit) {
  pthread_mutex_lock(&library->lock);
  library->loading = true;
  pthread_mutex_unlock(&library->lock);
  library->progress.byte_limit = byte_limit;
  library->progress.bytes_read = 0;
  progress_begin(&library->progress, 0);
  library->fingerprint = fingerprint(library);
  Loan *fresh = xmalloc(sizeof *fresh);
  *fresh = (Loan){edition_make(library->inputs, &library->progress), 1};

  pthread_mutex_lock(&library->lock);
  Loan *old = library->current;
  library->current = fresh;
  library->number++;
  library->loading = fresh->edition->is_preview;
  pthread_mutex_unlock(&library->lock);
  if (old)
    give_back(library, old);
}

static bool can_be_read_twice(const EditionInputs *inputs) {
  for (size_t i = 0; i < inputs->path_count; i++) {
    struct stat status;
    if (strcmp(inputs->paths[i], "-") == 0 ||
        (stat(inputs->paths[i], &status) == 0 && !S_ISREG(status.st_mode) &&
         !S_ISDIR(status.st_mode)))
      return false;
  }
  return true;
}

Library *library_open(const EditionInputs *inputs, bool watch) {
  Library *library = xcalloc(1, sizeof *library);
  bool rereadable = can_be_read_twice(inputs);
  library->inputs = inputs;
  library->watch = watch && rereadable;
  pthread_mutex_init(&library->lock, NULL);
  replace_edition(library, rereadable ? PREVIEW_BYTES : 0);
  return library;
}

const Edition *library_first(const Library *library) {
  return library->current->edition;
}

void library_close(Library *library) {
  give_back(library, library->current);
  free(library);
}

// A compile writes several files, so a change is read once it has stood for one interval. A trace
// that never stops growing is read at every few intervals.
static void *keep_current(void *context) {
  enum { MAX_INTERVALS_DEFERRED = 5 };
  Library *library = context;
  if (library->current->edition->is_preview)
    replace_edition(library, 0);
  unsigned deferred = 0;
  for (uint64_t seen = library->fingerprint; library->watch;) {
    nanosleep(&(struct timespec){.tv_nsec = WATCH_INTERVAL_MS * 1000000L}, NULL);
    uint64_t before = seen;
    seen = fingerprint(library);
    if (seen != library->fingerprint && (seen == before || ++deferred > MAX_INTERVALS_DEFERRED)) {
      replace_edition(library, 0);
      deferred = 0;
    }
  }
  return NULL;
}

bool library_start(Library *library) {
  pthread_t thread;
  errno = pthread_create(&thread, NULL, keep_current, library);
  return !errno && !pthread_detach(thread);
}

void library_status(Library *library, Buf *out) {
  JsonWriter json = {.out = out};
  json_begin_object(&json, NULL);
  pthread_mutex_lock(&library->lock);
  json_int(&json, "edition", library->number);
  json_bool(&json, "loading", library->loading);
  json_bool(&json, "preview", library->current->edition->is_preview);
  pthread_mutex_unlock(&library->lock);
  json_bool(&json, "watching", library->watch);
  json_int(&json, "bytes_read", (int64_t)library->progress.bytes_read);
  json_int(&json, "done", (int64_t)library->progress.done);
  json_int(&json, "total", (int64_t)library->progress.total);
  json_end_object(&json);
}

bool library_answer(Library *library, Str path, Buf *out) {
  Loan *loan = borrow(library);
  bool found = edition_answer(loan->edition, path, out);
  give_back(library, loan);
  return found;
}
