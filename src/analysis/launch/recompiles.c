#include "analysis/launch/recompiles.h"

#include "base/english.h"
#include "base/keys.h"
#include "base/order.h"

// A model has a few head sizes and modes, and a block that follows a size is a power of two. So a
// constant is taken to have no end only after this many values, this many of them other numbers.
enum { UNBOUNDED_VALUES = 6, UNBOUNDED_ODD_VALUES = 4 };
// One size that is sometimes odd at most triples the compiles. It takes several to make a storm.
enum { STORM_CASES = 6, STORM_FACTOR = 4 };

// The variants that differ only in what the autotuner chose.
typedef struct {
  uint32_t place; // of the first in its family
  CompileCost cost;
  uint64_t key, meant_key;
  bool is_explained;
} Case;

typedef VEC(Case) Cases;

// An argument that differs between cases.
typedef struct {
  RecompileCause cause;
  uint32_t *values;   // for each case, its index among the cause's
  uint64_t pattern;   // of those: the same for arguments that always change together
  bool *accounts_for; // each case
} Suspect;

static void add_cost(CompileCost *sum, CompileCost cost) {
  int64_t room = INT64_MAX - sum->microseconds.value;
  sum->variants += cost.variants;
  if (cost.microseconds.known)
    sum->microseconds = figure_of(sum->microseconds.value + MIN(cost.microseconds.value, room));
}

static Cases cases_of(Arena *arena, const Family *family) {
  Cases cases = {0};
  KeyTable keys = key_table(arena, family->kernels.count);
  for (uint32_t place = 0; place < family->kernels.count; place++) {
    uint64_t key = 0;
    VEC_EACH (const VariantDifference, each, &family->differences)
      key = each->is_tuned ? key : key_mix(key, trait_key(each->traits[place]));
    uint32_t id = key_add(&keys, key);
    if (id >= cases.count)
      VEC_PUSH(arena, &cases, (Case){place});
    add_cost(&cases.items[id].cost, (CompileCost){1, family->microseconds[place]});
  }
  return cases;
}

// Only what changed.
static Str trait_text(Arena *arena, const Trait *trait, const bool *changes) {
  if (trait->constant.ptr || trait_is_absent(trait))
    return trait->constant.ptr ? trait->constant : trait->type;
  Buf text = {0};
  buf_add(&text, changes[DIFFERS_IN_TYPE] ? trait->type : S(""));
  if (changes[DIFFERS_IN_DIVISIBILITY])
    buf_item(&text, " ", "%s%s", trait->is_multiple ? "" : "not ",
             str_starts(trait->type, S("*")) ? "aligned to 16 bytes" : "divisible by 16");
  if (changes[DIFFERS_IN_RANGE])
    buf_item(&text, " ", "%s 2 GiB", trait->is_small ? "within" : "over");
  if (!text.len)
    buf_add(&text, changes[DIFFERS_IN_BEING_ONE] ? S("not 1") : S("passed at run time"));
  return buf_finish(&text, arena);
}

// Whether it is a number, or a list of them, with one that is neither 0 nor a power of two.
static bool is_odd_number(Str text) {
  if (!text.len || !(char_is_digit(text.ptr[0]) || strchr("-[(", text.ptr[0])))
    return false;
  for (; text.len; text = str_drop(text, 1)) {
    Str digits = str_take_while(&text, char_is_digit);
    int64_t number;
    if (digits.len && (!str_to_i64(digits, &number) || (number & (number - 1))))
      return true;
  }
  return false;
}

// Nobody asks for 1, i32, i64 and a float to compile apart. Buffer ops are worth their compile.
static uint64_t meant_key(const Trait *trait, const RecompileCause *cause) {
  static const Str numbers[] = {S_INIT(""),    S_INIT("i32"),  S_INIT("i64"), S_INIT("u32"),
                                S_INIT("u64"), S_INIT("fp32"), S_INIT("f32")};
  if (cause->intent == INTENT_UNBOUNDED)
    return 0;
  if (trait->constant.ptr)
    return cause->changes[DIFFERS_IN_BEING_ONE] && str_eq(trait->constant, S("1"))
               ? 0
               : trait_key(trait);
  return (str_is_any(trait->type, numbers, COUNT_OF(numbers)) ? 0 : str_hash(trait->type)) +
         trait->is_small;
}

