#include "analysis/compiler/amd/ranges.h"

#include "analysis/dataflow/values.h"

// The compiler follows a nest of loops trip by trip up to this many, and gives up beyond.
enum { MAX_TRIPS = 1024 };
// Op visits after which every loop is treated as a long one. Real kernels need far fewer.
enum { MAX_VISITS = 1 << 21 };
// Two are enough to bound a value; the limit keeps the time linear.
enum { MAX_ASSUMPTIONS_PER_VALUE = 16 };

typedef struct {
  Interval interval;
  BlockId block; // it holds in the blocks that this one dominates
} Assumption;

typedef struct {
  unsigned bits; // 0 unless it is an integer, or a tensor of them
  bool is_input;
  Interval fixed; // where it depends on no operand
  VEC(Assumption) assumptions;
} ValueFacts;

struct RangeProblem {
  const MlirModule *module;
  const U32Vec *inflows;
  const Rules *rules;
  ValueFacts *values;
  bool lacks_assumptions;
};

bool op_only_moves_elements(OpKind kind) {
  return kind == OP_SPLAT || kind == OP_BROADCAST || kind == OP_EXPAND_DIMS || kind == OP_RESHAPE ||
         kind == OP_TRANS || kind == OP_SPLIT || kind == OP_GATHER || kind == OP_CONVERT_LAYOUT ||
         kind == OP_EXTRACT_SLICE;
}

static bool is_program_query(OpKind kind) {
  return kind == OP_GET_PROGRAM_ID || kind == OP_GET_NUM_PROGRAMS;
}

static Interval fixed_interval(const RangeProblem *p, ValueId value, unsigned bits) {
  OpId op = mlir_defining_op(p->module, value);
  OpKind kind = value_made_by(p->module, value);
  Figure constant = literal_integer(p->module, value);
  if (constant.known)
    return interval_resize(interval_signed(64, constant.value, constant.value), bits, true);
  if (kind == OP_MAKE_RANGE) {
    WideInt start = typed_op(p->module, op)->number.value;
    return interval_signed(bits, start,
                           start + mlir_type_of(p->module, value)->shape[0] -
                               p->rules->ranges_exclude_their_end);
  }
  WideInt programs = (WideInt)1 << (p->rules->program_ids_have_31_bits ? 31 : 16);
  if (is_program_query(kind))
    return interval_of(bits, false, (Bounds){0, programs - (kind == OP_GET_PROGRAM_ID)});
  return (Interval){0};
}

static ValueFacts read_value(const RangeProblem *p, ValueId id) {
  MlirType type = *mlir_type_of(p->module, id);
  if (type.kind > TYPE_TENSOR || !str_starts(type.element, S("i")))
    return (ValueFacts){0};
  ValueFacts facts = {.bits = interval_any(mlir_element_bits(type.element)).bits};
  const MlirOp *op = &p->module->ops.items[p->module->values.items[id].op];
  OpRole role = op_info(op->kind)->role;
  facts.fixed = fixed_interval(p, id, facts.bits);
  facts.is_input = type.kind == TYPE_SCALAR && facts.bits > 1 && !p->inflows[id].count &&
                   (role == ROLE_FUNCTION || role == ROLE_LOAD || role == ROLE_ATOMIC ||
                    op->kind == OP_REDUCE || is_program_query(op->kind));
  return facts;
}

// What `value PREDICATE constant` says of the value, or with `mirrored` the reverse comparison.
static Interval compared_interval(Figure predicate, bool mirrored, Interval constant,
                                  bool from_zero) {
  if (!predicate.known || predicate.value == COMPARE_NE)
    return (Interval){0};
  if (predicate.value == COMPARE_EQ)
    return constant;
  Predicate comparison = predicate_signless(predicate.value);
  bool is_signed = predicate.value <= COMPARE_GE,
       is_strict = comparison == COMPARE_LT || comparison == COMPARE_GT;
  Interval any = interval_any(constant.bits);
  Bounds bounds = is_signed ? any.as_signed : any.as_unsigned;
  WideInt limit = is_signed ? constant.as_signed.low : constant.as_unsigned.low;
  if ((comparison <= COMPARE_LE) != mirrored)
    bounds = (Bounds){from_zero ? 0 : bounds.low, limit - is_strict};
  else
    bounds.low = limit + is_strict;
  return interval_of(any.bits, is_signed, bounds);
}

static void read_assumption(Arena *arena, RangeProblem *p, OpId assume) {
  const MlirModule *module = p->module;
  OpId compare = mlir_defining_op(module, mlir_operand(module, assume, 0));
  OpKind kind = value_made_by(module, mlir_operand(module, assume, 0));
  p->lacks_assumptions |= kind == OP_CONSTANT;
  for (uint32_t side = 0; kind == OP_CMPI && side < 2; side++) {
    ValueId value = mlir_operand(module, compare, side);
    ValueId other = mlir_operand(module, compare, !side);
    if (value == NO_INDEX || !literal_integer(module, other).known)
      continue;
    ValueFacts *facts = &p->values[value];
    bool from_zero =
        p->rules->assumed_programs_start_at_zero && is_program_query(value_made_by(module, value));
    Interval interval = compared_interval(typed_op(module, compare)->number, side,
                                          p->values[other].fixed, from_zero);
    if (interval.bits && interval.bits == facts->bits &&
        facts->assumptions.count < MAX_ASSUMPTIONS_PER_VALUE)
      VEC_PUSH(arena, &facts->assumptions,
               (Assumption){interval, module->ops.items[compare].block});
  }
}

