// Compares the evaluator with Triton's interpreter, element by element, on the kernels that
// tests/evaluator/generate.py recorded. IRLENS_EVALUATOR_DATA names another such file.
#include "analysis/dataflow/runs.h"
#include "analysis/dataflow/values.h"
#include "io/lines.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_read.h"
#include "support.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STEPS = 1 << 24 };

static unsigned compared_abreast;

// One program, run op by op.
typedef struct {
  const Flow *flow;
  const MlirModule *module;
  Evaluator *e;
  OpId kernel;
  const Json *arguments;
  Buf stores;     // as generate.py writes them
  double *visits; // of each block
} Run;

static Figure item(const Json *array, uint32_t index) {
  JSON_EACH (child, array)
    if (!index--)
      return json_integer(child);
  return (Figure){0};
}

static Figure given(const void *context, ValueId id) {
  const Run *run = context;
  const MlirValue *value = &run->module->values.items[id];
  bool is_passed = value->op == run->kernel && value_is_parameter(run->module, id);
  return is_passed ? item(run->arguments, value->index) : (Figure){0};
}

static void run_store(Run *run, const Access *access) {
  size_t start = run->stores.len;
  bool is_on = false;
  for (int64_t i = 0; i < mlir_element_count(&access->tile).value; i++) {
    Figure address = evaluate(run->e, access->pointer, i);
    Figure mask = access->mask == NO_INDEX ? figure_of(-1) : evaluate(run->e, access->mask, i);
    is_on |= mask.value || !mask.known;
    if (address.known && mask.known)
      buf_printf(&run->stores, " %s%" PRIx64, mask.value ? "" : "-", (uint64_t)address.value);
    else
      buf_add(&run->stores, S(" ?"));
  }
  buf_add_char(&run->stores, '\n');
  if (!is_on)
    run->stores.len = start;
}

static bool test_of(Run *run, OpId op) {
  Figure test = evaluate(run->e, mlir_operand(run->module, op, 0), 0);
  if (!test.known)
    buf_add(&run->stores, S("an unknown test\n"));
  return test.value;
}

static void run_region(Run *run, OpId op, uint32_t region);

static void run_loop(Run *run, OpId loop) {
  Figure trips = evaluate_trips(run->e, loop);
  if (!trips.known)
    buf_add(&run->stores, S("an unknown number of trips\n"));
  for (int64_t trip = 0; trip < trips.value; trip++) {
    evaluator_set_trip(run->e, loop, figure_of(trip));
    run_region(run, loop, 0);
    run_region(run, loop, 1);
  }
}

static void run_op(Run *run, OpId op) {
  const Access *access = typed_op(run->module, op)->access;
  if (access) {
    run_store(run, access);
  } else if (mlir_role(run->module, op) == ROLE_LOOP) {
    run_loop(run, op);
  } else if (run->module->ops.items[op].kind == OP_IF) {
    run_region(run, op, !test_of(run, op));
  } else if (run->flow->callees[op] != NO_INDEX) {
    evaluator_set_caller(run->e, op);
    run_region(run, run->flow->callees[op], 0);
  }
}

static void run_region(Run *run, OpId op, uint32_t region) {
  for (BlockId id = mlir_entry_block(run->module, op, region); id != NO_INDEX;) {
    const MlirBlock *block = &run->module->blocks.items[id];
    run->visits[id]++;
    for (OpId at = block->first_op; at != NO_INDEX; at = run->module->ops.items[at].next)
      run_op(run, at);
    U32Vec next = run->flow->successors[id];
    id = !next.count ? NO_INDEX : next.items[next.count > 1 && !test_of(run, block->last_op)];
  }
}

static bool counts_each_visit(Arena *arena, const Run *run) {
  Runs runs = {0};
  runs_count(arena, run->e, run->kernel, &runs);
  VEC_EACH (const BlockRuns, each, &runs.blocks)
    run->visits[each->block] -= each->times;
  for (BlockId block = 0; block < run->module->blocks.count; block++)
    if (run->visits[block] != 0)
      return false;
  return !runs.is_lower_bound && !runs.is_cut;
}

