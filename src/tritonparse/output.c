#include "tritonparse/output.h"

#include "io/file.h"
#include "io/lines.h"
#include "io/signals.h"
#include "tritonparse/emit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

// Threads pause once this much is compressed and waits behind a slower part.
enum { MAX_WAITING_BYTES = 64 << 20 };

// One kernel's events, or with a NULL `kernel` those that end a file.
typedef struct {
  const PlannedRank *rank;
  const PlannedFile *file;
  const PlannedKernel *kernel;
  GzipPart packed;
  bool is_done;
} Part;

// Parts are compressed in any order, and written in theirs.
typedef struct {
  const Plan *plan;
  const OutputOptions *options;
  VEC(Part) parts;
  pthread_mutex_t lock; // over all below
  pthread_cond_t advanced;
  uint32_t written;
  size_t waiting_bytes;
  GzipFile file; // `fd` is -1 between files
  int error;
} Output;

static Str rank_folder(Arena *arena, const PlannedRank *rank) {
  return rank->rank.known ? arena_printf(arena, "rank_%lld/", (long long)rank->rank.value) : S("");
}

Str planned_path(Arena *arena, const PlannedRank *rank, const PlannedFile *file) {
  return path_join(arena, rank_folder(arena, rank), file->name);
}

static bool write_bytes(Output *output, const Part *part, const GzipPart *bytes, Arena *scratch) {
  if (output->file.fd < 0) {
    Str path =
        path_join(scratch, output->options->folder, planned_path(scratch, part->rank, part->file));
    // Only the rank's folder is made: if the one above it is gone, a signal is ending the program.
    if (part->rank->rank.known && mkdir(arena_str(scratch, path_folder(path)).ptr, 0777) != 0 &&
        errno != EEXIST)
      return false;
    output->file = (GzipFile){open(path.ptr, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  }
  return output->file.fd >= 0 && gzip_file_add(&output->file, bytes);
}

static bool write_part(Output *output, const Part *part, Arena *scratch) {
  if (!write_bytes(output, part, &part->packed, scratch))
    return false;
  if (part->kernel)
    return true;
  if (!gzip_file_end(&output->file))
    return false;
  int fd = output->file.fd;
  output->file.fd = -1;
  return close(fd) == 0;
}

static bool wait_for_room(Output *output, size_t index) {
  pthread_mutex_lock(&output->lock);
  while (!output->error && index > output->written && output->waiting_bytes > MAX_WAITING_BYTES)
    pthread_cond_wait(&output->advanced, &output->lock);
  bool goes_on = !output->error;
  pthread_mutex_unlock(&output->lock);
  return goes_on;
}

static void deliver(Output *output, Part *part, Arena *scratch) {
  pthread_mutex_lock(&output->lock);
  part->is_done = true;
  output->waiting_bytes += part->packed.packed.len;
  if (signals_are_waiting())
    output->error = EINTR;
  while (!output->error && output->written < output->parts.count &&
         output->parts.items[output->written].is_done) {
    Part *next = &output->parts.items[output->written++];
    if (!write_part(output, next, scratch))
      output->error = errno;
    output->waiting_bytes -= next->packed.packed.len;
    buf_free(&next->packed.packed);
  }
  pthread_cond_broadcast(&output->advanced);
  pthread_mutex_unlock(&output->lock);
}

typedef struct {
  Output *output;
  const Task *task;
} Turn;

// Tasks start in order, so those that this waits for are already running.
static void spill(void *context, const GzipPart *bytes) {
  const Turn *turn = context;
  Output *output = turn->output;
  pthread_mutex_lock(&output->lock);
  while (!output->error && output->written < turn->task->index)
    pthread_cond_wait(&output->advanced, &output->lock);
  if (!output->error &&
      !write_bytes(output, &output->parts.items[turn->task->index], bytes, turn->task->scratch))
    output->error = errno;
  pthread_mutex_unlock(&output->lock);
}

static void warn_if_too_long(const Emitter *out, const Kernel *kernel) {
  uint64_t size = deflater_size(&out->deflater);
  if (size > LINE_MAX_BYTES + 1)
    warn(out->warnings,
         "%.*s: its compilation record unpacks to %" PRIu64 " MiB, and irlens reads none over %d "
         "MiB; keep the input, to give to irlens's other commands",
         STR_ARG(kernel->name), size >> 20, LINE_MAX_BYTES >> 20);
}

static void make_part(void *context, const Task *task) {
  Output *output = context;
  if (!wait_for_room(output, task->index))
    return;
  const Model *model = output->plan->model;
  Part *part = &output->parts.items[task->index];
  Emitter out = {model,
                 output->plan,
                 part->rank,
                 output->options->procedures,
                 task->scratch,
                 task->warnings,
                 deflater_open(task->scratch, (Spill){spill, &(Turn){output, task}})};
  if (part->kernel) {
    KernelView *view = view_open(task->scratch, model, &model->kernels.items[part->kernel->kernel],
                                 task->warnings);
    if (!task->index || !part[-1].kernel)
      out.losses = output->options->losses;
    emit_compilation(&out, part->kernel, view);
    warn_if_too_long(&out, view_kernel(view));
    emit_launches(&out, part->kernel, view);
  } else {
    emit_autotuning(&out, part->file);
  }
  part->packed = deflater_close(&out.deflater);
  deliver(output, part, task->scratch);
  progress_step(model->progress);
}

static void list_rank(Arena *arena, JsonWriter *json, const PlannedRank *rank, bool by_rank) {
  Str folder = rank->rank.known ? rank_folder(arena, rank) : S("rank_none/");
  json_key(json, str_before(folder, '/'));
  json_begin_object(json, NULL);
  json_begin_array(json, "regular_files");
  VEC_EACH (const PlannedFile, file, &rank->files)
    if (!file->is_mapped)
      json_string(json, NULL, file->name);
  json_end_array(json);
  VEC_EACH (const PlannedFile, file, &rank->files)
    if (file->is_mapped)
      json_string(json, "mapped_file", file->name);
  json_string(json, "rank_suffix", by_rank ? folder : S(""));
  json_end_object(json);
}

static bool write_list(Arena *arena, const Plan *plan, const OutputOptions *options) {
  JsonWriter *json = json_open(arena);
  json_string(json, "tritonparse_url_prefix", S(""));
  VEC_EACH (const PlannedRank, rank, &plan->ranks)
    list_rank(arena, json, rank, options->by_rank);
  const Str parts[] = {json_close(json, arena), S("\n")};
  return file_replace(path_join(arena, options->folder, S(FILE_LIST_NAME)).ptr, parts, 2);
}

bool write_parsed(Arena *arena, const Plan *plan, const OutputOptions *options,
                  Warnings *warnings) {
  Output output = {plan, options, .lock = PTHREAD_MUTEX_INITIALIZER,
                   .advanced = PTHREAD_COND_INITIALIZER, .file = {-1}};
  VEC_EACH (const PlannedRank, rank, &plan->ranks)
    VEC_EACH (const PlannedFile, file, &rank->files) {
      VEC_EACH (const uint32_t, index, &file->kernels)
        VEC_PUSH(arena, &output.parts, (Part){rank, file, &rank->kernels.items[*index]});
      VEC_PUSH(arena, &output.parts, (Part){rank, file});
    }
  progress_begin(plan->model->progress, output.parts.count);
  pool_run(options->jobs, output.parts.count, arena, warnings, make_part, &output);
  VEC_EACH (Part, part, &output.parts)
    buf_free(&part->packed.packed);
  if (output.file.fd >= 0)
    close(output.file.fd);
  errno = output.error;
  return !output.error && write_list(arena, plan, options);
}
