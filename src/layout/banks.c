#include "layout/banks.h"

#include "base/alloc.h"

enum { MAX_VECTOR_BITS = 128, TRITON_BANKS = 32 };
// Without padding all waves are alike. With it they differ, in patterns much shorter than this.
enum { MAX_SIMULATED_WAVES = 128 };

unsigned banks_element_bits(unsigned bits) {
  return bits && bits <= MAX_VECTOR_BITS ? (unsigned)bit_at(bit_width(MAX(bits, 8) - 1)) : 0;
}

// Where one CTA's registers, lanes and warps lie in shared memory.
typedef struct {
  Matrix offsets; // place -> offset
  unsigned register_bits, lane_bits;
  uint64_t moving;     // the bits of a place, but for registers that repeat another
  uint64_t contiguous; // the most elements that padding leaves together, which Triton takes at once
  uint64_t aligned;    // the most of which it also keeps the alignment
} Mapping;

static Mapping map_to_offsets(const Transfer *transfer) {
  const Layout *registers = transfer->registers, *shared = transfer->shared;
  Mapping map = {
      .offsets = layout_compose_inverse(registers, shared),
      .register_bits = registers->input_bits[INPUT_REGISTER],
      .lane_bits = registers->input_bits[INPUT_LANE],
      .contiguous =
          (transfer->most_bits ? transfer->most_bits : MAX_VECTOR_BITS) / transfer->element_bits,
  };
  matrix_truncate(&map.offsets, registers->bases.count - registers->input_bits[INPUT_BLOCK]);
  for (unsigned bit = 0; bit < map.offsets.count; bit++) {
    map.offsets.columns[bit] &= bits_below(shared->input_bits[INPUT_OFFSET]);
    if (bit >= map.register_bits || registers->bases.columns[bit])
      map.moving |= bit_at(bit);
  }
  map.aligned = map.contiguous;
  for (unsigned i = 0; i < shared->pad_count; i++) {
    map.contiguous = MIN(map.contiguous, shared->pads[i].interval);
    map.aligned = MIN(MIN(map.aligned, map.contiguous), shared->pads[i].amount);
  }
  return map;
}

// The bits of a place that step through a run of `count` elements: registers in any order, then
// `lanes` lane bits from `first_lane` up. False unless every other bit keeps such runs aligned.
static bool find_run(const Mapping *map, uint64_t count, unsigned first_lane, unsigned lanes,
                     uint64_t *run) {
  Matrix registers = matrix_slice(&map->offsets, 0, map->register_bits);
  uint64_t step = 1;
  *run = 0;
  for (; step < count >> lanes; step *= 2) {
    int bit = matrix_find(&registers, step);
    if (bit < 0)
      return false;
    *run |= bit_at((unsigned)bit);
  }
  for (unsigned lane = first_lane; lane < first_lane + lanes; lane++, step *= 2) {
    if (map->offsets.columns[map->register_bits + lane] != step)
      return false;
    *run |= bit_at(map->register_bits + lane);
  }
  for (unsigned bit = 0; bit < map->offsets.count; bit++)
    if (!(*run & bit_at(bit)) && map->offsets.columns[bit] % count)
      return false;
  return count <= map->contiguous;
}

// How an instruction divides the bits of a place.
typedef struct {
  MoveKind kind;
  uint64_t run; // those within one access
  Matrix wave;  // places that span the accesses of the first wave
  unsigned vector_bits, banks;
} Instruction;

static uint64_t lane_place(const Mapping *map, uint64_t lane) {
  return lane << map->register_bits;
}

// Without a wave, which depends on the target.
static Instruction widest_plain(const Transfer *transfer, const Mapping *map) {
  Instruction plain = {MOVE_PLAIN};
  uint64_t count = map->contiguous;
  while (!find_run(map, count, 0, 0, &plain.run))
    count /= 2;
  plain.vector_bits = (unsigned)count * transfer->element_bits;
  return plain;
}

unsigned banks_plain_bits(const Transfer *transfer) {
  Mapping map = map_to_offsets(transfer);
  return widest_plain(transfer, &map).vector_bits;
}

static void add_plain_wave(const Transfer *transfer, const Mapping *map, const BankModel *model,
                           Instruction *plain) {
  unsigned words = MAX(plain->vector_bits / (8 * BANK_BYTES), 1);
  bool is_narrow = transfer->is_store || plain->vector_bits < 64;
  plain->banks = is_narrow && model->narrow_banks ? model->narrow_banks : model->banks;
  bool is_scattered = plain->vector_bits == MAX_VECTOR_BITS && !transfer->is_store &&
                      model->wide_load_lanes[0] && map->lane_bits >= 5;
  for (unsigned bit = 0; bit < MIN(log2_of(plain->banks / words), map->lane_bits); bit++)
    matrix_push(&plain->wave,
                lane_place(map, is_scattered ? model->wide_load_lanes[bit] : bit_at(bit)));
}

