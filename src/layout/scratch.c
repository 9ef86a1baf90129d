// Triton lays the buffer out so that neither side has conflicts (section 5.4 of "Linear Layouts",
// arXiv:2505.23819). An address has the bits of a vector, those that choose the banks, and *row*
// bits above them. A row bit that is a register on both sides needs no memory: it counts rounds.
#include "layout/scratch.h"

#include "base/order.h"
#include "base/vec.h"

enum { VECTOR_BITS = 128, BANK_ROW_BITS = 1024 };
// A wave of 128-bit accesses is 8 of them.
enum { WAVE_BITS = 3 };

// Bases are numbered here as Triton numbers them, with the first axis lowest, because its choices
// go by that number.
typedef struct {
  Matrix registers, lanes, warps, blocks;
} Side;

typedef struct {
  Side sides[2];  // the stores', then the loads'
  uint64_t local; // the bits of an element within one CTA
  unsigned vector_bits, word_bits, row_bits;
  const BankModel *banks; // that the buffer is laid out for; NULL for Triton's own assumptions
  const Rules *rules;
} Problem;

// A 128-bit access: lanes that it spans, and lanes that give the accesses of a wave. Registers make
// up the rest of both.
typedef struct {
  unsigned first_spanned, spanned, first_in_wave, in_wave;
} Move;

static const Move moves[] = {
    [MOVE_PLAIN] = {0, 0, 0, 3},
    [MOVE_MATRIX] = {0, 2, 2, 3},
    [MOVE_MATRIX_TRANSPOSED] = {2, 3, 0, 2},
};

// One way to store and load.
typedef struct {
  Matrix vector, waves[2];
  unsigned kept_rounds; // register bits that one instruction spans on both sides
  MoveKind kinds[2];
  const Side *widened; // whose registers come first among the bits that choose a bank; may be NULL
} Plan;

typedef struct {
  uint64_t conflicts;
  Matrix stored, rounds; // the row bits
} Outcome;

// In the order of `a`.
static Matrix common(const Matrix *a, const Matrix *b) {
  Matrix both = {0};
  MATRIX_EACH (basis, a)
    if (matrix_has(b, *basis))
      matrix_push(&both, *basis);
  return both;
}

// The single bits that complete `bases` to all of `bits`: those that lead no row of its echelon
// form.
static Matrix complement(const Matrix *bases, uint64_t bits) {
  uint64_t rows[GF2_MAX_COLUMNS] = {0};
  MATRIX_EACH (basis, bases) {
    uint64_t row = *basis;
    while (row && rows[__builtin_ctzll(row)])
      row ^= rows[__builtin_ctzll(row)];
    if (row)
      rows[__builtin_ctzll(row)] = row;
    bits &= ~(row & -row);
  }
  return matrix_of_bits(bits);
}

// Bits that no wave moves are free to use. After those, a bit of one side's wave is paired with one
// of the other's, and only the lowest few, if more are needed, stand alone and conflict.
static Matrix choose_rows(const Problem *problem, const Plan *plan) {
  Matrix only[2], moved;
  for (unsigned side = 0; side < 2; side++) {
    Matrix own = plan->waves[side];
    vec_sort(own.columns, own.count, sizeof *own.columns, order_i64s);
    moved = plan->vector;
    matrix_extend(&moved, &plan->waves[!side]);
    only[side] = matrix_beyond(&moved, &own);
  }
  matrix_extend(&moved, &only[1]);
  Matrix rows = complement(&moved, problem->local);
  bool loads_have_fewer = only[1].count < only[0].count;
  const Matrix *fewer = &only[loads_have_fewer], *more = &only[!loads_have_fewer];

  unsigned available = rows.count + fewer->count;
  unsigned alone =
      problem->row_bits > available ? MIN(problem->row_bits - available, fewer->count) : 0;
  for (unsigned i = alone; i < fewer->count; i++)
    matrix_push(&rows, fewer->columns[i] ^ more->columns[i]);
  for (unsigned i = 0; i < 2 * alone; i++)
    matrix_push(&rows, i < alone ? fewer->columns[i] : more->columns[i - alone]);
  matrix_truncate(&rows, problem->row_bits);
  return rows;
}

