// What counts as a change in each syntax, and how it is shown.
#include "base/buf.h"
#include "diff/show.h"
#include "support.h"

static const Diff *compare(DiffSyntax syntax, const char *before, const char *after) {
  Arena *arena = test_arena();
  return diff_compare(arena, diff_prepare(arena, syntax, str_of(before)),
                      diff_prepare(arena, syntax, str_of(after)));
}

// The changed lines, with their marks in brackets: "-a [b]\n+a [c]\n".
static Str render(const Diff *diff) {
  Buf out = {0};
  VEC_EACH (const DiffRow, row, &diff->rows) {
    ShownRow shown = diff_show_row(test_arena(), diff, row);
    for (Side side = BEFORE; side < SIDE_COUNT && row->kind != ROW_SAME; side++) {
      const StrVec *pieces = &shown.pieces[side];
      for (uint32_t i = 0; i < pieces->count; i++)
        buf_printf(&out, "%s%.*s%s",
                   i                ? (i % 2 ? "[[" : "]]")
                   : side == BEFORE ? "-"
                                    : "+",
                   STR_ARG(i ? pieces->items[i] : str_trim_left(pieces->items[i])),
                   i + 1 == pieces->count ? "\n" : "");
    }
  }
  return buf_finish(&out, test_arena());
}

typedef struct {
  DiffSyntax syntax;
  const char *before, *after;
  const char *expected; // "" for no change
} Case;

