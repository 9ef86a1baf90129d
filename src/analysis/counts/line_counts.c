#include "analysis/counts/line_counts.h"

#include "base/order.h"

#include <stdlib.h>

static int by_line(const void *a, const void *b) {
  return ORDER(((const LineCount *)a)->line, ((const LineCount *)b)->line);
}

static bool repeats_line(Source source, uint32_t index) {
  const Frame *frame = &source.frames[index];
  for (uint32_t i = 0; i < index; i++)
    if (source.frames[i].line == frame->line && str_eq(source.frames[i].file, frame->file))
      return true;
  return false;
}

LineCounts python_line_counts(KernelView *view, Stage stage, Str file) {
  Arena *arena = view_arena(view);
  const SourceMap *map = view_map(view, stage);
  LineCounts parts = {0}, counts = {0};
  if (!map)
    return counts;
  uint32_t *uses = ARENA_NEW(arena, uint32_t, map->sources.count);
  for (uint32_t i = 0; i < map->line_count; i++)
    uses[map->lines[i].source] += map->lines[i].is_code;
  for (uint32_t i = 0; i < map->sources.count; i++) {
    Source source = map->sources.items[i];
    for (uint32_t f = 0; uses[i] && f < source.count; f++)
      if (str_eq(source.frames[f].file, file) && !repeats_line(source, f))
        VEC_PUSH(arena, &parts, (LineCount){source.frames[f].line, uses[i]});
  }
  VEC_SORT(&parts, by_line);
  VEC_EACH (LineCount, part, &parts) {
    if (counts.count && VEC_LAST(&counts)->line == part->line)
      VEC_LAST(&counts)->count += part->count;
    else
      VEC_PUSH(arena, &counts, *part);
  }
  return counts;
}

uint32_t line_count_at(LineCounts counts, uint32_t line) {
  const LineCount *found =
      counts.count ? bsearch(&(LineCount){line}, counts.items, counts.count, sizeof *found, by_line)
                   : NULL;
  return found ? found->count : 0;
}

PythonListing python_listing_of(KernelView *view, Str file, LineQuery query) {
  PythonListing listing = {file, view_python_excerpt(view, file), UINT32_MAX};
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    LineCounts counts = listing.counts[stage] = python_line_counts(view, stage, file);
    if (counts.count) {
      listing.first = MIN(listing.first, counts.items[0].line);
      listing.last = MAX(listing.last, VEC_LAST(&counts)->line);
    }
  }
  listing.first = MAX(query.line ? query.line : listing.first, listing.python.first_line);
  listing.last = MIN(query.line ? query.line : listing.last,
                     listing.python.first_line + listing.python.lines.count - 1);
  return listing;
}