static Outcome evaluate(const Problem *problem, const Plan *plan) {
  Matrix rows = choose_rows(problem, plan);
  Outcome outcome = {0};
  unsigned kept = 0;
  MATRIX_EACH (row, &rows) {
    if (matrix_has(&problem->sides[0].registers, *row) &&
        matrix_has(&problem->sides[1].registers, *row) && kept++ >= plan->kept_rounds)
      matrix_push(&outcome.rounds, *row);
    else
      matrix_push(&outcome.stored, *row);
  }
  // A wave meets one bank again along each dimension that it shares with the rows.
  for (const Matrix *wave = plan->waves; wave < plan->waves + 2; wave++)
    outcome.conflicts += bits_below(matrix_rank(wave) - matrix_beyond(&outcome.stored, wave).count);
  return outcome;
}

// Both sides must reach the same 16 bytes: the side that spans fewer lanes holds in registers what
// the other's first lanes do.
static bool match_vectors(const Problem *problem, const Move *pair[2], Matrix *vector) {
  bool narrow = pair[0]->spanned > pair[1]->spanned;
  const Side *a = &problem->sides[narrow], *b = &problem->sides[!narrow];
  Matrix a_lanes = matrix_slice(&a->lanes, pair[narrow]->first_spanned, pair[narrow]->spanned);
  Matrix b_lanes = matrix_slice(&b->lanes, pair[!narrow]->first_spanned, pair[!narrow]->spanned);
  *vector = common(&a->registers, &b->registers);
  if (vector->count + b_lanes.count < problem->vector_bits)
    return false;
  matrix_truncate(vector, problem->vector_bits - b_lanes.count);
  unsigned in_registers = b_lanes.count - a_lanes.count;
  for (unsigned i = 0; i < b_lanes.count; i++) {
    uint64_t basis = b_lanes.columns[i];
    if (!basis || (i < in_registers ? !matrix_has(&a->registers, basis)
                                    : basis != a_lanes.columns[i - in_registers]))
      return false;
    matrix_push(vector, basis);
  }
  return true;
}

static bool choose_wave(const Side *side, const Move *move, const Matrix *vector, Matrix *wave) {
  *wave = matrix_slice(&side->lanes, move->first_in_wave, move->in_wave);
  MATRIX_EACH (basis, &side->registers)
    if (wave->count < WAVE_BITS && !matrix_has(vector, *basis))
      matrix_push(wave, *basis);
  return wave->count == WAVE_BITS;
}

static bool plan_moves(const Problem *problem, MoveKind store, MoveKind load, Plan *plan) {
  const Move *pair[2] = {&moves[store], &moves[load]};
  *plan = (Plan){.kept_rounds = store != MOVE_PLAIN && load != MOVE_PLAIN ? 2 : 0,
                 .kinds = {store, load}};
  return match_vectors(problem, pair, &plan->vector) &&
         choose_wave(&problem->sides[0], pair[0], &plan->vector, &plan->waves[0]) &&
         choose_wave(&problem->sides[1], pair[1], &plan->vector, &plan->waves[1]);
}

static void push_new(Matrix *matrix, const Matrix *bases, unsigned limit) {
  MATRIX_EACH (basis, bases)
    if (*basis && matrix->count < limit && !matrix_has(matrix, *basis))
      matrix_push(matrix, *basis);
}

static uint64_t lowest_bit(const Matrix *matrix) {
  return matrix_support(matrix) & -matrix_support(matrix);
}

// A vector of less than a word is filled up with bits that choose the warp on one side, since no
// two lanes of that side then want the same word. Those that are registers on the other come first.
static void fill_word(const Problem *problem, Plan *plan) {
  const Side *sides = problem->sides;
  Matrix warps[2] = {matrix_nonzero(&sides[0].warps), matrix_nonzero(&sides[1].warps)};
  Matrix gains[2] = {common(&sides[0].registers, &warps[1]),
                     common(&sides[1].registers, &warps[0])};
  bool for_loads = gains[0].count != gains[1].count
                       ? gains[0].count < gains[1].count
                       : lowest_bit(&gains[0]) >= lowest_bit(&gains[1]);
  plan->widened = &sides[for_loads];
  push_new(&plan->vector, &gains[for_loads], problem->word_bits);
  Matrix both = common(&warps[0], &warps[1]);
  push_new(&plan->vector, &both, problem->word_bits);
  for (unsigned i = 0; i < 2 * MAX(warps[0].count, warps[1].count); i++) {
    Matrix next = matrix_slice(&warps[i % 2], i / 2, 1);
    if (!(matrix_support(&next) & ~problem->local))
      push_new(&plan->vector, &next, problem->word_bits);
  }
}