static const Case cases[] = {
    // MLIR: what is no change.
    {DIFF_MLIR, "%0 = t.a : i32 loc(#loc1)\n#loc1 = loc(\"a.py\":1:2)", "  %x = t.a : i32 // note",
     ""},
    {DIFF_MLIR, "#b = #t.l<1>\n#s = #t.s<{parent = #b}>\nt.a : tensor<4xi32, #s>",
     "#unused = 3\nt.a : tensor<4xi32, #t.s<{parent = #t.l<1>}>>", ""},
    {DIFF_MLIR, "t.f {\n  cf.br ^bb1\n^bb1:  // pred: ^bb0\n  cf.br ^bb2\n^bb2:\n  t.end\n}",
     "t.f {\n  cf.br ^x\n^x:\n  cf.br ^bb1\n^bb1:\n  t.end\n}", ""},
    {DIFF_MLIR, "t.f {\n  %0:2 = t.a : i32, i32\n  t.b %0#1, %0#0 {k = [1, 2]} : i32\n  return\n}",
     "t.f {\n  %r:2 = t.a  : i32, i32\n  t.b %r#1,%r#0 {\n    k = [1,\n  2]\n  } : i32\n  "
     "func.return\n}",
     ""},
    {DIFF_MLIR, "%0 = arith.constant 0.5 : f32", "%0 = arith.constant 5.000000e-01 : f32", ""},
    {DIFF_MLIR, "#m = affine_map<(i, j)[n] -> (j + n)>\nt.a {m = #m}",
     "t.a {m = affine_map<(d0, d1)[s0] -> (d1 + s0)>}", ""},
    {DIFF_MLIR, "%0:3 = t.a\nt.b %0#2, %0#0", "%x, %y:2 = t.a\nt.b %y#1, %x", ""},
    {DIFF_MLIR, "#l = #t.l<{\n  a = [1,\n   2], // note\n  b = 3\n}>\nt.a {l = #l}",
     "t.a {l = #t.l<{a = [1, 2], b = 3}>}", ""},
    {DIFF_MLIR, "#a = #t.s<id = distinct[0]<>>\n#b = #t.s<id = distinct[1]<>>\nt.a [#a, #b, #a]",
     "#x = #t.s<id = distinct[4]<>>\n#y = #t.s<id = distinct[3]<>>\nt.a [#x, #y, #x]", ""},
    // MLIR: what is.
    {DIFF_MLIR, "#a = #t.s<id = distinct[0]<>>\n#b = #t.s<id = distinct[1]<>>\nt.a [#a, #b, #a]",
     "#a = #t.s<id = distinct[0]<>>\n#b = #t.s<id = distinct[1]<>>\nt.a [#a, #b, #b]", NULL},
    {DIFF_MLIR, "%0:2 = t.a", "%0:3 = t.a", NULL},
    {DIFF_MLIR, "%0 = t.a\n%1 = t.b\nt.c %0, %1", "%1 = t.a\n%0 = t.b\nt.c %0, %1",
     "-t.c [[%0]], [[%1]]\n+t.c [[%0]], [[%1]]\n"},
    {DIFF_MLIR, "%0:2 = t.a\nt.c %0#0", "%0:2 = t.a\nt.c %0#1", "-t.c [[%0#0]]\n+t.c [[%0#1]]\n"},
    {DIFF_MLIR, "#b = #t.l<1>\nt.a : tensor<4xi32, #b>", "#b = #t.l<2>\nt.a : tensor<4xi32, #b>",
     "-#b = #t.l<[[1]]>\n+#b = #t.l<[[2]]>\n-t.a : tensor<4xi32, [[#b]]>\n+t.a : tensor<4xi32, "
     "[[#b]]>\n"},
    {DIFF_MLIR, "t.print \"%0  // loc(a)\"", "t.print \"%0 // loc(a)\"",
     "-t.print \"%0  // loc(a)\"\n+t.print \"%0 // loc(a)\"\n"},
    {DIFF_MLIR, "%0 = memref.alloc() : f32", "%0 = memref.alloc(x) : f32",
     "-%0 = memref.alloc() : f32\n+%0 = memref.alloc([[x]]) : f32\n"},
    {DIFF_MLIR, "%0 = arith.constant 0.5 : f32", "%0 = arith.constant 0.05 : f32",
     "-%0 = arith.constant [[0.5]] : f32\n+%0 = arith.constant [[0.05]] : f32\n"},
    {DIFF_MLIR, "t.a {m = affine_map<(i, j) -> (i)>}", "t.a {m = affine_map<(j, i) -> (i)>}", NULL},
    {DIFF_MLIR, "t.f {\n  cf.cond_br ^a, ^b\n^a:\n  t.x\n^b:\n  t.y\n}",
     "t.f {\n  cf.cond_br ^b, ^a\n^a:\n  t.x\n^b:\n  t.y\n}", NULL},
    {DIFF_MLIR, "t.a : f32\n{-#\n  blob: \"0x01\"\n#-}", "t.a : f32\n{-#\n  blob: \"0x02\"\n#-}",
     NULL},
    // The users of an op that was replaced, or of an argument that kept its place, are unchanged.
    {DIFF_MLIR, "%0 = t.a\n%1 = t.add %0 : f32\nt.use %1",
     "%5 = t.a\n%6 = t.mul %5 : f32\nt.use %6",
     "-%1 = [[t.add]] %0 : f32\n+%6 = [[t.mul]] %5 : f32\n"},
    {DIFF_MLIR, "t.f @f(%a: i32, %b: f32) {\n  t.x %a\n  t.y %b\n}",
     "t.f @f(%0: i32, %1: i1, %2: f32) {\n  t.x %0\n  t.y %2\n}",
     "-t.f @f(%a: i32, %b: f32) {\n+t.f @f(%0: i32, [[%1: i1,]] %2: f32) {\n"},

    {DIFF_LLVM,
     "define void @f(i1 %0) #0 !dbg !4 {\n  br i1 %0, label %2, label %2, !dbg !7\n2: ; preds = "
     "%1\n"
     "  ret void, !llvm.loop !5\n}\nattributes #0 = { cold }\n!5 = distinct !{!5, !7}\n!7 = "
     "!DILocation(line: 1)",
     "define void @f(i1 %c) #3 {\n  br i1 %c, label %x.y, label %x.y\nx.y:\n"
     "  ret void, !llvm.loop !1\n}\nattributes #3 = { cold }\n!1 = distinct !{!1, !2}\n!2 = "
     "!DILocation(line: 9)",
     ""},
    {DIFF_LLVM, "define void @f() #0 {\n  ret void, !a !5, !b !5\n}",
     "define void @f() #1 {\n  ret void, !a !9, !b !9\n}", ""},
    {DIFF_LLVM, "define void @f() {\n  ret void, !a !5, !b !5\n}",
     "define void @f() {\n  ret void, !a !5, !b !6\n}", NULL},
    {DIFF_LLVM, "declare void @f() #0\nattributes #0 = { cold }",
     "declare void @f() #0\nattributes #0 = { hot }", NULL},
    {DIFF_LLVM, "@s = constant [3 x i8] c\"a;b\"", "@s = constant [3 x i8] c\"a;c\"", NULL},

    {DIFF_MACHINE,
     "bb.0:\n  %1:sreg = COPY $s0, debug-location !8; a.py:9:3\n  %2:sreg = COPY %1.sub0\n  "
     "S_BRANCH %bb.0",
     "0B\tbb.4:\n16B\t  %7:sreg = COPY $s0\n32B\t  %3:sreg = COPY %7.sub0\n48B\t  S_BRANCH %bb.4",
     ""},
    {DIFF_MACHINE, "  %1:sreg = COPY $s0\n  %2:sreg = COPY %1.sub0",
     "  %1:sreg = COPY $s0\n  %2:sreg = COPY %1.sub1",
     "-%2:sreg = COPY %1[[.sub0]]\n+%2:sreg = COPY %1[[.sub1]]\n"},

    {DIFF_PTX,
     ".loc 1 2 3\nmov.u32 %r1, %tid.x;\n$L__tmp0:\n$L__BB0_1:\n@%p1 bra $L__BB0_1;\n.section "
     ".debug_info\n{\n.b8 1\n}",
     "mov.u32 %r7, %tid.x; // x\n$L__BB0_2:\n@%p3 bra $L__BB0_2;", ""},
    {DIFF_PTX, "mov.u32 %r1, %tid.x;", "mov.u32 %r1, %tid.y;", NULL},
    {DIFF_PTX, "mov.b32 %r1, 0;\nadd.s32 %r2, %r1, %r1;", "mov.b32 %r1, 0;\nadd.s32 %r1, %r1, %r1;",
     NULL},
    {DIFF_AMDGCN, "\t.loc 1 2 3\n.LBB0_1: ; loop\n\ts_branch .LBB0_1",
     ".Ltmp1:\n.LBB0_4:\n\ts_branch .LBB0_4", ""},
    {DIFF_AMDGCN, "\tv_mov_b32 v1, v0", "\tv_mov_b32 v2, v0",
     "-v_mov_b32 [[v1]], v0\n+v_mov_b32 [[v2]], v0\n"},
    {DIFF_SASS, "/*0000*/ NOP ; /* 0x01 */\n/*0010*/ EXIT ;",
     "/*0000*/ NOP ; /* 0x02 */\n/*0010*/ NOP ;\n/*0020*/ EXIT ;", "+NOP ;\n"},
};