const RangeProblem *ranges_prepare(Arena *arena, const Flow *flow, const Rules *rules) {
  const MlirModule *module = flow->module;
  RangeProblem *p = ARENA_NEW(arena, RangeProblem, 1);
  *p = (RangeProblem){module, flow->inflows, rules,
                      ARENA_NEW(arena, ValueFacts, module->values.count)};
  for (ValueId id = 0; id < module->values.count; id++)
    p->values[id] = read_value(p, id);
  for (OpId op = 0; op < module->ops.count; op++)
    if (module->ops.items[op].kind == OP_ASSUME)
      read_assumption(arena, p, op);
  return p;
}

bool ranges_lack_assumptions(const RangeProblem *problem) {
  return problem->lacks_assumptions;
}

bool ranges_is_input(const RangeProblem *problem, ValueId value) {
  return problem->values[value].is_input;
}

typedef struct {
  const RangeProblem *problem;
  const MlirModule *module;
  Supposition supposition;
  Interval *intervals;
  uint32_t *growths; // how often each loop-carried value has grown
  uint64_t visits;
} Solver;

// Of the blocks of one region, only the first is taken to dominate the others.
static bool dominates(const MlirModule *module, BlockId above, BlockId block) {
  while (block != above) {
    RegionId id = module->blocks.items[block].region;
    if (id == NO_INDEX)
      return false;
    const MlirRegion *region = &module->regions.items[id];
    block =
        block == region->first_block ? module->ops.items[region->op].block : region->first_block;
  }
  return true;
}

// The zero Interval if nothing is assumed of the value in that block.
static Interval assumed_in(const Solver *s, ValueId value, BlockId block) {
  Interval all = {0};
  VEC_EACH (const Assumption, assumption, &s->problem->values[value].assumptions)
    if (!s->problem->rules->assumptions_must_dominate ||
        dominates(s->module, assumption->block, block))
      all = interval_intersect(assumption->interval, all);
  return interval_is_nonnegative(all) ? interval_of(all.bits, true, all.as_signed) : all;
}

static Interval as_supposed(const Solver *s, ValueId value, Interval known) {
  if (!s->supposition.limit || !s->problem->values[value].is_input)
    return known;
  int64_t limit = s->supposition.limit;
  for (uint32_t i = 0; i < s->supposition.count; i++)
    limit = s->supposition.inputs[i] == value ? s->supposition.limits[i] : limit;
  uint32_t least = s->module->values.items[value].block != NO_INDEX ? s->supposition.least : 0;
  WideInt low = interval_has_floor(known) ? known.as_signed.low : least;
  WideInt high = interval_has_ceiling(known) ? known.as_signed.high : limit - 1;
  return interval_signed(known.bits, low, MAX(low, MIN(high, known.as_signed.high)));
}

// An assumption replaces what was inferred for an operand; it does not narrow it.
static Interval operand_interval(const Solver *s, OpId op, uint32_t index) {
  ValueId value = mlir_operand(s->module, op, index);
  if (value == NO_INDEX)
    return (Interval){0};
  if (!s->problem->values[value].assumptions.count)
    return s->intervals[value];
  Interval assumed = assumed_in(s, value, s->module->ops.items[op].block);
  return assumed.bits ? as_supposed(s, value, assumed) : s->intervals[value];
}

static Interval inflow_union(const Solver *s, ValueId value) {
  Interval all = {0};
  VEC_EACH (const uint32_t, from, &s->problem->inflows[value]) {
    if (!s->intervals[*from].bits)
      return (Interval){0};
    all = interval_union(all, s->intervals[*from]);
  }
  return all;
}

static Interval infer(const Solver *s, OpId op, ValueId result) {
  const ValueFacts *facts = &s->problem->values[result];
  OpKind kind = s->module->ops.items[op].kind;
  if (facts->fixed.bits)
    return facts->fixed;
  if (s->problem->inflows[result].count)
    return inflow_union(s, result);
  Interval first = operand_interval(s, op, 0);
  if (op_only_moves_elements(kind))
    return first;
  if (kind == OP_EXTSI || kind == OP_EXTUI || kind == OP_TRUNCI || kind == OP_INDEX_CAST)
    return interval_resize(first, facts->bits, kind != OP_EXTUI);
  Interval second = operand_interval(s, op, 1);
  if (kind == OP_JOIN || kind == OP_CAT)
    return interval_union(first, second);
  if (kind == OP_SELECT)
    return interval_union(second, operand_interval(s, op, 2));
  return interval_binary(kind, first, second);
}

