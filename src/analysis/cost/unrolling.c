#include "analysis/cost/unrolling.h"

#include "analysis/layouts/types.h"
#include "ir/typed.h"

#include <math.h>

// A counter's larger step is that of an address. ptxas unrolls by up to 64.
enum { MAX_COUNTED_TRIPS = 64 };
// LLVM seldom makes more than four versions of a loop.
enum { MAX_VERSION_BRANCHES = 32 };

typedef struct {
  KernelView *view;
  Stretches *s;
  const Assembly *a;
  const Scopes *scopes;
  U32Vec *tied;   // by BlockId, the loops of the assembly
  U32Vec *blocks; // of each of those, without its inner loops
} Unroller;

// The marks of one trip in one thread.
typedef struct {
  double bits[MARK_COUNT];
  bool varies[MARK_COUNT];
} Trip;

// NULL unless the op's threads access global memory themselves.
static const Access *thread_access(const MlirModule *module, OpId op) {
  const Access *access = mlir_role(module, op) == ROLE_NONE ? NULL : typed_op(module, op)->access;
  return access && access->form != ADDRESS_DESCRIPTOR ? access : NULL;
}

static double access_bits(const Unroller *u, const Access *access) {
  if (access->form == ADDRESS_SCALAR)
    return access->element_bits;
  const LaidType *laid = laid_type(kernel_layouts(u->view), &access->tile);
  if (!laid || !laid->layout || laid->layout->storage != IN_REGISTERS)
    return NAN;
  return (double)layout_distinct(laid->layout, INPUT_REGISTER) * access->element_bits;
}

// How often a trip of `body` runs `block`, were every branch taken. Inner loops are unrolled in
// full.
static double copies_in_trip(const Unroller *u, BlockId body, BlockId block, bool *varies) {
  double copies = 1;
  for (; block != body && block != NO_INDEX; block = u->scopes->scopes[block].parent) {
    const Scope *scope = &u->scopes->scopes[block];
    *varies |= !scope->is_loop;
    if (scope->is_loop)
      copies *= scope->trips.known ? (double)scope->trips.value : NAN;
  }
  return copies;
}

static Trip marks_of_trip(const Unroller *u, BlockId body) {
  static const Mark marks[] = {
      [ACCESS_LOAD] = MARK_LOAD, [ACCESS_STORE] = MARK_STORE, [ACCESS_ATOMIC] = MARK_ATOMIC};
  const MlirModule *module = u->scopes->module;
  OpId loop = u->scopes->scopes[body].op;
  Trip trip = {0};
  for (OpId id = loop + 1; id < module->ops.items[loop].end; id++) {
    const Access *access = thread_access(module, id);
    if (!access && module->ops.items[id].kind != OP_WAIT_BARRIER)
      continue;
    Mark mark = access ? marks[access->kind] : MARK_WAIT;
    trip.bits[mark] += (access ? access_bits(u, access) : 1) *
                       copies_in_trip(u, body, scope_of_op(u->scopes, id), &trip.varies[mark]);
  }
  return trip;
}

// An atomic that retries loads its first guess, which is no load of the TTGIR.
static uint32_t marked_bits(const Unroller *u, uint32_t instruction) {
  const Opcode *opcode = u->a->opcodes[instruction];
  unsigned traits = u->scopes->sites.items[u->a->origins[instruction].site].traits;
  return opcode->mark == MARK_LOAD && (traits & MAY_RETRY) ? 0 : opcode->bits;
}

// 0 if the marks do not tell. Those that every trip has, and that come out whole, tell best.
static uint32_t trips_by_marks(const Unroller *u, uint32_t loop, const Trip *trip) {
  double bits[MARK_COUNT + 1] = {0}, whole = INFINITY, rough = 0;
  VEC_EACH (const uint32_t, block, &u->blocks[loop])
    BLOCK_EACH (i, u->a, *block)
      bits[u->a->opcodes[i]->mark] += marked_bits(u, i);
  for (Mark mark = 0; mark < MARK_COUNT; mark++) {
    if (!(trip->bits[mark] > 0) || bits[mark] == 0)
      continue;
    double ratio = fmin(bits[mark] / trip->bits[mark], UINT16_MAX);
    if (ratio == floor(ratio) && !trip->varies[mark])
      whole = fmin(whole, ratio);
    rough = fmax(rough, fmax(round(ratio), 1));
  }
  return (uint32_t)(isfinite(whole) ? whole : rough);
}