// A NULL `expected` stands for any change.
static void each_case_gives_its_rows(void **state) {
  (void)state;
  for (const Case *c = cases; c < cases + COUNT_OF(cases); c++) {
    const Diff *diff = compare(c->syntax, c->before, c->after);
    Str shown = render(diff);
    if (c->expected)
      assert_str(shown, c->expected);
    else if (!shown.len)
      fail_msg("no change from\n%s\nto\n%s", c->before, c->after);
    assert_int_equal(diff->same, !shown.len);
  }
}

static const char *constant(const char *open, const char *item, const char *odd,
                            const char *close) {
  Buf text = {0};
  buf_printf(&text, "%%0 = arith.constant dense<%s", open);
  for (unsigned i = 0; i < 20000; i++)
    buf_add(&text, str_of(i == 12345 ? odd : item));
  buf_printf(&text, "%s> : tensor<20000xi8>", close);
  return buf_finish(&text, test_arena()).ptr;
}

static void a_long_constant_is_shortened_around_its_change(void **state) {
  (void)state;
  Str list = render(
      compare(DIFF_MLIR, constant("[", "1, ", "1, ", "0]"), constant("[", "1, ", "7, ", "0]")));
  Str hex = render(
      compare(DIFF_MLIR, constant("\"0x", "00", "00", "\""), constant("\"0x", "00", "FF", "\"")));
  assert_true(str_contains(list, S("[[7")));
  assert_true(str_contains(hex, S("FF")));
  assert_true(str_ends(list, S("> : tensor<20000xi8>\n")));
  assert_in_range(list.len + hex.len, 0, 1500);
}