// A wave of ldmatrix moves one matrix: 8 rows of 16 bytes.
static bool matrix_instruction(const Transfer *transfer, const Mapping *map, MoveKind kind,
                               Instruction *matrix) {
  uint64_t row = MAX_VECTOR_BITS / transfer->element_bits;
  *matrix = (Instruction){kind, .vector_bits = MAX_VECTOR_BITS, .banks = TRITON_BANKS};
  if (map->lane_bits != 5 || transfer->element_bits > 32 || map->aligned < row)
    return false;
  if (kind == MOVE_MATRIX) {
    matrix->wave = (Matrix){{lane_place(map, 4), lane_place(map, 8), lane_place(map, 16)}, 3};
    return find_run(map, row, 0, 2, &matrix->run);
  }
  uint64_t registers = map->moving & bits_below(map->register_bits);
  matrix->wave = (Matrix){{registers & -registers, lane_place(map, 1), lane_place(map, 2)}, 3};
  return transfer->element_bits == 16 && registers && find_run(map, row, 2, 3, &matrix->run);
}

static Instruction choose_instruction(const Transfer *transfer, const Mapping *map,
                                      const BankModel *model, MoveKind wanted, Instruction plain) {
  bool takes_any =
      wanted == MOVE_BEST && (transfer->is_store ? model->has_stmatrix : model->has_ldmatrix);
  Instruction matrix;
  for (MoveKind kind = MOVE_MATRIX; kind <= MOVE_MATRIX_TRANSPOSED; kind++)
    if ((takes_any || kind == wanted) && matrix_instruction(transfer, map, kind, &matrix))
      return matrix;
  add_plain_wave(transfer, map, model, &plain);
  return plain;
}

static Figure triton_conflicts(const Transfer *transfer, const Mapping *map, unsigned vector_bits) {
  if (transfer->shared->pad_count)
    return (Figure){0};
  // Triton halves the warp for each doubling past 32 bits, whatever the size of the warp.
  unsigned halvings = MIN(log2_of(vector_bits / 32), map->lane_bits);
  Matrix lanes = matrix_slice(&map->offsets, map->register_bits, map->lane_bits - halvings);
  Matrix banks = lanes;
  for (unsigned i = 0; i < banks.count; i++)
    banks.columns[i] %= TRITON_BANKS * BANK_BYTES * 8 / transfer->element_bits;
  return figure_of((int64_t)bits_below(matrix_rank(&lanes) - matrix_rank(&banks)));
}

// The first wave. Any other is the same, with its own start added to each access.
typedef struct {
  const Transfer *transfer;
  uint64_t places[MAX_WAVE_LANES], offsets[MAX_WAVE_LANES];
} Wave;

static uint64_t address_in(const Wave *wave, uint64_t start_offset, unsigned lane) {
  return layout_padded(wave->transfer->shared, start_offset ^ wave->offsets[lane]) *
         (wave->transfer->element_bits / 8);
}

// Returns the wave's passes. Aligned accesses of one length that share a bank share all of theirs,
// so each of those counts at its first bank only.
static unsigned count_passes(const BankSimulation *simulation, const Wave *wave,
                             uint64_t start_offset, uint8_t *words_in_bank) {
  uint64_t words[MAX_BANKS][MAX_WAVE_LANES];
  uint64_t reach = simulation->is_misaligned ? simulation->vector_bits / 8 - 1 : 0;
  unsigned passes = 0;
  for (unsigned lane = 0; lane < simulation->wave_size; lane++) {
    uint64_t address = address_in(wave, start_offset, lane);
    for (uint64_t word = address / BANK_BYTES; word <= (address + reach) / BANK_BYTES; word++) {
      uint64_t bank = word & (simulation->banks - 1);
      unsigned seen = 0;
      while (seen < words_in_bank[bank] && words[bank][seen] != word)
        seen++;
      if (seen == words_in_bank[bank])
        words[bank][words_in_bank[bank]++] = word;
      passes = MAX(passes, words_in_bank[bank]);
    }
  }
  return passes;
}