// The size of the constant that an instruction adds to a register in place, or 0.
static uint32_t step_in_place(const AsmFlow *flow, const AsmInstruction *instruction) {
  Str name = asm_mnemonic(flow, instruction), rest = str_before(instruction->operands, ';'), target;
  if (!asm_matches(name, S("IADD3 UIADD3 IADD VIADD add.s* s_add_* s_addk_* s_sub_*")) ||
      !str_next(&rest, ',', &target))
    return 0;
  bool is_in_place = str_starts(name, S("s_addk_"));
  uint32_t step = 0;
  for (Str operand; str_next(&rest, ',', &operand);) {
    operand = str_before(str_trim(operand), '.');
    is_in_place |= str_eq(operand, str_trim(target));
    str_eat(&operand, S("-"));
    step = MAX(step, asm_immediate(operand));
  }
  return is_in_place ? step : 0;
}

// A counter keeps the loop's own step, or counts its trips.
static uint32_t trips_by_counter(const Unroller *u, uint32_t loop, const Scope *scope) {
  const MlirModule *module = u->scopes->module;
  if (module->ops.items[scope->op].kind != OP_FOR)
    return 1;
  int64_t own = literal_integer(module, mlir_operand(module, scope->op, 2)).value;
  uint32_t least = NO_INDEX;
  VEC_EACH (const uint32_t, block, &u->blocks[loop])
    BLOCK_EACH (i, u->a, *block) {
      uint32_t step = u->a->origins[i].line == scope->line
                          ? step_in_place(u->a->flow, &u->a->flow->instructions.items[i])
                          : 0;
      if (step)
        least = MIN(least, own > 0 && step % own == 0 ? (uint32_t)(step / own) : step);
    }
  return least <= MAX_COUNTED_TRIPS ? least : 1;
}

// Compilers unroll only innermost loops.
static bool has_inner_code(const Unroller *u, BlockId body) {
  for (uint32_t loop = 0; u->scopes->scopes[body].height && loop < u->a->flow->loops.count; loop++)
    if (scope_toward(u->scopes, body, u->s->ties[loop]) != NO_INDEX)
      return true;
  return false;
}

static int most_trips_first(const void *a, const void *b) {
  const Piece *left = a, *right = b;
  if (left->branches != right->branches)
    return left->branches < right->branches ? 1 : -1;
  if (left->is_loop != right->is_loop && left->trips == right->trips)
    return right->is_loop - left->is_loop;
  if (left->trips != right->trips)
    return left->trips < right->trips ? 1 : -1;
  return (left->stretch > right->stretch) - (left->stretch < right->stretch);
}

static void add_piece(Unroller *u, BlockId body, Piece piece) {
  u->s->all.items[piece.stretch].pace = RUNS_AS_PIECE;
  u->s->all.items[piece.stretch].home = body;
  VEC_PUSH(u->s->arena, &u->s->loops[body].pieces, piece);
}

// What tells copies of a loop's body outside it: its accesses, or else its arithmetic on floats,
// from the sites that no other loop has.
typedef struct {
  bool by_marks;
  bool *sites;
  double per_trip;
  double copied; // by the TTGIR itself, as the pipeliner does
} Yardstick;

static uint32_t work_of(const Unroller *u, const Yardstick *yardstick, uint32_t instruction) {
  const Opcode *opcode = u->a->opcodes[instruction];
  if (yardstick->by_marks)
    return opcode->mark == MARK_WAIT ? 0 : marked_bits(u, instruction);
  return opcode->unit <= UNIT_FP64 || opcode->unit == UNIT_SPECIAL;
}

static bool suits_yardstick(const Unroller *u, uint32_t site, BlockId body, bool by_marks) {
  VEC_EACH (const BlockId, block, &u->scopes->sites.items[site].blocks)
    if (!scope_holds(u->scopes, body, *block) &&
        !(by_marks && *block == u->scopes->scopes[body].parent))
      return false;
  return site;
}

