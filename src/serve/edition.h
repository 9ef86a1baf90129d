// The inputs as they were at one time, ready to answer the page. Any number of threads may ask
// it, also while the one that made it finishes it.
#pragma once

#include "base/progress.h"
#include "model/load/known_folders.h"
#include "query/route.h"

#include <pthread.h>

typedef struct {
  const char *const *paths;
  size_t path_count;
  StrVec source_roots;
  bool no_source, whole_files;
  Page page;           // the options and the memo
  KnownFolders *known; // NULL unless they are watched
} EditionInputs;

typedef struct {
  Arena arena;
  Model *model;
  Page page;
  Warnings warnings;
  uint32_t number;            // from 1
  uint32_t numbered_in;       // the edition since which no kernel has gone or changed its number
  Str numbering;              // changes with that, and between two runs of the server
  _Atomic unsigned holders;   // its maker, and each request being answered
  bool is_preview;            // it holds only the start of the inputs
  Str recent;                 // of route_recent; may be the zero Str
  pthread_mutex_t unfinished; // guards the rest
  Map whole_by_path;
  StrVec whole; // the documents about the whole page, which take too long to make on demand
} Edition;

// Reads no further than `progress->byte_limit`. `inputs` must outlive the edition. The kernels
// of `previous`, which may be NULL, keep their order, and new ones follow them.
Edition *edition_make(const EditionInputs *inputs, const Edition *previous, Progress *progress);
// Makes the documents about all the kernels, for which requests wait. A page can show a new kernel
// without them. Call it once, on the thread that made the edition.
void edition_finish(Edition *edition);
// The last holder frees it.
void edition_release(Edition *edition);
// Appends the JSON of a route. False if there is no such document.
bool edition_answer(Edition *edition, Str path, Buf *out);
