#include "analysis/patches/change.h"

#include "base/buf.h"

static const Editor editors[FIX_KIND_COUNT] = {
    [FIX_ROUND] = {"guard", EDITS_DEFINITION, true},
    [FIX_PASS_ONE] = {"guard", EDITS_DEFINITION, true},
    [FIX_MASK_LAST_BLOCK] = {"mask_last_block", EDITS_ACCESSES, .edits_calls = true},
    [FIX_TEST_ONE_BLOCK] = {"mask_last_block", EDITS_ACCESSES, .edits_calls = true},
    [FIX_COMPARE_STRICTLY] = {"compare_strictly", EDITS_CAUSE},
    [FIX_HINT_MULTIPLE] = {"hint_multiple", EDITS_CAUSE},
    [FIX_HINT_ALIGNED] = {"hint_multiple", EDITS_CAUSE},
    [FIX_HINT_CONSTANCY] = {"hint_constancy", EDITS_CAUSE},
    [FIX_HINT_RUNS] = {"hint_runs", EDITS_CAUSE},
    [FIX_SCALAR_BASE] = {"scalar_base", EDITS_ACCESSES},
    [FIX_SCALAR_BASE_NARROWED] = {"scalar_base", EDITS_ACCESSES},
    [FIX_ASSUME] = {"assume", EDITS_ACCESSES},
    [FIX_WIDEN_INDEX] = {"widen_index", EDITS_CAUSE},
    [FIX_KEEP_WIDE] = {"keep_wide", EDITS_CAUSE},
    [FIX_COMPUTE_IN_F32] = {"to_float32", EDITS_ACCESSES},
    [FIX_CONVERT_LOADED] = {"convert_loaded", EDITS_CAUSE},
    [FIX_CONVERT_ARGUMENT] = {"convert_argument", EDITS_DEFINITION},
    [FIX_RELAXED] = {"relaxed", EDITS_ACCESSES},
    [FIX_ALLOW_TF32] = {"input_precision", EDITS_ACCESSES},
    [FIX_LOOP_STAGES] = {"loop_stages", EDITS_ACCESSES},
    [FIX_DO_NOT_SPECIALIZE] = {"do_not_specialize", EDITS_DEFINITION},
    [FIX_ANNOTATE_WIDE] = {"annotate", EDITS_DEFINITION},
    [FIX_RAISE_BLOCK] = {"raise_block", EDITS_LAUNCHES, .is_proved = true},
    [FIX_NUM_WARPS] = {"option", EDITS_LAUNCHES},
    [FIX_MORE_WARPS] = {"option", EDITS_LAUNCHES},
    [FIX_NUM_STAGES] = {"option", EDITS_LAUNCHES},
    [FIX_FEWER_STAGES] = {"option", EDITS_LAUNCHES},
    [FIX_RAISE_WAVES_PER_EU] = {"option", EDITS_LAUNCHES},
    [FIX_LOWER_WAVES_PER_EU] = {"option", EDITS_LAUNCHES},
};

const Editor *editor_of(FixKind kind) {
  return editors[kind].name ? &editors[kind] : NULL;
}

const Editor *change_editor(const Change *change) {
  return editor_of(change->is_checked ? FIX_ROUND : change->fix.kind);
}

static bool is_option(const Change *change) {
  return strcmp(change_editor(change)->name, "option") == 0;
}

// A guard, an option or a helper's call is for one variant, and so another's is another change.
static bool concern_the_same(const Change *a, const Change *b) {
  const Editor *editor = change_editor(a);
  bool is_for_variant = editor->is_guarded || editor->edits_calls || editor->site == EDITS_LAUNCHES;
  return strcmp(editor->name, change_editor(b)->name) == 0 &&
         str_eq(a->place.file, b->place.file) && a->place.line == b->place.line &&
         str_eq(a->fix.value, b->fix.value) && (!is_for_variant || a->kernel == b->kernel) &&
         (a->fix.value.len || str_eq(a->fix.other, b->fix.other));
}

bool changes_add(Arena *arena, Changes *changes, Changes more) {
  bool grew = false;
  VEC_EACH (const Change, change, &more) {
    uint32_t i = 0;
    while (i < changes->count && !concern_the_same(&changes->items[i], change))
      i++;
    // Of two multiples or blocks, the larger serves both.
    if (i < changes->count &&
        (is_option(change) || change->fix.amount <= changes->items[i].fix.amount))
      continue;
    if (i == changes->count)
      VEC_PUSH(arena, changes, *change);
    changes->items[i] = *change;
    grew = true;
  }
  return grew;
}

static Safety safety_of(const Change *change) {
  const Editor *editor = change_editor(change);
  return editor->is_guarded  ? SAFETY_GUARDED
         : editor->is_proved ? SAFETY_ALWAYS
                             : fix_safety(change->fix.kind);
}

Safety changes_safety(Changes changes) {
  Safety least = SAFETY_ALWAYS;
  VEC_EACH (const Change, change, &changes)
    least = MAX(least, safety_of(change));
  return least;
}

static Str guard_in_words(Arena *arena, Changes changes, const Fix *fix) {
  Interner names = {0};
  VEC_EACH (const Change, change, &changes)
    if (change->fix.kind == fix->kind && change->fix.amount == fix->amount)
      intern(arena, &names, change->fix.value);
  bool are_several = names.texts.count > 1;
  return arena_printf(arena, "compile apart for launches where %s %s %lld",
                      names_listed(arena, names.texts).ptr,
                      fix->kind == FIX_PASS_ONE ? are_several ? "are" : "is"
                      : are_several             ? "are multiples of"
                                                : "is a multiple of",
                      (long long)fix->amount);
}

StrVec changes_in_words(Arena *arena, Changes changes) {
  Interner phrases = {0};
  VEC_EACH (const Change, change, &changes) {
    Fix fix = change->fix;
    const Editor *editor = change_editor(change);
    intern(arena, &phrases,
           change->is_checked ? arena_printf(arena, "add `%.*s` for the launches where that holds",
                                             STR_ARG(fix.other))
           : editor->is_guarded ? guard_in_words(arena, changes, &fix)
           : is_option(change)  ? arena_printf(arena, "launch with `%.*s=%lld`", STR_ARG(fix.value),
                                               (long long)fix.amount)
                                : fixes_text(arena, (Fixes){&fix, 1, 1}));
  }
  return phrases.texts;
}

Str changes_promise(Arena *arena, Changes changes) {
  Interner promises = {0};
  VEC_EACH (Change, change, &changes)
    if (safety_of(change) == SAFETY_PROMISE)
      intern(arena, &promises, fixes_promise(arena, (Fixes){&change->fix, 1, 1}));
  return strs_join(arena, promises.texts, ", and ");
}
