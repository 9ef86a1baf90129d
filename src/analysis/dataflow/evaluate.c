#include "analysis/dataflow/evaluate.h"

#include "analysis/dataflow/values.h"
#include "layout/gf2.h"

// Bounds the recursion. An address is a few dozen ops deep, and more only where it is unrolled.
enum { MAX_DEPTH = 1024 };
// Writing this many elements of a table takes as long as one op on steps.
enum { ELEMENTS_PER_STEP = 32 };
// In elements of tables: what is worth forgetting, and the most that it holds.
enum { MANY_HELD = 1 << 19, MAX_HELD = 1 << 24 };
// Scattered indices are far apart, yet leave room to be multiplied by a stride.
enum { SCATTERED_BITS = 16 };

// What a result rests on.
typedef struct {
  Reliance reliance;
  uint32_t wrap; // the first value that wrapped, plus one
} Grounds;

// A value's last result, which holds until something changes that it relies on.
typedef struct {
  uint64_t time;
  Tile result;
  Grounds grounds;
  bool is_typed;
  bool is_arithmetic; // a result of an op that integers.h has a rule for
  bool is_given;      // as of `time`
  uint8_t bits;       // 0 for what is neither integers nor pointers, or is no tile
  uint8_t index_bits; // log2 of its elements
  uint32_t pointee_bytes;
} Memo;

// A value that a loop carries, on each trip so far.
typedef struct {
  uint64_t since; // see entered_at
  Grounds grounds;
  VEC(Tile) trips;
} History;

// Of a loop, or of a function.
typedef struct {
  uint64_t set_at;
  Figure trip;
  OpId caller;
} Place;

struct Evaluator {
  Arena *arena;
  const Flow *flow;
  const MlirModule *module;
  Memo *memos;
  History **histories; // by value
  Place *places;       // by op
  TileRoom room;
  Program program;
  Supposing supposing;
  uint64_t clock, begun_at, emptied_at, turned_at;
  uint64_t changed_at[64]; // by bit of a Reliance
  uint64_t ops, limit;
  uint32_t depth;
  Grounds grounds;
};

static const Tile unknown = {0};

Evaluator *evaluator_new(Arena *arena, const Flow *flow) {
  const MlirModule *module = flow->module;
  Evaluator *e = ARENA_NEW(arena, Evaluator, 1);
  *e = (Evaluator){arena,
                   flow,
                   module,
                   ARENA_NEW(arena, Memo, module->values.count),
                   ARENA_NEW(arena, History *, module->values.count),
                   ARENA_NEW(arena, Place, module->ops.count),
                   {arena}};
  return e;
}

static const void *find_evaluator(KernelView *view, Stage stage) {
  const Flow *flow = view_flow(view, stage);
  return flow ? evaluator_new(view_arena(view), flow) : NULL;
}

Evaluator *view_evaluator(KernelView *view, Stage stage) {
  return (Evaluator *)view_fact(view, find_evaluator, stage);
}

const Flow *evaluator_flow(const Evaluator *e) {
  return e->flow;
}

Reliance *evaluator_reliance(Evaluator *e) {
  return &e->grounds.reliance;
}

uint64_t evaluator_spent(const Evaluator *e) {
  return e->ops + e->room.spent / ELEMENTS_PER_STEP;
}

void evaluator_begin(Evaluator *e, Program program, uint32_t steps) {
  e->program = program;
  e->supposing = (Supposing){0};
  e->ops = e->room.spent = 0;
  e->limit = steps;
  e->grounds = (Grounds){0};
  e->begun_at = e->emptied_at = e->turned_at = ++e->clock;
  tile_room_empty(&e->room);
}

bool evaluator_trim(Evaluator *e) {
  if (e->room.held < MANY_HELD)
    return false;
  e->emptied_at = e->turned_at = ++e->clock;
  tile_room_empty(&e->room);
  return true;
}

static uint64_t change(Evaluator *e, Reliance what) {
  return e->changed_at[__builtin_ctzll(what)] = ++e->clock;
}

void evaluator_set_program(Evaluator *e, const Figure id[GRID_AXES]) {
  memcpy(e->program.id, id, sizeof e->program.id);
  e->turned_at = change(e, ON_PROGRAM);
}

