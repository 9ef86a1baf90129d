#include "serve/edition.h"

#include "analysis/cost/choice.h"
#include "analysis/launch/selection.h"
#include "model/load/load.h"
#include "model/log/lone_dump.h"
#include "serve/order.h"

#include <stdlib.h>
#include <time.h>

enum { MAX_EDITIONS_MISSED = 32, MAX_RECENT_KERNELS = 256 };

// Loading only notes where a plain log is; a preview must also skip reading large ones.
static bool drop_large_logs(Model *model, Progress *progress) {
  VEC_EACH (Blob, log, &model->logs)
    progress_read(progress, log->spool ? 0 : log->length);
  if (!progress_is_cut(progress))
    return false;
  model->logs.count = 0;
  return true;
}

// The zero Str if there is none.
static Str make_whole_document(Edition *edition, const Route *route) {
  Buf text = {0};
  Arena scratch = {0};
  Warnings warnings = {0};
  Request request = {&edition->page, &scratch, &warnings};
  bool exists = route_write(&request, route, (Str){0}, &text);
  warnings_merge(&edition->warnings, &warnings);
  arena_free(&scratch);
  return exists ? buf_finish(&text, &edition->arena) : (Str){0};
}

static bool begins_with(U32Vec all, U32Vec first) {
  return all.count >= first.count &&
         (!first.count || !memcmp(all.items, first.items, first.count * sizeof *first.items));
}

static Str new_numbering(Arena *arena) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return arena_printf(arena, "%llx-%lx", (long long)now.tv_sec, now.tv_nsec);
}

// It reaches as far back as a short list allows, for a page that has missed some editions.
static void choose_recent(Edition *edition) {
  Page *page = &edition->page;
  uint32_t counts[MAX_EDITIONS_MISSED] = {0}, age = 0;
  VEC_EACH (const uint32_t, kernel, &page->kernels) {
    uint32_t own = edition->number - memo_unchanged_since(page->memo, *kernel);
    counts[MIN(own, MAX_EDITIONS_MISSED - 1)]++;
  }
  uint32_t oldest = MIN(edition->number - edition->numbered_in, MAX_EDITIONS_MISSED - 1);
  for (uint32_t rows = 0; age < oldest && rows + counts[age] <= MAX_RECENT_KERNELS; age++)
    rows += counts[age];
  page->recent_since = edition->number - age;
  VEC_EACH (const uint32_t, kernel, &page->kernels)
    if (memo_unchanged_since(page->memo, *kernel) > page->recent_since)
      VEC_PUSH(&edition->arena, &page->recent, *kernel);
}

Edition *edition_make(const EditionInputs *inputs, const Edition *previous, Progress *progress) {
  Edition *edition = xcalloc(1, sizeof *edition);
  Model *model = edition->model = model_new();
  model->progress = progress;
  model->python.disabled = inputs->no_source;
  model->python.whole_files = inputs->whole_files;
  VEC_EACH (const Str, root, &inputs->source_roots)
    if (!python_add_root(&model->arena, &model->python, *root))
      warn_harmless(&edition->warnings, "--source-root %s cannot be read", root->ptr);
  model_load_again(model, inputs->paths, inputs->path_count, inputs->known);
  warnings_merge(&edition->warnings, &model->warnings);
  edition->is_preview = drop_large_logs(model, progress);
  if (!inputs->page.start_ir.ptr)
    lone_dump_to_kernel(model, &edition->warnings);
  bool keeps_numbers = previous && order_like(model, previous->model);

  Page *page = &edition->page;
  *page = inputs->page;
  page->model = model;
  page->served = true;
  page->kernels = kernels_select(&edition->arena, model, page->wanted);
  choose_configs(model, page->wanted, page->jobs);
  keeps_numbers = keeps_numbers && begins_with(page->kernels, previous->page.kernels);
  edition->number = previous ? previous->number + 1 : 1;
  edition->numbered_in = keeps_numbers ? previous->numbered_in : edition->number;
  edition->numbering = keeps_numbers ? arena_str(&edition->arena, previous->numbering)
                                     : new_numbering(&edition->arena);
  edition->holders = 1;
  if (inputs->known) {
    memo_turn_to(page->memo, model, inputs->known->watch);
    choose_recent(edition);
  }
  routes_prepare(page, &edition->arena, &edition->warnings);
  if (page->recent_since)
    edition->recent = make_whole_document(edition, &route_recent);
  pthread_mutex_init(&edition->unfinished, NULL);
  pthread_mutex_lock(&edition->unfinished);
  return edition;
}

void edition_finish(Edition *edition) {
  const Route *route;
  for (size_t i = 0; (route = route_at(i)); i++) {
    if (route->per_kernel || route_has_parts(route))
      continue;
    *map_at(&edition->arena, &edition->whole_by_path, str_of(route->name)) = edition->whole.count;
    Str document = make_whole_document(edition, route);
    VEC_PUSH(&edition->arena, &edition->whole, document);
  }
  edition->model->progress = NULL;
  pthread_mutex_unlock(&edition->unfinished);
}

void edition_release(Edition *edition) {
  if (--edition->holders)
    return;
  pthread_mutex_destroy(&edition->unfinished);
  routes_release(&edition->page);
  model_free(edition->model);
  warnings_free(&edition->warnings);
  arena_free(&edition->arena);
  free(edition);
}

static bool add_document(Buf *out, Str document) {
  if (document.ptr)
    buf_add(out, document);
  return document.ptr;
}

bool edition_answer(Edition *edition, Str path, Buf *out) {
  if (str_eq(path, str_of(route_recent.name)))
    return add_document(out, edition->recent);
  pthread_mutex_lock(&edition->unfinished);
  uint32_t whole = map_get(&edition->whole_by_path, path);
  pthread_mutex_unlock(&edition->unfinished);
  if (whole != NO_INDEX)
    return add_document(out, edition->whole.items[whole]);
  Arena arena = {0};
  Warnings warnings = {0};
  bool found = route_answer(&edition->page, path, &arena, &warnings, out);
  warnings_free(&warnings);
  arena_free(&arena);
  return found;
}
