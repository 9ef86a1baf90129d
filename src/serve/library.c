#include "serve/library.h"

#include "query/frame_json.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

// About 60 kernels, which are analysed in a tenth of a second. A preview reads fewer files than
// this, so the first screen need not wait for a look at the rest.
enum { PREVIEW_BYTES = 16 << 20, PREVIEW_FILES = 10000 };

struct Library {
  EditionInputs inputs;
  Watch *watch; // may be NULL
  KnownFolders known;
  Progress progress;
  pthread_mutex_t lock; // guards the rest
  Edition *current;
  _Atomic bool loading;
};

static Edition *borrow(Library *library) {
  pthread_mutex_lock(&library->lock);
  Edition *edition = library->current;
  edition->holders++;
  pthread_mutex_unlock(&library->lock);
  return edition;
}

static void replace_edition(Library *library, uint64_t byte_limit) {
  library->loading = true;
  library->progress.byte_limit = byte_limit;
  library->progress.bytes_read = 0;
  progress_begin(&library->progress, 0);
  Edition *old = library->current, *fresh = edition_make(&library->inputs, old, &library->progress);
  // Only a page that is up to date can do with the recent kernels alone.
  bool is_urgent = fresh->page.recent.count;
  if (!is_urgent)
    edition_finish(fresh);

  pthread_mutex_lock(&library->lock);
  library->current = fresh;
  library->loading = fresh->is_preview;
  pthread_mutex_unlock(&library->lock);
  if (is_urgent)
    edition_finish(fresh);
  if (old)
    edition_release(old);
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
  return library->current;
}

static void *keep_current(void *context) {
  Library *library = context;
  bool has_seen_more = library->watch && watch_finish(library->watch);
  if (has_seen_more || library->current->is_preview)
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
  const Edition *edition = library->current;
  json_server_status(out, (ServerStatus){edition->number, edition->numbering, library->loading,
                                         edition->is_preview, library->watch, &library->progress});
  pthread_mutex_unlock(&library->lock);
}

Outcome library_answer(Library *library, Str path, Str numbering, Buf *out) {
  Edition *edition = borrow(library);
  Outcome outcome = numbering.len && !str_eq(numbering, edition->numbering) ? OUTCOME_OUTDATED
                    : edition_answer(edition, path, out)                    ? OUTCOME_FOUND
                                                                            : OUTCOME_ABSENT;
  edition_release(edition);
  return outcome;
}
