#include "model/profile/reader.h"

#include <inttypes.h>
#include <math.h>

void reader_begin(ProfileReader *reader, const char *tool, TimingKind kind) {
  reader->timings = ARENA_NEW(reader->arena, Timings, 1);
  *reader->timings = (Timings){str_of(reader->stream->name), tool, kind};
  reader->shapes = (Interner){0};
  VEC_PUSH(reader->arena, &reader->found, reader->timings);
}

Str reader_name(ProfileReader *reader, Str name) {
  static const Str suffixes[] = {S_INIT(".kd"), S_INIT(" [clone .kd]")};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    name.len -= str_ends(name, suffixes[i]) ? suffixes[i].len : 0;
  uint32_t id = intern(reader->arena, &reader->names, name);
  return reader->names.texts.items[id];
}

static TimedLaunches *launches_of(ProfileReader *reader, Str name, const LaunchShape *shape) {
  name = reader_name(reader, name);
  int64_t key[] = {(int64_t)(intptr_t)name.ptr,
                   shape->grid[0],
                   shape->grid[1],
                   shape->grid[2],
                   shape->threads.value,
                   shape->registers.value,
                   shape->shared_bytes.known ? shape->shared_bytes.value : -1};
  Timings *timings = reader->timings;
  uint32_t id = intern(&reader->work, &reader->shapes, (Str){(const char *)key, sizeof key});
  if (id == timings->launches.count)
    VEC_PUSH(reader->arena, &timings->launches, (TimedLaunches){name, *shape, .median_ns = NAN});
  return &timings->launches.items[id];
}

void reader_add_launch(ProfileReader *reader, Str name, const LaunchShape *shape, int64_t ns) {
  TimedLaunches *launches = launches_of(reader, name, shape);
  launches->calls++;
  launches->total_ns += (double)ns;
  VEC_PUSH(reader->arena, &launches->each_ns, ns);
}

void reader_add_total(ProfileReader *reader, Str name, const LaunchShape *shape, int64_t calls,
                      double total_ns, double median_ns) {
  TimedLaunches *launches = launches_of(reader, name, shape);
  // Two medians do not give that of both.
  launches->median_ns = launches->calls ? NAN : calls == 1 ? total_ns : median_ns;
  launches->calls += MIN(calls, UINT32_MAX);
  launches->total_ns += total_ns;
}

void reader_fault(ProfileReader *reader, uint64_t line, const char *format, ...) {
  if (reader->timings)
    reader->timings->is_damaged = true;
  if (reader->faults++)
    return;
  va_list args;
  va_start(args, format);
  Str what = arena_vprintf(&reader->work, format, args);
  va_end(args);
  reader->first_fault =
      arena_printf(&reader->work, "%s:%" PRIu64 ": %s", reader->stream->name, line, what.ptr);
}

Figure whole_nanoseconds(double ns) {
  const double a_year = 3.2e16;
  return ns >= 0 && ns < a_year ? figure_of(llround(ns)) : (Figure){0};
}

static bool are_within(const int64_t *sizes, int64_t most) {
  for (size_t axis = 0; axis < GRID_AXES; axis++)
    if (!sizes || sizes[axis] < 1 || sizes[axis] > most)
      return false;
  return true;
}

void shape_set(LaunchShape *shape, const int64_t *grid, const int64_t *block) {
  if (are_within(grid, UINT32_MAX))
    memcpy(shape->grid, grid, sizeof shape->grid);
  if (are_within(block, UINT16_MAX))
    shape->threads = figure_of(block[0] * block[1] * block[2]);
}