void evaluator_suppose(Evaluator *e, Supposing supposing) {
  if (supposing.data != e->supposing.data || supposing.index != e->supposing.index)
    e->turned_at = change(e, ON_DATA);
  if (supposing.no_wraps != e->supposing.no_wraps)
    e->turned_at = change(e, ON_WRAP);
  e->supposing = supposing;
}

void evaluator_set_trip(Evaluator *e, OpId loop, Figure trip) {
  e->places[loop] = (Place){change(e, reliance_on_loop(loop)), trip};
}

void evaluator_set_caller(Evaluator *e, OpId call) {
  OpId callee = e->flow->callees[call];
  e->places[callee] = (Place){change(e, reliance_on_loop(callee)), .caller = call};
}

static Figure trip_of(const Evaluator *e, OpId loop) {
  return e->places[loop].set_at > e->begun_at ? e->places[loop].trip : e->program.trip;
}

// It changes whenever something around the loop does.
static uint64_t entered_at(const Evaluator *e, OpId loop) {
  uint64_t time = e->turned_at;
  while ((loop = e->module->ops.items[loop].parent) != NO_INDEX)
    time = MAX(time, e->places[loop].set_at);
  return time;
}

static void rest_on(Grounds *grounds, Grounds more) {
  grounds->reliance |= more.reliance;
  grounds->wrap = grounds->wrap ? grounds->wrap : more.wrap;
}

static Memo memo_for(const MlirModule *module, ValueId id) {
  const MlirType *type = mlir_type_of(module, id);
  uint64_t elements = (uint64_t)mlir_element_count(type).value;
  Str pointee = mlir_pointee(type->element);
  bool is_number = str_starts(type->element, S("i")) || pointee.len;
  bool is_tile =
      type->kind <= TYPE_TENSOR && is_power_of_two(elements) && log2_of(elements) <= TILE_MAX_BITS;
  unsigned bits = is_number && is_tile ? mlir_element_bits(type->element) : 0;
  return (Memo){.is_typed = true,
                .is_arithmetic = integer_has_rule(value_made_by(module, id)),
                .bits = bits <= 64 ? (uint8_t)bits : 0,
                .index_bits = (uint8_t)log2_of(elements),
                .pointee_bytes = (mlir_element_bits(pointee) + 7) / 8};
}

static inline Memo *memo_of(Evaluator *e, ValueId id) {
  if (!e->memos[id].is_typed)
    e->memos[id] = memo_for(e->module, id);
  return &e->memos[id];
}

static Tile operand(Evaluator *e, OpId op, uint32_t position) {
  return evaluate_tile(e, mlir_operand(e->module, op, position));
}

static Figure number_of(Evaluator *e, OpId op, uint32_t position) {
  Tile tile = operand(e, op, position);
  return tile_uniform(&tile);
}

static unsigned index_bits_of(const Evaluator *e, const Memo *memo) {
  return e->program.abreast ? bit_width(e->program.abreast - 1) : memo->index_bits;
}

// `id` is the value that it makes, or is a part of.
static Tile apply(Evaluator *e, ValueId id, TileOp op, Tile a, Tile b) {
  Tile result = tile_apply(&e->room, &op, a, b);
  if (!op.wrapped || op.result_bits != 32)
    return result;
  rest_on(&e->grounds, (Grounds){ON_WRAP, id + 1});
  op.result_bits = 64;
  return e->supposing.no_wraps ? tile_apply(&e->room, &op, a, b) : result;
}

static Tile with_number(Evaluator *e, OpKind kind, Tile tile, int64_t number) {
  return tile_apply(&e->room, &(TileOp){kind, .bits = 64, 64}, tile, tile_of(figure_of(number)));
}

// `a + b * factor`, in the type of `id`.
static Tile add_scaled(Evaluator *e, ValueId id, Tile a, Tile b, int64_t factor) {
  Tile sum = tile_add_scaled(&e->room, a, b, factor, memo_of(e, id)->bits);
  if (sum.known || !a.known)
    return sum;
  b = with_number(e, OP_MULI, b, factor);
  return apply(e, id, (TileOp){OP_ADDI, .bits = 64, memo_of(e, id)->bits}, a, b);
}

