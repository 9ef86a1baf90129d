// Random programs, printed as MLIR and as LLVM IR under random names. Their ops come from a small
// set, so that many lines read alike, which is what misleads a diff.
#include "base/buf.h"
#include "diff/show.h"
#include "support.h"

enum { ARGUMENTS = 3, MAX_OPS = 40, MAX_VALUES = ARGUMENTS + MAX_OPS + 1, ROUNDS = 1500 };

typedef struct {
  uint32_t result, operands[2]; // values
  uint32_t kind;                // 0 is a constant, which has no operands
  uint32_t attribute;           // which alias it mentions
} Op;

typedef struct {
  Op ops[MAX_OPS + 1];
  uint32_t count;
  uint32_t aliases[2]; // what each stands for
} Program;

static uint32_t below(uint64_t *seed, uint32_t limit) {
  return (uint32_t)(test_random(seed) % limit);
}

// One that is defined before op number `at`.
static uint32_t random_value(uint64_t *seed, const Program *p, uint32_t at) {
  uint32_t choice = below(seed, ARGUMENTS + at);
  return choice < ARGUMENTS ? choice : p->ops[choice - ARGUMENTS].result;
}

static Op random_op(uint64_t *seed, const Program *p, uint32_t at) {
  Op op = {.result = ARGUMENTS + p->count};
  op.operands[0] = random_value(seed, p, at);
  op.operands[1] = random_value(seed, p, at);
  op.kind = below(seed, 3);
  op.attribute = below(seed, 2);
  return op;
}

static Program random_program(uint64_t *seed) {
  Program p = {.aliases = {1, 2}};
  for (uint32_t count = 1 + below(seed, MAX_OPS); p.count < count; p.count++)
    p.ops[p.count] = random_op(seed, &p, p.count);
  return p;
}

static void shuffle(uint64_t *seed, uint32_t *names, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t other = below(seed, i + 1);
    names[i] = i;
    names[i] = names[other];
    names[other] = i;
  }
}

static const DiffText *print(Arena *arena, uint64_t *seed, const Program *p, DiffSyntax syntax) {
  static const char *const mnemonics[] = {"constant", "sub", "div"};
  uint32_t v[MAX_VALUES], a[2];
  shuffle(seed, v, MAX_VALUES);
  shuffle(seed, a, 2);
  bool mlir = syntax == DIFF_MLIR;
  Buf text = {0};
  for (uint32_t i = 0; i < 2; i++)
    buf_printf(&text, mlir ? "#a%u = #t.layout<%u>\n" : "!%u = !{i32 %u}\n", a[i], p->aliases[i]);
  buf_printf(&text,
             mlir ? "t.func @f(%%%u: i32, %%%u: i32, %%%u: i32) {\n"
                  : "define void @f(i32 %%%u, i32 %%%u, i32 %%%u) {\n",
             v[0], v[1], v[2]);
  for (const Op *op = p->ops; op < p->ops + p->count; op++) {
    buf_printf(&text, "  %%%u = %s%s", v[op->result], mlir ? "t." : "", mnemonics[op->kind]);
    if (op->kind)
      buf_printf(&text, " %%%u, %%%u", v[op->operands[0]], v[op->operands[1]]);
    buf_printf(&text, mlir ? " : tensor<4xi32, #a%u>\n" : " , !range !%u\n", a[op->attribute]);
  }
  buf_add(&text, S("}\n"));
  return diff_prepare(arena, syntax, buf_finish(&text, arena));
}

// Each line of both texts is in exactly one row, the code in order, so the rows rebuild either.
static uint32_t check_rows(Arena *arena, const Diff *diff) {
  uint32_t next[SIDE_COUNT] = {0}, definitions[SIDE_COUNT] = {0};
  for (uint32_t i = 0; i < diff->rows.count; i++) {
    const DiffRow *row = &diff->rows.items[i];
    ShownRow shown = diff_show_row(arena, diff, row);
    for (Side side = BEFORE; side < SIDE_COUNT; side++) {
      if (row->line[side] == NO_INDEX)
        continue;
      if (i < diff->first_code_row)
        definitions[side]++;
      else
        assert_int_equal(row->line[side], next[side]++);
      Str rest = diff->text[side]->lines.items[row->line[side]].text;
      VEC_EACH (const Str, piece, &shown.pieces[side])
        assert_true(str_eat(&rest, *piece));
      assert_int_equal(rest.len, 0);
    }
  }
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    assert_int_equal(next[side], diff->text[side]->code_count);
    assert_int_equal(next[side] + definitions[side], diff->text[side]->lines.count);
  }
  return diff_changes_from(diff, diff->first_code_row);
}

