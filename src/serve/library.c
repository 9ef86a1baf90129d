#include "serve/library.h"

#include "serve/fingerprint.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

// About 60 kernels, which are analysed in a tenth of a second. A preview reads fewer files than
// this, so the first screen need not wait for a look at the rest.
enum { PREVIEW_BYTES = 16 << 20, PREVIEW_FILES = 10000 };
// Looking for changes takes at most a third of one core, however many files there are.
enum { MIN_PAUSE_MS = 300, PAUSE_PER_LOOK = 2 };
// A compile writes several files, so a change may wait this long for the writing to stop.
enum { MAX_SETTLING_MS = 1200 };

typedef struct {
  Edition *edition;
  unsigned holders; // the library while it is current, and each request being answered
} Loan;

struct Library {
  EditionInputs inputs;
  bool watch;
  uint64_t fingerprint; // from before the current edition was read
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
  return fingerprint_of(library->inputs.paths, library->inputs.path_count, SIZE_MAX);
}

static void replace_edition(Library *library, uint64_t byte_limit) {
  pthread_mutex_lock(&library->lock);
  library->loading = true;
  pthread_mutex_unlock(&library->lock);
  library->progress.byte_limit = byte_limit;
  library->progress.bytes_read = 0;
  progress_begin(&library->progress, 0);
  const Edition *previous = library->current ? library->current->edition : NULL;
  Loan *fresh = xmalloc(sizeof *fresh);
  *fresh = (Loan){edition_make(&library->inputs, previous, &library->progress), 1};

  pthread_mutex_lock(&library->lock);
  Loan *old = library->current;
  library->current = fresh;
  library->number++;
  library->loading = fresh->edition->is_preview;
  pthread_mutex_unlock(&library->lock);
  if (old)
    give_back(library, old);
}

bool library_can_reread(const EditionInputs *inputs) {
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
  bool rereadable = library_can_reread(inputs);
  library->inputs = *inputs;
  library->watch = watch && rereadable;
  library->inputs.page.memo = library->watch ? memo_new() : NULL;
  pthread_mutex_init(&library->lock, NULL);
  if (library->watch)
    library->fingerprint = fingerprint_of(inputs->paths, inputs->path_count, PREVIEW_FILES);
  replace_edition(library, rereadable ? PREVIEW_BYTES : 0);
  return library;
}

const Edition *library_first(const Library *library) {
  return library->current->edition;
}

void library_close(Library *library) {
  give_back(library, library->current);
  memo_free(library->inputs.page.memo);
  free(library);
}

static uint64_t milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

// Returns the inputs' fingerprint once it is no longer `known`.
static uint64_t await_change(const Library *library, uint64_t known) {
  uint64_t seen = known, pause = MIN_PAUSE_MS;
  for (uint64_t settling = 0;;) {
    nanosleep(&(struct timespec){(time_t)(pause / 1000), (long)(pause % 1000) * 1000000}, NULL);
    uint64_t before = seen, start = milliseconds_now();
    seen = fingerprint(library);
    uint64_t look = milliseconds_now() - start;
    pause = MAX(MIN_PAUSE_MS, PAUSE_PER_LOOK * look);
    settling = seen == known ? 0 : settling + pause + look;
    if (seen != known && (seen == before || settling > MAX_SETTLING_MS))
      return seen;
  }
}

static void *keep_current(void *context) {
  Library *library = context;
  if (library->current->edition->is_preview) {
    library->fingerprint = library->watch ? fingerprint(library) : 0;
    replace_edition(library, 0);
  }
  while (library->watch) {
    library->fingerprint = await_change(library, library->fingerprint);
    replace_edition(library, 0);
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