// What one step of an addition is worth: for tt.addptr, the bytes of an element.
static int64_t unit_of(Evaluator *e, OpId op, ValueId result) {
  OpKind kind = e->module->ops.items[op].kind;
  if (kind == OP_ADDPTR)
    return memo_of(e, result)->pointee_bytes;
  return kind == OP_ADDI ? 1 : kind == OP_SUBI ? -1 : 0;
}

// Loops

static Tile on_trip(Evaluator *e, OpId loop, int64_t trip, ValueId value) {
  Figure before = trip_of(e, loop);
  evaluator_set_trip(e, loop, figure_of(trip));
  Tile result = evaluate_tile(e, value);
  evaluator_set_trip(e, loop, before);
  return result;
}

// Through the second region of an scf.while, whose arguments each have one inflow.
static bool is_passed_on(const Evaluator *e, ValueId value, ValueId carried) {
  return value == carried || (value != NO_INDEX && e->flow->inflows[value].count == 1 &&
                              e->flow->inflows[value].items[0] == carried);
}

// What each trip adds to `carried`, in units of `*unit`, if that is always the same.
static Tile constant_step(Evaluator *e, OpId loop, ValueId carried, int64_t *unit) {
  ValueId next = e->flow->inflows[carried].items[1];
  if (is_passed_on(e, next, carried))
    return tile_of(figure_of(0));
  OpId sum = mlir_defining_op(e->module, next);
  *unit = sum == NO_INDEX ? 0 : unit_of(e, sum, next);
  if (!*unit || !is_passed_on(e, mlir_operand(e->module, sum, 0), carried))
    return unknown;
  Reliance earlier = e->grounds.reliance;
  e->grounds.reliance = 0;
  Tile step = on_trip(e, loop, 0, mlir_operand(e->module, sum, 1));
  step = e->grounds.reliance & reliance_on_loop(loop) ? unknown : step;
  e->grounds.reliance |= earlier;
  return step;
}

// Runs the loop for this one value. Each trip finds the one before it in the history.
static Tile replay(Evaluator *e, OpId loop, ValueId carried, int64_t trip) {
  if (!e->histories[carried])
    e->histories[carried] = ARENA_NEW(e->arena, History, 1);
  History *history = e->histories[carried];
  uint64_t since = entered_at(e, loop);
  if (history->since != since)
    *history = (History){since, .trips = {history->trips.items, 0, history->trips.capacity}};
  for (uint32_t done; (done = history->trips.count) < trip;) {
    Tile next = on_trip(e, loop, done, e->flow->inflows[carried].items[1]);
    if (!next.known || history->trips.count != done)
      return unknown;
    rest_on(&history->grounds, e->grounds);
    VEC_PUSH(e->arena, &history->trips, next);
  }
  rest_on(&e->grounds, history->grounds);
  return history->trips.items[trip - 1];
}

static Tile carried_value(Evaluator *e, OpId loop, ValueId id) {
  Figure trip = trip_of(e, loop);
  e->grounds.reliance |= reliance_on_loop(loop);
  bool is_counter = value_is_induction(e->module, id);
  if (!trip.known || (!is_counter && e->flow->inflows[id].count != 2))
    return unknown;
  Tile first = is_counter ? operand(e, loop, 0) : evaluate_tile(e, e->flow->inflows[id].items[0]);
  if (!trip.value)
    return first;
  int64_t unit = 1;
  Tile step = is_counter ? operand(e, loop, 2) : constant_step(e, loop, id, &unit);
  if (step.known)
    return add_scaled(e, id, first, step, (int64_t)((uint64_t)unit * (uint64_t)trip.value));
  return is_counter || (uint64_t)trip.value > e->limit ? unknown : replay(e, loop, id, trip.value);
}

static Figure for_trips(Evaluator *e, OpId loop) {
  Figure from = number_of(e, loop, 0), to = number_of(e, loop, 1), step = number_of(e, loop, 2);
  if (!from.known || !to.known || step.value <= 0)
    return (Figure){0};
  if (to.value <= from.value)
    return figure_of(0);
  uint64_t trips = ((uint64_t)to.value - (uint64_t)from.value - 1) / (uint64_t)step.value + 1;
  return trips <= INT64_MAX ? figure_of((int64_t)trips) : (Figure){0};
}