// Returns its passes, and records it if it is the worst so far.
static unsigned simulate_wave(const Mapping *map, const Wave *wave, uint64_t start,
                              BankSimulation *simulation) {
  uint8_t words_in_bank[MAX_BANKS] = {0};
  uint64_t start_offset = matrix_apply(&map->offsets, start);
  unsigned passes = count_passes(simulation, wave, start_offset, words_in_bank);
  if (passes <= simulation->ways)
    return passes;
  simulation->ways = passes;
  for (unsigned lane = 0; lane < simulation->wave_size; lane++)
    simulation->worst[lane] = (WaveAccess){
        layout_index(wave->transfer->registers, start ^ wave->places[lane], INPUT_LANE),
        address_in(wave, start_offset, lane)};
  unsigned length =
      simulation->is_misaligned ? 1 : MAX(simulation->vector_bits / (8 * BANK_BYTES), 1);
  for (unsigned bank = 0; bank < simulation->banks; bank++)
    simulation->words_in_bank[bank] = words_in_bank[bank - bank % length];
  return passes;
}

static void simulate_waves(const Transfer *transfer, const Mapping *map,
                           const Instruction *instruction, BankSimulation *simulation) {
  Wave wave = {transfer};
  simulation->wave_size = (unsigned)bit_at(instruction->wave.count);
  for (unsigned lane = 0; lane < simulation->wave_size; lane++) {
    wave.places[lane] = matrix_apply(&instruction->wave, lane);
    wave.offsets[lane] = matrix_apply(&map->offsets, wave.places[lane]);
  }
  // Places that span the first accesses of all waves.
  Matrix others = matrix_of_bits(map->moving & ~instruction->run);
  Matrix starts = matrix_beyond(&instruction->wave, &others);
  simulation->waves = bit_at(starts.count);
  uint64_t simulated =
      transfer->shared->pad_count ? MIN(simulation->waves, MAX_SIMULATED_WAVES) : 1;
  simulation->sampled = transfer->shared->pad_count && simulated < simulation->waves;
  // An odd stride visits every wave if all are simulated, and spreads the sample if not.
  uint64_t stride = simulation->sampled ? UINT64_C(0x9E3779B97F4A7C15) : 1, passes = 0;
  for (uint64_t i = 0; i < simulated; i++)
    passes += simulate_wave(map, &wave, matrix_apply(&starts, i * stride), simulation);
  if (__builtin_mul_overflow(passes, simulation->waves >> log2_of(simulated),
                             &simulation->passes) ||
      simulation->passes > INT64_MAX)
    simulation->passes = INT64_MAX;
}

BankSimulation banks_simulate(const Transfer *transfer, const BankModel *model, MoveKind kind) {
  static const char *const names[][2] = {
      [MOVE_PLAIN] = {"plain", "plain"},
      [MOVE_MATRIX] = {"ldmatrix", "stmatrix"},
      [MOVE_MATRIX_TRANSPOSED] = {"ldmatrix.trans", "stmatrix.trans"},
  };
  Mapping map = map_to_offsets(transfer);
  Instruction plain = widest_plain(transfer, &map);
  Instruction chosen = choose_instruction(transfer, &map, model, kind, plain);
  uint64_t held = layout_distinct(transfer->registers, INPUT_REGISTER) * transfer->element_bits;
  uint64_t in_round = MAX(held / MAX(transfer->rounds, 1), transfer->element_bits);
  BankSimulation simulation = {
      .kind = chosen.kind,
      .instruction = names[chosen.kind][transfer->is_store],
      .bits = (unsigned)MIN(chosen.vector_bits, in_round),
      .vector_bits = chosen.vector_bits,
      .triton_conflicts = triton_conflicts(transfer, &map, plain.vector_bits),
      .is_misaligned = chosen.vector_bits > map.aligned * transfer->element_bits,
      .banks = chosen.banks,
  };
  simulation.instructions = held / simulation.bits;
  simulate_waves(transfer, &map, &chosen, &simulation);
  simulation.is_estimate = simulation.sampled || simulation.is_misaligned || model->is_guess;
  return simulation;
}

bool banks_wave_touches(const BankSimulation *simulation, uint64_t address) {
  for (unsigned i = 0; i < simulation->wave_size; i++)
    if (address - simulation->worst[i].address < simulation->vector_bits / 8)
      return true;
  return false;
}

Str banks_assumptions(Arena *arena, const BankSimulation *simulation, const BankModel *model) {
  Str waves =
      simulation->kind == MOVE_PLAIN
          ? arena_printf(
                arena,
                "%u lanes at a time with plain %u-bit accesses (no ldmatrix or transposing load)",
                simulation->wave_size, simulation->vector_bits)
          : S("one 8 x 8 matrix at a time");
  return arena_printf(
      arena, "%s with %u banks of %d bytes, %s, and a buffer that starts at bank 0%s%s",
      model->name, simulation->banks, BANK_BYTES, waves.ptr,
      simulation->sampled ? "; the passes are estimated from a sample of the waves" : "",
      simulation->is_misaligned
          ? ". The padding misaligns these accesses, which costs more than is shown, or faults"
          : "");
}