static double bits_beside_loop(const Unroller *u, uint32_t line, BlockId body) {
  double bits = 0;
  VEC_EACH (const OpId, op, &u->scopes->lines.items[line].ops) {
    const Access *access = thread_access(u->scopes->module, *op);
    if (access && scope_of_op(u->scopes, *op) == u->scopes->scopes[body].parent)
      bits += access_bits(u, access);
  }
  return bits;
}

static Yardstick yardstick_of(const Unroller *u, BlockId body, const Piece *main, bool by_marks) {
  Yardstick yardstick = {by_marks, ARENA_NEW(u->s->arena, bool, u->scopes->sites.count)};
  bool *has_line = ARENA_NEW(u->s->arena, bool, u->scopes->lines.count);
  uint32_t loop = u->a->flow->blocks.items[u->s->all.items[main->stretch].blocks.items[0]].loop;
  VEC_EACH (const uint32_t, block, &u->blocks[loop])
    BLOCK_EACH (i, u->a, *block) {
      Origin origin = u->a->origins[i];
      uint32_t work = work_of(u, &yardstick, i);
      if (!work ||
          !(yardstick.sites[origin.site] || suits_yardstick(u, origin.site, body, by_marks)))
        continue;
      yardstick.per_trip += (double)work / main->trips;
      yardstick.copied +=
          by_marks && !has_line[origin.line] ? bits_beside_loop(u, origin.line, body) : 0;
      yardstick.sites[origin.site] = has_line[origin.line] = true;
    }
  return yardstick;
}

static double work_in(const Unroller *u, const Yardstick *yardstick, const Stretch *stretch,
                      bool with_guarded) {
  double work = 0;
  VEC_EACH (const uint32_t, block, &stretch->blocks)
    BLOCK_EACH (i, u->a, *block)
      if (yardstick->sites[u->a->origins[i].site] &&
          (with_guarded || !u->a->flow->instructions.items[i].guard.len))
        work += work_of(u, yardstick, i);
  return work;
}

static bool leads_to_a_loop(const Unroller *u, BlockId body, const Stretch *stretch) {
  const AsmFlow *flow = u->a->flow;
  VEC_EACH (const uint32_t, loop, &u->tied[body])
    if (node_dominates(&flow->dominators, stretch->blocks.items[0],
                       flow->loops.items[*loop].header))
      return true;
  return false;
}

static void find_loose_trips(Unroller *u, BlockId body, bool by_marks) {
  LoopCode *code = &u->s->loops[body];
  Piece main = code->pieces.items[0];
  Yardstick yardstick = yardstick_of(u, body, &main, by_marks);
  double peeled = -yardstick.copied, mains = 0;
  VEC_EACH (const Piece, piece, &code->pieces)
    mains += piece->trips == main.trips;
  for (uint32_t i = 0; yardstick.per_trip != 0 && i < u->s->all.count; i++) {
    const Stretch *stretch = &u->s->all.items[i];
    uint32_t loop = u->a->flow->blocks.items[stretch->blocks.items[0]].loop;
    if (loop != NO_INDEX && u->s->ties[loop] == body)
      continue;
    if (yardstick.copied != 0 || !stretch->is_conditional || leads_to_a_loop(u, body, stretch)) {
      peeled += work_in(u, &yardstick, stretch, false);
      continue;
    }
    double trips = round(work_in(u, &yardstick, stretch, true) / yardstick.per_trip);
    if (trips != 0 && trips < main.trips && !stretch->is_loop)
      add_piece(u, body, (Piece){i, (uint32_t)trips});
  }
  if (peeled > 0)
    code->peeled = (uint32_t)fmin(floor(peeled / mains / yardstick.per_trip), main.trips);
}