Figure evaluate_trips(Evaluator *e, OpId loop) {
  if (e->module->ops.items[loop].kind == OP_FOR)
    return for_trips(e, loop);
  OpId test = region_terminator(e->module, loop, 0);
  for (int64_t trip = 0; test != NO_INDEX; trip++) {
    Tile tile = on_trip(e, loop, trip, mlir_operand(e->module, test, 0));
    Figure goes_on = tile_uniform(&tile);
    if (!goes_on.value)
      return goes_on.known ? figure_of(trip) : (Figure){0};
  }
  return (Figure){0};
}

// It is what the loop would carry into the trip after its last.
static Tile loop_result(Evaluator *e, const MlirValue *value, ValueId id) {
  IdRange arguments = region_arguments(e->module, value->op, 0);
  ValueId carried = e->module->ops.items[value->op].kind != OP_FOR
                        ? e->flow->inflows[id].count ? e->flow->inflows[id].items[0] : NO_INDEX
                    : value->index + 1 < arguments.count ? arguments.first + 1 + value->index
                                                         : NO_INDEX;
  Figure trips = evaluate_trips(e, value->op);
  return trips.known ? on_trip(e, value->op, trips.value, carried) : unknown;
}

// Ops

// A broadcast or a transpose.
static Tile moved(Evaluator *e, OpId op, ValueId id) {
  const MlirType *from = mlir_type_of(e->module, mlir_operand(e->module, op, 0));
  const MlirType *to = mlir_type_of(e->module, id);
  const int64_t *order = typed_op(e->module, op)->order;
  Tile tile = operand(e, op, 0);
  if (!tile.known || from->rank != to->rank ||
      (e->module->ops.items[op].kind == OP_TRANS && !order))
    return unknown;
  if (!tile.varies || e->program.abreast)
    return tile;
  unsigned lowest[MLIR_MAX_RANK]; // of each of the operand's dimensions, in the result's index
  unsigned room[MLIR_MAX_RANK] = {0};
  for (unsigned dim = to->rank, bit = 0; dim-- > 0; bit += log2_of((uint64_t)to->shape[dim])) {
    lowest[order ? order[dim] : dim] = bit;
    room[order ? order[dim] : dim] = (unsigned)to->shape[dim];
  }
  uint8_t places[TILE_MAX_BITS], *next = places;
  for (unsigned dim = from->rank; dim-- > 0;) {
    if (from->shape[dim] > room[dim])
      return unknown;
    for (unsigned bit = 0; bit < log2_of((uint64_t)from->shape[dim]); bit++)
      *next++ = (uint8_t)(lowest[dim] + bit);
  }
  return tile_move(&e->room, tile, places);
}

static Tile arithmetic(Evaluator *e, OpId op, ValueId id) {
  OpKind kind = e->module->ops.items[op].kind;
  ValueId first = mlir_operand(e->module, op, 0);
  Figure predicate = kind == OP_CMPI ? typed_op(e->module, op)->number : figure_of(0);
  if (first == NO_INDEX || !memo_of(e, first)->bits || !predicate.known)
    return unknown;
  Tile a = operand(e, op, 0);
  if (kind == OP_ADDPTR) {
    int64_t unit = unit_of(e, op, id);
    return unit ? add_scaled(e, id, a, operand(e, op, 1), unit) : unknown;
  }
  if (kind == OP_INDEX_CASTUI || kind == OP_INT_TO_PTR)
    kind = OP_EXTUI;
  else if (kind == OP_INDEX_CAST || kind == OP_PTR_TO_INT)
    kind = OP_TRUNCI;
  bool is_unary = kind == OP_EXTUI || kind == OP_TRUNCI || kind == OP_ABSI;
  TileOp each = {kind, (Predicate)predicate.value, memo_of(e, first)->bits, memo_of(e, id)->bits};
  return apply(e, id, each, a, is_unary ? tile_of(figure_of(0)) : operand(e, op, 1));
}

