#include "analysis/explain/width/refute.h"

#include "analysis/dataflow/values.h"
#include "analysis/launch/claim.h"

// An index is a few dozen ops, of which some may fill a table.
enum { MAX_STEPS = 1 << 14 };
// An index that is no multiple even where all arguments are this round is taken to be none.
enum { ROUND_ARGUMENT = 1 << 10 };
// All its bits are set, so that what is left of it after a division is odd too.
enum { LATE_PROGRAM = (1 << 21) - 1 };

typedef struct {
  const AxisFacts *facts;
  Demand demand;
  Figure argument; // of each integer parameter, where no launch says
} Hint;

// The fixes so far may have made a parameter constant, or changed a constant.
static Figure supposed(const void *context, ValueId value) {
  const Hint *hint = context;
  const MlirModule *module = hint->facts->module;
  const AxisNode *node = axis_node(hint->facts, value);
  Figure written = literal_integer(module, value);
  bool is_parameter = value_is_parameter(module, value);
  if (node->rule == RULE_CONSTANT &&
      (is_parameter || (written.known && (uint32_t)written.value != (uint32_t)node->number)))
    return figure_of(node->number);
  return is_parameter && mlir_type_of(module, value)->kind == TYPE_SCALAR &&
                 !mlir_pointee(mlir_type_of(module, value)->element).len
             ? hint->argument
             : (Figure){0};
}

// Of the tile's first line along a dimension, or of its last.
static Figure element(const Tile *tile, const MlirType *type, uint32_t along, int64_t index,
                      bool of_last) {
  if (along < type->rank && index >= type->shape[along])
    return (Figure){0};
  uint64_t at = 0;
  for (uint32_t dim = 0; dim < type->rank; dim++) {
    uint64_t extent = (uint64_t)type->shape[dim];
    at = at * extent + (dim == along ? (uint64_t)index : of_last ? extent - 1 : 0);
  }
  return tile_at(tile, at);
}

// Divisibility is of the first element of each run that the compiler knows of.
static bool breaks(Demand demand, int64_t run, int64_t index, int64_t previous, int64_t number) {
  if (demand.fact == DIVISIBILITY)
    return index % run == 0 && number % demand.want != 0;
  if (index % demand.want == 0)
    return demand.fact == CONTIGUITY && number % demand.want != 0;
  return (uint64_t)number != (uint64_t)previous + (demand.fact == CONTIGUITY);
}

static bool line_breaks(const Hint *hint, const Tile *tile, bool is_last) {
  Demand demand = hint->demand;
  const MlirType *type = mlir_type_of(hint->facts->module, demand.value);
  int64_t extent = MIN(axis_node(hint->facts, demand.value)->shape[demand.dim], INT32_MAX);
  int64_t run = MAX(axis_fact(hint->facts, demand.value, CONTIGUITY, demand.dim), 1), previous = 0;
  // Without a table, a run at each power of two stands for all.
  for (int64_t first = 0; first < extent;
       first = tile->table ? first + demand.want : MAX(2 * first, demand.want))
    for (int64_t index = first; index < MIN(first + demand.want, extent); index++) {
      Figure number = element(tile, type, demand.dim, index, is_last);
      if (!number.known)
        break;
      if (breaks(demand, run, index, previous, number.value))
        return true;
      previous = number.value;
    }
  return false;
}

static bool tile_breaks(const void *hint, const Tile *tile) {
  return line_breaks(hint, tile, false) || line_breaks(hint, tile, true);
}

// `program` is also the trip of each loop.
static bool arithmetic_breaks(Evaluator *evaluator, Hint hint, int64_t program) {
  Figure at = figure_of(program);
  evaluator_begin(evaluator, (Program){supposed, &hint, {at, at, at}, .trip = at}, MAX_STEPS);
  Tile tile = evaluate_tile(evaluator, hint.demand.value);
  // What arguments alone make, such as `width // heads`, is whatever the caller says.
  return tile.known && (*evaluator_reliance(evaluator) & ~(Reliance)ON_WRAP) != ON_GIVEN &&
         tile_breaks(&hint, &tile);
}

// Where runs end depends on the sizes, so without a launch they are sampled only where the
// arguments do not matter.
bool hint_is_refuted(const Site *site, const AxisFacts *facts, Demand demand) {
  static const int64_t programs[] = {0, 1, LATE_PROGRAM};
  KernelView *view = site->subject->view;
  Stage stage = site->stage->stage;
  if (demand.dim >= axis_node(facts, demand.value)->rank || demand.want < 1)
    return false;
  bool of_runs = demand.fact != DIVISIBILITY;
  for (size_t i = 0; i < COUNT_OF(programs) - of_runs; i++)
    if (arithmetic_breaks(view_evaluator(view, stage),
                          (Hint){facts, demand, {ROUND_ARGUMENT, !of_runs}}, programs[i]))
      return true;
  return claim_is_contradicted(
      &(Claim){view, stage, demand.value, tile_breaks, &(Hint){facts, demand}, supposed});
}