static void judge_intent(Arena *scratch, RecompileCause *cause, const Trait **traits, Cases cases) {
  uint32_t odd = 0;
  VEC_EACH (const SeenValue, value, &cause->values)
    odd += is_odd_number(value->text);
  if (cause->values.count >= UNBOUNDED_VALUES && odd >= UNBOUNDED_ODD_VALUES)
    cause->intent = INTENT_UNBOUNDED;
  KeyTable meant = key_table(scratch, cases.count);
  VEC_EACH (Case, each, &cases)
    each->meant_key =
        key_mix(each->meant_key, key_add(&meant, meant_key(traits[each->place], cause)));
  if (!cause->intent && meant.count < cause->values.count)
    cause->intent = INTENT_INCIDENTAL;
}

static Suspect suspect_of(Arena *arena, Arena *scratch, const VariantDifference *of, Cases cases) {
  Suspect suspect = {{of->name, of->is_option, of->changes},
                     ARENA_NEW(scratch, uint32_t, cases.count),
                     .accounts_for = ARENA_NEW(scratch, bool, cases.count)};
  RecompileCause *cause = &suspect.cause;
  KeyTable values = key_table(scratch, cases.count);
  for (uint32_t i = 0; i < cases.count; i++) {
    const Trait *trait = of->traits[cases.items[i].place];
    uint32_t id = suspect.values[i] = key_add(&values, trait_key(trait));
    suspect.accounts_for[i] = id >= cause->values.count;
    if (suspect.accounts_for[i])
      VEC_PUSH(arena, &cause->values,
               (SeenValue){trait_text(arena, trait, of->changes), trait->example});
    cause->values.items[id].variants += cases.items[i].cost.variants;
    suspect.pattern = key_mix(suspect.pattern, id);
  }
  judge_intent(scratch, cause, of->traits, cases);
  return suspect;
}

// A case's key is the sum of one of these for each pattern, so that one can be taken out of it.
static uint64_t term(const Suspect *suspect, uint32_t index) {
  return key_mix(key_mix(suspect->pattern, suspect->values[index]), 0);
}

static void mark_sole_differences(Arena *scratch, const Suspect *suspect, Cases cases) {
  KeyTable others = key_table(scratch, cases.count);
  for (uint32_t i = 0; i < cases.count; i++) {
    suspect->accounts_for[i] |= !key_is_new(&others, cases.items[i].key - term(suspect, i));
    cases.items[i].is_explained |= suspect->accounts_for[i];
  }
}

// A new mix of old values falls to those that differ from the case before it.
static RecompileCause with_cost(const Suspect *suspect, Cases cases) {
  RecompileCause cause = suspect->cause;
  for (uint32_t i = 1; i < cases.count; i++)
    if (suspect->accounts_for[i] ||
        (!cases.items[i].is_explained && suspect->values[i] != suspect->values[i - 1]))
      add_cost(&cause.cost, cases.items[i].cost);
  return cause;
}

static int least_meant_first(const void *a, const void *b) {
  const RecompileCause *left = a, *right = b;
  if (left->intent != right->intent)
    return ORDER(right->intent, left->intent);
  int order = ORDER(right->cost.variants, left->cost.variants);
  return order ? order : str_compare(left->name, right->name);
}

static void weigh(Arena *scratch, Recompiles *result, Cases cases) {
  KeyTable meant = key_table(scratch, cases.count);
  VEC_EACH (const Case, each, &cases) {
    if (each != cases.items)
      add_cost(&result->again, each->cost);
    if (!key_is_new(&meant, each->meant_key))
      add_cost(&result->avoidable, each->cost);
  }
  result->is_storm = cases.count >= STORM_CASES && cases.count / STORM_FACTOR >= meant.count;
  VEC_EACH (const RecompileCause, cause, &result->causes)
    result->is_storm |= cause->intent == INTENT_UNBOUNDED && cases.count > meant.count;
}