// Changes a copy of a program; false if it could not.
typedef bool Edit(uint64_t *seed, Program *p);
typedef void Check(const Diff *diff, uint32_t changed_rows);

static void for_random_programs(uint64_t seed, Edit *edit, Check *check) {
  Arena arena = {0};
  for (unsigned round = 0; round < ROUNDS; round++) {
    DiffSyntax syntax = round % 2 ? DIFF_MLIR : DIFF_LLVM;
    Program before = random_program(&seed), after = before;
    if (!edit(&seed, &after))
      continue;
    const DiffText *old = print(&arena, &seed, &before, syntax);
    const Diff *diff = diff_compare(&arena, old, print(&arena, &seed, &after, syntax));
    check(diff, diff->same ? 0 : check_rows(&arena, diff));
    arena_reset(&arena);
  }
  arena_free(&arena);
}

static bool keep(uint64_t *seed, Program *p) {
  return seed && p;
}

static void is_no_change(const Diff *diff, uint32_t changed_rows) {
  (void)changed_rows;
  assert_true(diff->same);
}

static void renaming_gives_no_edits(void **state) {
  (void)state;
  for_random_programs(1, keep, is_no_change);
}

static bool mutate(uint64_t *seed, Program *p) {
  uint32_t at = below(seed, p->count);
  Op *op = &p->ops[at], old = *op;
  switch (below(seed, 5)) {
  case 0:
    op->operands[0] = old.operands[1];
    op->operands[1] = old.operands[0];
    return op->kind && old.operands[0] != old.operands[1];
  case 1:
    op->operands[1] = random_value(seed, p, at);
    return op->kind && op->operands[1] != old.operands[1];
  case 2:
    op->kind = (op->kind + 1) % 3;
    return true;
  case 3:
    op->attribute ^= 1;
    return true;
  default:
    p->aliases[op->attribute] = 7;
    return true;
  }
}

static void is_a_change(const Diff *diff, uint32_t changed_rows) {
  assert_false(diff->same);
  assert_true(changed_rows > 0);
  assert_true(diff->ops.added + diff->ops.removed + diff->ops.modified + diff->ops.moved > 0);
}

static void any_mutation_gives_some(void **state) {
  (void)state;
  for_random_programs(2, mutate, is_a_change);
}

// Half of the time it is a twin of its neighbour.
static bool insert(uint64_t *seed, Program *p) {
  uint32_t at = below(seed, p->count);
  Op op = below(seed, 2) ? p->ops[at] : random_op(seed, p, at);
  op.result = ARGUMENTS + p->count;
  at += below(seed, 2);
  memmove(&p->ops[at + 1], &p->ops[at], (p->count++ - at) * sizeof op);
  p->ops[at] = op;
  return true;
}

static void is_one_added_line(const Diff *diff, uint32_t changed_rows) {
  assert_int_equal(changed_rows, 1);
  assert_memory_equal(&diff->ops, &(DiffCounts){.added = 1}, sizeof diff->ops);
}

static void one_inserted_op_is_one_line(void **state) {
  (void)state;
  for_random_programs(3, insert, is_one_added_line);
}

static bool replace_all(uint64_t *seed, Program *p) {
  *p = random_program(seed);
  return true;
}

static void counts_add_up(const Diff *diff, uint32_t changed_rows) {
  assert_int_equal(diff->same, !changed_rows);
  assert_int_equal(diff->text[BEFORE]->op_count + diff->ops.added,
                   diff->text[AFTER]->op_count + diff->ops.removed);
}

static void rows_rebuild_unrelated_programs(void **state) {
  (void)state;
  for_random_programs(4, replace_all, counts_add_up);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(renaming_gives_no_edits),
      cmocka_unit_test(any_mutation_gives_some),
      cmocka_unit_test(one_inserted_op_is_one_line),
      cmocka_unit_test(rows_rebuild_unrelated_programs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