// Which of `code->branches` a stretch has code from. Those that are new are added.
static uint32_t branches_in(const Unroller *u, BlockId body, const Stretch *stretch) {
  U32Vec *branches = &u->s->loops[body].branches;
  uint32_t found = 0;
  VEC_EACH (const Share, share, &stretch->shares) {
    const U32Vec *blocks = &u->scopes->sites.items[share->site].blocks;
    BlockId branch =
        blocks->count == 1 ? scope_toward(u->scopes, body, blocks->items[0]) : NO_INDEX;
    if (branch == NO_INDEX || u->scopes->scopes[branch].is_loop)
      continue;
    uint32_t bit = 0;
    while (bit < branches->count && branches->items[bit] != branch)
      bit++;
    if (bit == branches->count && bit < MAX_VERSION_BRANCHES)
      VEC_PUSH(u->s->arena, branches, branch);
    found |= bit < MAX_VERSION_BRANCHES ? 1U << bit : 0;
  }
  return found;
}

// A branch that some of the loops lack was taken out of the loop, to choose between versions of it.
static void find_versions(const Unroller *u, BlockId body) {
  LoopCode *code = &u->s->loops[body];
  const AsmFlow *flow = u->a->flow;
  uint32_t in_some = 0, in_all = UINT32_MAX;
  VEC_EACH (Piece, piece, &code->pieces) {
    const Stretch *stretch = &u->s->all.items[piece->stretch];
    piece->branches = branches_in(u, body, stretch);
    if (!piece->is_loop)
      continue;
    uint32_t loop = flow->blocks.items[stretch->blocks.items[0]].loop;
    VEC_EACH (const Stretch, inner, &u->s->all)
      if (asm_loop_holds(flow, loop, inner->blocks.items[0]))
        piece->branches |= branches_in(u, body, inner);
    in_some |= piece->branches;
    in_all &= piece->branches;
  }
  code->switches = in_some & ~in_all;
  VEC_EACH (Piece, piece, &code->pieces)
    piece->branches &= code->switches;
  // A piece that matches no loop stands for no version, and runs with the first.
  VEC_EACH (Piece, piece, &code->pieces) {
    bool has_loop = false;
    VEC_EACH (const Piece, other, &code->pieces)
      has_loop |= other->is_loop && other->branches == piece->branches;
    piece->branches = has_loop ? piece->branches : code->pieces.items[0].branches;
  }
}

static void find_loop_pieces(Unroller *u, BlockId body) {
  bool is_innermost = !has_inner_code(u, body), by_marks = false;
  Trip trip = is_innermost ? marks_of_trip(u, body) : (Trip){0};
  VEC_EACH (const uint32_t, loop, &u->tied[body]) {
    uint32_t trips = is_innermost ? trips_by_marks(u, *loop, &trip) : 1;
    by_marks |= trips > 0;
    trips = trips ? trips : trips_by_counter(u, *loop, &u->scopes->scopes[body]);
    add_piece(u, body, (Piece){u->s->of_block[u->a->flow->loops.items[*loop].header], trips, true});
  }
  VEC_SORT(&u->s->loops[body].pieces, most_trips_first);
  if (is_innermost)
    find_loose_trips(u, body, by_marks);
  if (u->tied[body].count > 1)
    find_versions(u, body);
  VEC_SORT(&u->s->loops[body].pieces, most_trips_first);
}

void find_pieces(KernelView *view, Stretches *s) {
  const AsmFlow *flow = s->assembly->flow;
  uint32_t bodies = s->assembly->scopes->module->blocks.count;
  Unroller u = {view,
                s,
                s->assembly,
                s->assembly->scopes,
                .tied = ARENA_NEW(s->arena, U32Vec, bodies),
                .blocks = ARENA_NEW(s->arena, U32Vec, flow->loops.count)};
  s->loops = ARENA_NEW(s->arena, LoopCode, bodies);
  for (uint32_t block = 0; block < flow->blocks.count; block++)
    if (flow->blocks.items[block].loop != NO_INDEX)
      VEC_PUSH(s->arena, &u.blocks[flow->blocks.items[block].loop], block);
  for (uint32_t loop = 0; loop < flow->loops.count; loop++)
    if (s->ties[loop] != NO_INDEX)
      VEC_PUSH(s->arena, &u.tied[s->ties[loop]], loop);
  for (BlockId body = 0; body < bodies; body++)
    if (u.tied[body].count)
      find_loop_pieces(&u, body);
}