// Without a model, Triton halves the warp for each doubling past a word, whatever its size.
static Matrix plain_wave(const Problem *problem, unsigned side, unsigned doublings) {
  const Matrix *lanes = &problem->sides[side].lanes;
  const BankModel *model = problem->banks;
  if (!model)
    return matrix_slice(lanes, 0, MAX(lanes->count, doublings) - doublings);
  Matrix wave = matrix_slice(lanes, 0, log2_of(model->banks) - doublings);
  for (unsigned i = 0;
       side && doublings == 2 && model->wide_load_lanes[0] && lanes->count == 6 && i < wave.count;
       i++)
    wave.columns[i] = problem->rules->scratch_heeds_lane_groups
                          ? matrix_apply(lanes, model->wide_load_lanes[i])
                          : lanes->columns[log2_of(model->wide_load_lanes[i])];
  return wave;
}

static Plan plan_plain(const Problem *problem) {
  Plan plan = {.vector = common(&problem->sides[0].registers, &problem->sides[1].registers)};
  matrix_truncate(&plan.vector, problem->vector_bits);
  if (plan.vector.count < problem->word_bits)
    fill_word(problem, &plan);
  unsigned doublings = MAX(plan.vector.count + 2, problem->vector_bits) - problem->vector_bits;
  for (unsigned side = 0; side < 2; side++)
    plan.waves[side] = plain_wave(problem, side, doublings);
  return plan;
}

static MoveKind last_move(bool has_matrix, unsigned element_bits) {
  if (!has_matrix || element_bits > 32)
    return MOVE_PLAIN;
  return element_bits == 16 ? MOVE_MATRIX_TRANSPOSED : MOVE_MATRIX;
}

// The pair of moves with the fewest conflicts wins, and then the one with the smallest buffer.
static bool plan_best_pair(const Problem *problem, const BankModel *model, unsigned element_bits,
                           Plan *best) {
  Outcome least = {.conflicts = UINT64_MAX};
  for (MoveKind store = 0; store <= last_move(model->has_stmatrix, element_bits); store++)
    for (MoveKind load = 0; load <= last_move(model->has_ldmatrix, element_bits); load++) {
      Plan plan;
      if (!plan_moves(problem, store, load, &plan))
        continue;
      Outcome outcome = evaluate(problem, &plan);
      if (outcome.conflicts < least.conflicts ||
          (outcome.conflicts == least.conflicts && outcome.rounds.count > least.rounds.count)) {
        least = outcome;
        *best = plan;
      }
    }
  return least.conflicts != UINT64_MAX;
}

// Short vectors go on into the bits that choose a bank, where one side holds those in registers.
static Matrix widen(const Problem *problem, const Plan *plan, const Matrix *banks) {
  Matrix held[2] = {common(banks, &problem->sides[0].registers),
                    common(banks, &problem->sides[1].registers)};
  Matrix order =
      held[plan->widened ? plan->widened - problem->sides : held[0].count <= held[1].count];
  push_new(&order, banks, GF2_MAX_COLUMNS);
  return order;
}

// The rounds are its highest offsets, as if the buffer held the whole tensor.
static Matrix buffer_offsets(const Problem *problem, const Plan *plan, const Outcome *outcome,
                             unsigned element_bits) {
  Matrix taken = plan->vector, offsets = {0};
  matrix_extend(&taken, &outcome->stored);
  matrix_extend(&taken, &outcome->rounds);
  Matrix banks = complement(&taken, problem->local),
         blocks = matrix_of_bits(bits_below(element_bits));
  if (plan->vector.count < problem->vector_bits &&
      !(problem->rules->scratch_heeds_lane_groups && problem->banks->banks > 32))
    banks = widen(problem, plan, &banks);
  const Matrix *parts[] = {&plan->vector, &banks, &outcome->stored, &outcome->rounds, &blocks};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    matrix_extend(&offsets, parts[i]);
  return offsets;
}