// What a select or an scf.if gives if its test holds, or if it does not.
static Tile side_of(Evaluator *e, const MlirValue *value, bool holds) {
  if (e->module->ops.items[value->op].kind == OP_SELECT)
    return operand(e, value->op, holds ? 1 : 2);
  OpId yield = region_terminator(e->module, value->op, !holds);
  return yield == NO_INDEX ? unknown : operand(e, yield, value->index);
}

static Tile chosen(Evaluator *e, const MlirValue *value) {
  Tile test = operand(e, value->op, 0);
  Figure all = tile_uniform(&test);
  if (all.known || !test.known)
    return all.known ? side_of(e, value, all.value) : unknown;
  Tile yes = side_of(e, value, true);
  return tile_select(&e->room, test, yes, side_of(e, value, false));
}

static Tile joined(Evaluator *e, OpId op) {
  Tile even = operand(e, op, 0), odd = operand(e, op, 1);
  if (e->program.abreast)
    return even;
  return (even.varies | odd.varies) >> (TILE_MAX_BITS - 1) ? unknown
                                                           : tile_join(&e->room, even, odd);
}

static Tile program_id(Evaluator *e, int64_t axis) {
  const Program *program = &e->program;
  if (!program->abreast)
    return tile_of(program->id[axis]);
  Tile ids = tile_range(&e->room, 0, bit_width(program->abreast - 1));
  ids = with_number(e, OP_MINSI, ids, program->abreast - 1);
  for (int64_t faster = 0; faster < axis; faster++)
    ids = with_number(e, OP_DIVSI, ids, program->grid[faster].value);
  return with_number(e, OP_REMSI, ids, program->grid[axis].value);
}

// What comes from memory, from floats, or from an op without a rule. One address holds one value.
static Tile supposed(Evaluator *e, OpId op, ValueId id) {
  const Memo *memo = memo_of(e, id);
  const Access *access = typed_op(e->module, op)->access;
  e->grounds.reliance |= ON_DATA;
  if (e->supposing.data == DATA_INDEX && access && memo->bits > 1)
    return tile_of(figure_of(integer_wrap((uint64_t)e->supposing.index, memo->bits)));
  if (e->supposing.data != DATA_SCATTERED)
    return tile_of((Figure){0, e->supposing.data == DATA_ZERO});
  if (memo->bits == 1)
    return tile_of(figure_of(-1));
  Tile seeds =
      access && access->form <= ADDRESS_POINTERS ? evaluate_tile(e, access->pointer) : unknown;
  if (!tile_is_whole(&seeds)) {
    e->grounds.reliance = ~(Reliance)ON_WRAP;
    seeds = tile_range(&e->room, (int64_t)((e->clock - e->begun_at) << TILE_MAX_BITS),
                       index_bits_of(e, memo));
  }
  return tile_scatter(&e->room, seeds, MIN(SCATTERED_BITS, memo->bits - 1U));
}

static Tile result_of(Evaluator *e, const MlirValue *value, ValueId id) {
  OpId op = value->op;
  OpKind kind = e->module->ops.items[op].kind;
  if (memo_of(e, id)->is_arithmetic)
    return arithmetic(e, op, id);
  Figure number = typed_op(e->module, op)->number;
  switch (kind) {
  case OP_CONSTANT:
    return tile_of(
        (Figure){integer_wrap((uint64_t)number.value, memo_of(e, id)->bits), number.known});
  case OP_MAKE_RANGE:
    e->grounds.reliance |= ON_POSITION;
    return number.known ? tile_range(&e->room, number.value,
                                     e->program.abreast ? 0 : memo_of(e, id)->index_bits)
                        : unknown;
  case OP_GET_PROGRAM_ID:
    e->grounds.reliance |= ON_PROGRAM;
    return number.known ? program_id(e, number.value) : unknown;
  case OP_GET_NUM_PROGRAMS:
    return number.known ? tile_of(e->program.grid[number.value]) : unknown;
  case OP_RESHAPE:
    return typed_op(e->module, op)->may_reorder ? supposed(e, op, id) : operand(e, op, 0);
  case OP_SPLAT:
  case OP_UNSPLAT:
  case OP_EXPAND_DIMS:
  case OP_CONVERT_LAYOUT:
  case OP_EXTSI:
    return operand(e, op, 0);
  case OP_BITCAST:
  case OP_ARITH_BITCAST:
    return mlir_operand(e->module, op, 0) != NO_INDEX &&
                   memo_of(e, mlir_operand(e->module, op, 0))->bits
               ? operand(e, op, 0)
               : supposed(e, op, id);
  case OP_BROADCAST:
  case OP_TRANS:
    return moved(e, op, id);
  case OP_JOIN:
    return joined(e, op);
  case OP_SPLIT:
    return e->program.abreast ? operand(e, op, 0)
                              : tile_split(&e->room, operand(e, op, 0), value->index);
  case OP_SELECT:
  case OP_IF:
    return chosen(e, value);
  case OP_FOR:
  case OP_WHILE:
    return loop_result(e, value, id);
  case OP_ADDPTR:
  case OP_EXTUI:
  case OP_TRUNCI:
  case OP_ABSI:
  case OP_INDEX_CAST:
  case OP_INDEX_CASTUI:
  case OP_INT_TO_PTR:
  case OP_PTR_TO_INT:
    return arithmetic(e, op, id);
  default:
    return supposed(e, op, id);
  }
}