static Recompiles recompiles_in(KernelSet set, Arena *scratch, const Family *family) {
  Cases cases = cases_of(scratch, family);
  Recompiles result = {set.model->kernels.items[family->kernels.items[0]].name, family->kernels,
                       cases.count};
  VEC(Suspect) suspects = {0};
  KeyTable patterns = key_table(scratch, family->differences.count);
  VEC_EACH (const VariantDifference, difference, &family->differences) {
    if (difference->is_tuned)
      continue;
    VEC_PUSH(scratch, &suspects, suspect_of(set.arena, scratch, difference, cases));
    if (key_is_new(&patterns, VEC_LAST(&suspects)->pattern))
      for (uint32_t i = 0; i < cases.count; i++)
        cases.items[i].key += term(VEC_LAST(&suspects), i);
  }
  VEC_EACH (const Suspect, suspect, &suspects)
    mark_sole_differences(scratch, suspect, cases);
  VEC_EACH (const Suspect, suspect, &suspects)
    VEC_PUSH(set.arena, &result.causes, with_cost(suspect, cases));
  VEC_SORT(&result.causes, least_meant_first);
  weigh(scratch, &result, cases);
  return result;
}

static int storms_first(const void *a, const void *b) {
  const Recompiles *left = a, *right = b;
  if (left->is_storm != right->is_storm)
    return left->is_storm ? -1 : 1;
  int order = ORDER(right->avoidable.variants, left->avoidable.variants);
  return order ? order : ORDER(left->kernels.items[0], right->kernels.items[0]);
}

RecompilesList recompiles_of(KernelSet set, const Compiled *const *known) {
  RecompilesList list = {0};
  Families families = families_of(set, known);
  Arena scratch = {0};
  for (uint32_t i = 0; i < families.count; i++, arena_reset(&scratch)) {
    Recompiles recompiles = recompiles_in(set, &scratch, &families.items[i]);
    if (recompiles.causes.count)
      VEC_PUSH(set.arena, &list, recompiles);
  }
  arena_free(&scratch);
  VEC_SORT(&list, storms_first);
  return list;
}

static const struct {
  const char *key, *text;
} changes[DIFFERS_COUNT] = {
    [DIFFERS_IN_VALUE] = {"value", "its value"},
    [DIFFERS_IN_DIVISIBILITY] = {"divisibility", "its divisibility by 16"},
    [DIFFERS_IN_BEING_ONE] = {"being_one", "being 1"},
    [DIFFERS_IN_TYPE] = {"type", "its type"},
    [DIFFERS_IN_RANGE] = {"range", "being within 2 GiB"},
};

const char *change_key(ArgumentChange change) {
  return changes[change].key;
}

Str changes_text(Arena *arena, const RecompileCause *cause) {
  StrVec all = {0};
  for (ArgumentChange change = 0; change < DIFFERS_COUNT; change++)
    if (cause->changes[change])
      VEC_PUSH(arena, &all, str_of(changes[change].text));
  Buf text = {0};
  for (uint32_t i = 0; i < all.count; i++)
    buf_printf(&text, "%s%s", list_joint(i, all.count, " and "), all.items[i].ptr);
  return buf_finish(&text, arena);
}

// An integer that was passed stands for its kind.
Str seen_values_text(Arena *arena, const RecompileCause *cause, uint32_t limit) {
  Buf text = {0};
  for (uint32_t i = 0; i < MIN(cause->values.count, limit); i++) {
    const SeenValue *value = &cause->values.items[i];
    buf_add(&text, i ? S(", ") : S(""));
    if (value->example.known)
      buf_printf(&text, "%lld (%.*s)", (long long)value->example.value, STR_ARG(value->text));
    else
      buf_add(&text, value->text);
  }
  if (cause->values.count > limit)
    buf_printf(&text, " and %u more", cause->values.count - limit);
  return buf_finish(&text, arena);
}