static Side side_of(const Layout *layout, const Matrix *numbers) {
  Layout numbered = *layout;
  numbered.bases = matrix_compose(numbers, &layout->bases);
  return (Side){layout_bases(&numbered, INPUT_REGISTER), layout_bases(&numbered, INPUT_LANE),
                layout_bases(&numbered, INPUT_WARP), layout_bases(&numbered, INPUT_BLOCK)};
}

void scratch_swizzled(const Layout *from, const Layout *to, unsigned element_bits,
                      const BankModel *model, const Rules *rules, Conversion *conversion) {
  static const BankModel usual = {.banks = BANK_ROW_BITS / 32};
  // Until it is swizzled, its offsets are Triton's numbers.
  Layout buffer = {IN_SHARED_MEMORY, from->rank};
  for (unsigned axis = 0; axis < from->rank; axis++)
    layout_grow(&buffer, axis, layout_extent(from, axis));
  Matrix numbers = layout_invert(&buffer);
  Problem problem = {
      .sides = {side_of(from, &numbers), side_of(to, &numbers)},
      .vector_bits = log2_of(VECTOR_BITS / element_bits),
      .rules = rules,
      .word_bits = log2_of(32 / element_bits),
      .banks = !rules->scratch_heeds_banks   ? NULL
               : model->banks >= usual.banks ? model
                                             : &usual,
  };
  problem.local = bits_below(numbers.count) & ~matrix_support(&problem.sides[0].blocks);
  unsigned local_bits = (unsigned)__builtin_popcountll(problem.local);
  unsigned row = problem.banks ? problem.banks->banks * 32 : BANK_ROW_BITS;
  problem.row_bits = local_bits - MIN(local_bits, log2_of(row / element_bits));
  bool may_use_matrix =
      model->has_ldmatrix && problem.sides[0].lanes.count == 5 && problem.sides[1].lanes.count == 5;
  Plan plan;
  if (!may_use_matrix || !plan_best_pair(&problem, model, element_bits, &plan))
    plan = plan_plain(&problem);
  Outcome outcome = evaluate(&problem, &plan);
  Matrix offsets = buffer_offsets(&problem, &plan, &outcome, numbers.count);
  buffer.bases = matrix_compose(&buffer.bases, &offsets);

  uint64_t rounds = conversion->rounds = bit_at(outcome.rounds.count);
  conversion->scratch_bytes = bit_at(local_bits) / rounds * (element_bits / 8);
  Transfer store = {from, &buffer, element_bits, true, .rounds = rounds};
  Transfer load = {to, &buffer, element_bits, false, .rounds = rounds};
  conversion->stores = banks_simulate(&store, model, plan.kinds[0]);
  conversion->loads = banks_simulate(&load, model, plan.kinds[1]);
}

// The extent that one pass of all the CTA's threads covers.
static uint64_t tile_extent(const Layout *layout, unsigned axis) {
  Matrix lanes = layout_bases(layout, INPUT_LANE), warps = layout_bases(layout, INPUT_WARP);
  uint64_t threads = matrix_support(&lanes) | matrix_support(&warps);
  uint64_t extent = bit_at(bit_width(layout_coordinate(layout, threads, axis)));
  return MAX(extent, layout_contiguity(layout, axis));
}

// The larger of the two tiles along each axis, with one vector of padding after each row.
void scratch_padded(const Layout *from, const Layout *to, unsigned element_bits,
                    Conversion *conversion) {
  unsigned last = from->rank - 1, inner = layout_order(to).axes[0];
  uint64_t elements = 1, row = 1;
  for (unsigned axis = 0; axis < from->rank; axis++) {
    uint64_t extent = MAX(tile_extent(from, axis), tile_extent(to, axis));
    elements *= extent;
    row = axis == inner ? extent : row;
  }
  uint64_t vector = 1;
  if (inner == last && layout_order(from).axes[0] == last)
    vector = layout_contiguity(from, last);
  if (inner == last)
    vector = MAX(vector, layout_contiguity(to, last));
  vector = MIN(vector, VECTOR_BITS / element_bits);
  uint64_t in_block = bit_at(layout_element_bits(from)) / layout_distinct(from, INPUT_BLOCK);
  conversion->rounds = MAX(in_block / elements, 1);
  conversion->scratch_bytes =
      (elements == row ? elements : elements / row * (row + vector)) * (element_bits / 8);
}