static void a_moved_op_is_neither_added_nor_removed(void **state) {
  (void)state;
  const Diff *diff = compare(DIFF_MLIR, "t.for {\n  t.x\n  %0 = t.a\n  t.use %0\n}",
                             "%1 = t.a\nt.for {\n  t.x\n  t.use %1\n}");
  assert_str(render(diff), "+%1 = t.a\n-%0 = t.a\n");
  assert_memory_equal(&diff->ops, &(DiffCounts){.moved = 1}, sizeof diff->ops);
}

static void hoisting_moves_the_ops_and_not_the_loop(void **state) {
  (void)state;
  const Diff *diff =
      compare(DIFF_MLIR, "t.for {\n  t.a\n  t.b\n  t.c\n}", "t.a\nt.b\nt.for {\n  t.c\n}");
  assert_str(render(diff), "+t.a\n+t.b\n-t.a\n-t.b\n");
}

static void aliases_that_double_or_loop_are_still_compared(void **state) {
  (void)state;
  const char *texts[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    Buf text = {0};
    buf_printf(&text, "#a0 = [%u, #a500]\n", side);
    for (unsigned i = 1; i <= 500; i++)
      buf_printf(&text, "#a%u = [#a%u, #a%u]\n", i, i - 1, i - 1);
    buf_add(&text, S("t.a {k = #a500}"));
    texts[side] = buf_finish(&text, test_arena()).ptr;
  }
  assert_int_equal(compare(DIFF_MLIR, texts[BEFORE], texts[AFTER])->ops.modified, 1);
}

// Any text can be prepared in any syntax, and compared with any other.
static void damaged_text_is_compared_too(void **state) {
  (void)state;
  uint64_t seed = 5;
  for (unsigned round = 0; round < 20000; round++) {
    static const char noise[] = "%^#!\"(){}<>:=,;\n\t \0x0/";
    const Case *c = &cases[round % COUNT_OF(cases)];
    Arena arena = {0};
    size_t length = 1 + test_random(&seed) % strlen(c->after);
    char *damaged = memcpy(arena_bytes(&arena, length), c->after, length);
    for (unsigned i = 0; i < 3; i++)
      damaged[test_random(&seed) % length] = noise[test_random(&seed) % (sizeof noise - 1)];
    DiffSyntax syntax = round % 3 ? c->syntax : (DiffSyntax)(test_random(&seed) % (DIFF_SASS + 1));
    const Diff *diff = diff_compare(&arena, diff_prepare(&arena, syntax, str_of(c->before)),
                                    diff_prepare(&arena, syntax, (Str){damaged, length}));
    VEC_EACH (const DiffRow, row, &diff->rows)
      diff_show_row(&arena, diff, row);
    assert_int_equal(diff->same, !diff_changes_from(diff, 0));
    arena_free(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_case_gives_its_rows),
      cmocka_unit_test(a_long_constant_is_shortened_around_its_change),
      cmocka_unit_test(a_moved_op_is_neither_added_nor_removed),
      cmocka_unit_test(hoisting_moves_the_ops_and_not_the_loop),
      cmocka_unit_test(aliases_that_double_or_loop_are_still_compared),
      cmocka_unit_test(damaged_text_is_compared_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