static void define(Solver *s, ValueId value, Interval inferred, BlockId block) {
  unsigned bits = s->problem->values[value].bits;
  Interval known = inferred.bits == bits ? inferred : interval_any(bits);
  if (s->problem->values[value].assumptions.count)
    known = interval_intersect(known, assumed_in(s, value, block));
  s->intervals[value] = as_supposed(s, value, known);
}

static void solve_block(Solver *s, BlockId block, int64_t outer_trips);

static Bounds loop_operand(const Solver *s, OpId loop, uint32_t index) {
  ValueId value = mlir_operand(s->module, loop, index);
  bool known = value != NO_INDEX && s->intervals[value].bits;
  return (known ? s->intervals[value] : interval_any(64)).as_signed;
}

// More than MAX_TRIPS where unknown.
static int64_t trip_count(const Solver *s, OpId loop) {
  if (s->module->ops.items[loop].kind != OP_FOR)
    return MAX_TRIPS + 1;
  Bounds lower = loop_operand(s, loop, 0);
  WideInt span = loop_operand(s, loop, 1).high -
                 (s->problem->rules->trips_count_from_the_largest_start ? lower.high : lower.low);
  WideInt step = loop_operand(s, loop, 2).low;
  if (span <= 0 || step < 0)
    return MAX_TRIPS + 1;
  step = MAX(step, 1);
  return (int64_t)MIN((span + step - 1) / step, MAX_TRIPS + 1);
}

static Interval induction_interval(const Solver *s, OpId loop, unsigned bits) {
  WideInt low = loop_operand(s, loop, 0).low, high = loop_operand(s, loop, 1).high - 1;
  return low <= high ? interval_signed(bits, low, high) : interval_any(bits);
}

// Lets one trip's values flow into the loop's arguments. Each may grow once for each trip.
static bool carry(Solver *s, IdRange arguments, int64_t trips) {
  bool grew = false;
  for (ValueId id = arguments.first; id < arguments.first + arguments.count; id++) {
    unsigned bits = s->problem->values[id].bits;
    if (!bits || value_is_induction(s->module, id) ||
        (trips <= MAX_TRIPS && s->growths[id] >= trips))
      continue;
    Interval next = s->intervals[id];
    VEC_EACH (const uint32_t, from, &s->problem->inflows[id])
      next = interval_union(next, s->intervals[*from]);
    if (trips > MAX_TRIPS || s->visits > MAX_VISITS || next.bits != bits)
      next = interval_any(bits);
    if (!interval_eq(next, s->intervals[id])) {
      s->intervals[id] = next;
      s->growths[id]++;
      grew = true;
    }
  }
  return grew;
}

static void solve_for(Solver *s, OpId loop, BlockId body, int64_t trips) {
  IdRange arguments = s->module->blocks.items[body].arguments;
  if (arguments.count)
    s->intervals[arguments.first] =
        induction_interval(s, loop, s->problem->values[arguments.first].bits);
  carry(s, arguments, trips);
  do
    solve_block(s, body, trips);
  while (carry(s, arguments, trips));
}

static void solve_regions(Solver *s, OpId id, int64_t trips) {
  const MlirModule *module = s->module;
  const MlirOp *op = &module->ops.items[id];
  for (RegionId region = op->first_region; region != NO_INDEX;
       region = module->regions.items[region].next)
    for (BlockId block = module->regions.items[region].first_block; block != NO_INDEX;
         block = module->blocks.items[block].next) {
      if (op->kind == OP_FOR) {
        solve_for(s, id, block, trips);
        continue;
      }
      IdRange arguments = module->blocks.items[block].arguments;
      for (ValueId value = arguments.first; value < arguments.first + arguments.count; value++)
        define(s, value, op->kind == OP_WHILE ? (Interval){0} : inflow_union(s, value), block);
      solve_block(s, block, trips);
    }
}

// The parser bounds the depth of this recursion.
static void solve_block(Solver *s, BlockId block, int64_t outer_trips) {
  const MlirOp *ops = s->module->ops.items;
  for (OpId id = s->module->blocks.items[block].first_op; id != NO_INDEX; id = ops[id].next) {
    s->visits++;
    bool is_loop = mlir_role(s->module, id) == ROLE_LOOP;
    int64_t trips = is_loop ? MIN(outer_trips * trip_count(s, id), MAX_TRIPS + 1) : outer_trips;
    solve_regions(s, id, trips);
    IdRange results = ops[id].results;
    for (ValueId value = results.first; value < results.first + results.count; value++)
      if (s->problem->values[value].bits)
        define(s, value, is_loop && trips > MAX_TRIPS ? (Interval){0} : infer(s, id, value), block);
  }
}

const Interval *ranges_solve(Arena *arena, const RangeProblem *problem, Supposition supposition) {
  uint32_t count = problem->module->values.count;
  Solver solver = {problem, problem->module, supposition, ARENA_NEW(arena, Interval, count),
                   ARENA_NEW(arena, uint32_t, count)};
  solve_block(&solver, 0, 1);
  return solver.intervals;
}