static Tile argument_of(Evaluator *e, const MlirValue *value, ValueId id) {
  const Place *place = &e->places[value->op];
  if (value_is_parameter(e->module, id)) {
    e->grounds.reliance |= reliance_on_loop(value->op);
    return place->set_at > e->begun_at ? operand(e, place->caller, value->index) : unknown;
  }
  if (mlir_role(e->module, value->op) == ROLE_LOOP &&
      value->block == mlir_entry_block(e->module, value->op, 0))
    return carried_value(e, value->op, id);
  const U32Vec *inflows = &e->flow->inflows[id];
  return inflows->count == 1 ? evaluate_tile(e, inflows->items[0]) : unknown;
}

static bool is_fresh(const Evaluator *e, const Memo *memo) {
  if (memo->time == e->clock || memo->time < e->emptied_at)
    return memo->time == e->clock;
  for (Reliance rest = memo->grounds.reliance; rest; rest &= rest - 1)
    if (e->changed_at[__builtin_ctzll(rest)] > memo->time)
      return false;
  return true;
}

Tile evaluate_tile(Evaluator *e, ValueId id) {
  Memo *memo = id == NO_INDEX ? NULL : memo_of(e, id);
  if (!memo || !memo->bits || evaluator_spent(e) >= e->limit || e->depth == MAX_DEPTH ||
      e->room.held > MAX_HELD)
    return unknown;
  e->ops++;
  if (!is_fresh(e, memo)) {
    const MlirValue *value = &e->module->values.items[id];
    Grounds earlier = e->grounds;
    bool may_be_given = e->program.given && (memo->is_given || memo->time < e->begun_at);
    Figure given = may_be_given ? e->program.given(e->program.context, id) : (Figure){0};
    memo->is_given = given.known;
    e->grounds = (Grounds){given.known ? ON_GIVEN : 0};
    e->depth++;
    Tile result = given.known ? tile_of(figure_of(integer_wrap((uint64_t)given.value, memo->bits)))
                              : (value->block == NO_INDEX ? result_of : argument_of)(e, value, id);
    e->depth--;
    // Only malformed IR gives an op an operand of more elements than it takes.
    memo->result = result.varies >> index_bits_of(e, memo) ? unknown : result;
    memo->time = e->clock;
    memo->grounds = e->grounds;
    e->grounds = earlier;
  }
  rest_on(&e->grounds, memo->grounds);
  return memo->result;
}

Tile evaluate_addresses(Evaluator *e, const Access *access) {
  Tile pointers = evaluate_tile(e, access->pointer);
  if (access->form != ADDRESS_BUFFER)
    return pointers;
  return add_scaled(e, access->pointer, pointers, evaluate_tile(e, access->offsets),
                    access->element_bits / 8);
}

Figure evaluate(Evaluator *e, ValueId id, int64_t index) {
  Tile tile = evaluate_tile(e, id);
  return tile_at(&tile, (uint64_t)index);
}

ValueId evaluator_wrap_in(const Evaluator *e, ValueId id) {
  return id == NO_INDEX ? NO_INDEX : e->memos[id].grounds.wrap - 1;
}
