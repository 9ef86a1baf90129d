#include "analysis/explain/evidence.h"

#include "analysis/passes/log_records.h"
#include "base/keyed.h"

#include <inttypes.h>

// The compiler repeats itself for every caller of an analysis. The first records say it all.
enum { MAX_RECORDS = 24, MAX_MESSAGE_BYTES = 400 };

struct Evidence {
  Arena *arena;
  const PassLog *log;
  Keyed by_site; // of Testimonies
};

// Records count for the kernel that their pipeline produced. Where that is unknown, they count for
// any variant with a tile of that shape.
static Str key_of(Arena *arena, uint32_t kernel, AccessKind kind, Source source,
                  const MlirType *tile) {
  Buf key = {0};
  buf_printf(&key, "%u %.*s %.*s", kernel, STR_ARG(source.frames->file),
             STR_ARG(access_site_key(arena, kind, source)));
  for (uint32_t dim = 0; kernel == NO_INDEX && dim < tile->rank; dim++)
    buf_printf(&key, " %" PRId64, tile->shape[dim]);
  return buf_finish(&key, arena);
}

static void add(Evidence *evidence, Str key, const LogGap *gap, const LogRecord *record) {
  Arena *arena = evidence->arena;
  Testimonies *list = keyed_get(&evidence->by_site, key);
  if (!list)
    list = keyed_at(arena, &evidence->by_site, arena_str(arena, key), sizeof *list);
  Str message = str_trim(str_head(str_before(record->message, '\n'), MAX_MESSAGE_BYTES));
  VEC_EACH (const Testimony, known, list)
    if (str_eq(known->message, message))
      return;
  if (list->count < MAX_RECORDS)
    VEC_PUSH(arena, list,
             (Testimony){arena_str(arena, record->channel), arena_str(arena, message),
                         arena_printf(arena, "%s:%" PRIu64, gap->text.path, record->line)});
}

// A record that only prints an op says nothing that the access's own line does not, and
// the coalescer's `opSameOrder` is another op.
static bool is_telling(const LogRecord *record) {
  return record->source.count && !str_contains(record->message, S("tensor<")) &&
         !str_contains(record->message, S("!tt.ptr")) &&
         !str_contains(record->message, S("opSameOrder"));
}

static void visit(void *context, const LogGap *gap, const LogRecords *records) {
  Evidence *evidence = context;
  Arena scratch = {0};
  uint32_t kernel = gap->pipeline == NO_INDEX
                        ? NO_INDEX
                        : evidence->log->pipelines.items[gap->pipeline].joined_kernel;
  VEC_EACH (const LogRecord, record, records) {
    AccessKind kind;
    if (!is_telling(record) || !access_kind_of(op_kind(record->op_name), &kind))
      continue;
    MlirType tile = mlir_parse_type(NULL, str_drop(record->op, str_find(record->op, S("tensor<"))));
    add(evidence, key_of(&scratch, kernel, kind, record->source, &tile), gap, record);
    arena_reset(&scratch);
  }
  arena_free(&scratch);
}

const Evidence *evidence_read(Arena *arena, const PassLog *log, U32Vec kernels,
                              Warnings *warnings) {
  Evidence *evidence = ARENA_NEW(arena, Evidence, 1);
  *evidence = (Evidence){arena, log};
  log_records_each(log, (IdRange){0, log->gaps.count}, kernels, warnings, visit, evidence);
  return evidence;
}

Testimonies evidence_on(const Evidence *evidence, KernelView *view, const Access *access) {
  if (!evidence || !access->source.count)
    return (Testimonies){0};
  const uint32_t owners[] = {(uint32_t)(view_kernel(view) - view_model(view)->kernels.items),
                             NO_INDEX};
  const Testimonies *list = NULL;
  for (size_t i = 0; !list && i < COUNT_OF(owners); i++)
    list = keyed_get(&evidence->by_site, key_of(view_arena(view), owners[i], access->kind,
                                                access->source, &access->tile));
  return list ? *list : (Testimonies){0};
}
