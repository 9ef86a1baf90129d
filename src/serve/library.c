#include "serve/library.h"

#include "query/frame_json.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

// About 60 kernels, which are analysed in a tenth of a second. A preview reads fewer files than
// this, so the first screen need not wait for a look at the rest.
enum { PREVIEW_BYTES = 16 << 20, PREVIEW_FILES = 10000 };
enum { NUMBERING_SIZE = 48 };

typedef struct {
  Edition *edition;
  unsigned holders; // the library while it is current, and each request being answered
} Loan;

struct Library {
  EditionInputs inputs;
  Watch *watch; // may be NULL
  KnownFolders known;
  struct timespec started;
  Progress progress;
  pthread_mutex_t lock; // guards the rest, and every Loan
  Loan *current;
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

// It differs between two runs of the server too.
static Str numbering_of(const Library *library, const Edition *edition, char text[NUMBERING_SIZE]) {
  snprintf(text, NUMBERING_SIZE, "%" PRIx64 "-%" PRIx64 "-%u", (uint64_t)library->started.tv_sec,
           (uint64_t)library->started.tv_nsec, edition->numbered_in);
  return str_of(text);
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
  // Only a page that is up to date can do with the recent kernels alone.
  bool is_urgent = fresh->edition->page.recent.count;
  if (!is_urgent)
    edition_finish(fresh->edition);

  pthread_mutex_lock(&library->lock);
  Loan *old = library->current;
  library->current = fresh;
  library->loading = fresh->edition->is_preview;
  pthread_mutex_unlock(&library->lock);
  if (is_urgent)
    edition_finish(fresh->edition);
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
  clock_gettime(CLOCK_REALTIME, &library->started);
  pthread_mutex_init(&library->lock, NULL);
  if (watch && rereadable) {
    library->known.watch = library->watch =
        watch_open(inputs->paths, inputs->path_count, PREVIEW_FILES);
    library->inputs.known = &library->known;
    library->inputs.page.memo = memo_new();
  }
  replace_edition(library, rereadable ? PREVIEW_BYTES : 0);
  return library;
}

const Edition *library_first(const Library *library) {
  return library->current->edition;
}

void library_close(Library *library) {
  give_back(library, library->current);
  memo_free(library->inputs.page.memo);
  watch_free(library->watch);
  arena_free(&library->known.arena);
  free(library);
}

static void *keep_current(void *context) {
  Library *library = context;
  bool has_seen_more = library->watch && watch_finish(library->watch);
  if (has_seen_more || library->current->edition->is_preview)
    replace_edition(library, 0);
  while (library->watch) {
    watch_await_change(library->watch);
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
  pthread_mutex_lock(&library->lock);
  const Edition *edition = library->current->edition;
  json_server_status(out, (ServerStatus){edition->number,
                                         numbering_of(library, edition, (char[NUMBERING_SIZE]){0}),
                                         library->loading, edition->is_preview, library->watch,
                                         &library->progress});
  pthread_mutex_unlock(&library->lock);
}

Outcome library_answer(Library *library, Str path, Str numbering, Buf *out) {
  Loan *loan = borrow(library);
  Str current = numbering_of(library, loan->edition, (char[NUMBERING_SIZE]){0});
  Outcome outcome = numbering.len && !str_eq(numbering, current) ? OUTCOME_OUTDATED
                    : edition_answer(loan->edition, path, out)   ? OUTCOME_FOUND
                                                                 : OUTCOME_ABSENT;
  give_back(library, loan);
  return outcome;
}