// Where the program differs, or the zero Str.
static Str difference(Arena *arena, Run *run, Program program, Str expected) {
  run->visits = ARENA_NEW(arena, double, run->module->blocks.count);
  evaluator_begin(run->e, program, STEPS);
  run_region(run, run->kernel, 0);
  Str ours = buf_finish(&run->stores, arena);
  for (unsigned store = 0; ours.len || expected.len; store++) {
    Str a = {"", 0}, b = a;
    str_next_line(&ours, &a);
    str_next_line(&expected, &b);
    if (!str_eq(a, b))
      return arena_printf(arena, "store %u\n%.*s\nin place of\n%.*s", store, STR_ARG(a),
                          STR_ARG(b));
  }
  evaluator_begin(run->e, program, STEPS);
  return counts_each_visit(arena, run) ? (Str){0} : S("runs_count");
}

// On each loop's first trip, against one program at a time.
static bool agrees_abreast(Arena *arena, Run *run, Program program) {
  Evaluator *together = evaluator_new(arena, run->flow);
  program.trip = figure_of(0);
  Program all = program;
  all.abreast = (uint32_t)(program.grid[0].value * program.grid[1].value);
  evaluator_begin(together, all, STEPS);
  for (int64_t index = 0; index < all.abreast; index++) {
    program.id[0] = figure_of(index % program.grid[0].value);
    program.id[1] = figure_of(index / program.grid[0].value);
    evaluator_begin(run->e, program, STEPS);
    for (OpId op = 0; op < run->module->ops.count; op++) {
      const Access *access = typed_op(run->module, op)->access;
      Figure ours = access ? evaluate(together, access->pointer, index) : (Figure){0};
      compared_abreast += ours.known;
      if (ours.known && ours.value != evaluate(run->e, access->pointer, 0).value)
        return false;
    }
  }
  return true;
}

static bool agrees(Arena *arena, const Json *row) {
  const MlirModule *module = mlir_read(arena, json_text(arena, json_get(row, "ttir")));
  const Flow *flow = flow_of(arena, module);
  Run run = {flow, module, evaluator_new(arena, flow), .arguments = json_get(row, "arguments")};
  while (!str_eq(mlir_op_symbol(arena, module, run.kernel), S("kernel")))
    run.kernel++;
  Figure width = item(json_get(row, "grid"), 0), height = item(json_get(row, "grid"), 1);
  int64_t index = 0;
  JSON_EACH (stores, json_get(row, "stores")) {
    Program program = {given, &run,
                       .id = {figure_of(index % width.value), figure_of(index / width.value)},
                       .grid = {width, height}};
    Str where = difference(arena, &run, program, json_text(arena, stores));
    if (where.len) {
      print_error("seed %" PRId64 ", program %" PRId64 ": %s\n",
                  json_integer(json_get(row, "seed")).value, index, where.ptr);
      return false;
    }
    index++;
  }
  return index > 0 && agrees_abreast(arena, &run, (Program){given, &run, .grid = {width, height}});
}

static void addresses_masks_and_trips(void **state) {
  (void)state;
  const char *path = getenv("IRLENS_EVALUATOR_DATA");
  Warnings warnings = {0};
  Stream *stream =
      stream_open(path ? path : "tests/fixtures/evaluator/kernels.ndjson.zst", &warnings);
  assert_non_null(stream);
  Arena arena = {0};
  unsigned wrong = 0;
  for (Line line; lines_next(stream, &line); arena_reset(&arena))
    wrong += !agrees(&arena, json_parse(&arena, line.text).root);
  uint64_t kernels = stream->lines;
  arena_free(&arena);
  stream_close(stream);
  warnings_free(&warnings);
  assert_true(kernels > 0 && compared_abreast > kernels);
  assert_int_equal(wrong, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(addresses_masks_and_trips)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
