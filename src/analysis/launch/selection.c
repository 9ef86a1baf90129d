#include "analysis/launch/selection.h"

#include "analysis/launch/filter.h"
#include "analysis/launch/specialization.h"
#include "io/file.h"
#include "model/log/pipeline.h"
#include "model/provenance.h"

#include <fnmatch.h>

static bool is_glob(Str text) {
  static const Str marks[] = {S_INIT("*"), S_INIT("?"), S_INIT("[")};
  return str_contains_any(text, marks, COUNT_OF(marks));
}

// A tuple's brackets and a pointer's star stand for themselves too.
static bool glob_matches(Str glob, Str text, int flags) {
  Arena arena = {0};
  bool matches = str_eq(glob, text) ||
                 fnmatch(arena_str(&arena, glob).ptr, arena_str(&arena, text).ptr, flags) == 0;
  arena_free(&arena);
  return matches;
}

// The first of these that anything passes decides.
typedef enum { BY_NAME, BY_HASH, BY_PART, WAY_COUNT } Way;

// From Triton 3.2 a cache folder is named after the hash in another base, so that counts too.
static bool has_hash(const Kernel *kernel, Str prefix) {
  enum { MIN_FOLDER_PREFIX = 4 };
  return str_starts(kernel->hash, prefix) ||
         (prefix.len >= MIN_FOLDER_PREFIX && kernel->hash.len && !kernel->metadata.record &&
          str_starts(path_base(kernel->origin), prefix));
}

static bool is_part_or_glob(Str wanted, Str name) {
  return is_glob(wanted) ? glob_matches(wanted, name, 0) : str_contains(name, wanted);
}

bool selection_admits_name(Str wanted, Str name) {
  return is_part_or_glob(str_before(wanted, ':'), name);
}

// A kernel, or a compile in a log, which may have produced none.
typedef struct {
  Str name;
  const Kernel *kernel;
} Candidate;

typedef VEC(Candidate) Candidates;

static U32Vec select_named(Arena *arena, Candidates all, Str name) {
  U32Vec chosen = {0};
  for (Way way = name.len ? BY_NAME : BY_PART; way < WAY_COUNT && !chosen.count; way++)
    for (uint32_t i = 0; i < all.count; i++) {
      const Candidate *each = &all.items[i];
      if (!name.len || (way == BY_NAME   ? str_eq(each->name, name)
                        : way == BY_HASH ? each->kernel && has_hash(each->kernel, name)
                                         : is_part_or_glob(name, each->name)))
        VEC_PUSH(arena, &chosen, i);
    }
  return chosen;
}

static StrVec conditions_of(Arena *arena, Str wanted) {
  StrVec conditions = {0};
  for (Str rest = str_after(wanted, S(":")); rest.len;) {
    Str condition = take_term(&rest, ", ");
    // A colon may separate them too, as in `mm:sm90:BLOCK=64`.
    size_t colon = str_find_last_char(str_before(condition, '='), ':');
    if (colon != STR_NONE && str_contains(condition, S("="))) {
      VEC_PUSH(arena, &conditions, str_head(condition, colon));
      condition = str_drop(condition, colon + 1);
    }
    if (condition.len)
      VEC_PUSH(arena, &conditions, condition);
  }
  return conditions;
}

static bool is_about_setting(Str condition) {
  return str_contains(condition, S("=")) || str_ends(condition, S("2GiB"));
}

static bool is_target(Arena *arena, const Kernel *kernel, Str condition) {
  Str arch = is_glob(condition) ? (Str){0} : gpu_parse(arena, condition).arch;
  return glob_matches(arch.len ? arch : condition, kernel->target.arch, 0);
}

static bool is_name_char(char c) {
  return char_is_word(c) || c == '[' || c == ']';
}

static const void *find_traits(KernelView *view, Stage stage) {
  (void)stage;
  Specialization *traits = ARENA_NEW(view_arena(view), Specialization, 1);
  *traits = specialization_of(view_arena(view), view);
  return traits;
}

// An argument or a tunable option, else any other option in the metadata. Its name is empty if
// there is none.
static Trait setting_of(KernelView *view, Str name) {
  const Trait *trait = specialization_trait(view_fact(view, find_traits, STAGE_COUNT), name);
  if (trait)
    return *trait;
  const Json *option = json_member(view_arena(view), view_metadata(view), name);
  return option ? (Trait){name, setting_as_python(json_display(view_arena(view), option))}
                : (Trait){0};
}

static bool has_setting(KernelView *view, Str name) {
  return setting_of(view, name).name.len;
}

static bool meets(KernelView *view, Str condition) {
  if (!is_about_setting(condition) && is_target(view_arena(view), view_kernel(view), condition))
    return true;
  if (!is_about_setting(condition) && !str_contains(condition, S(":")))
    return false;
  Str rest = condition;
  Trait trait = setting_of(view, str_take_while(&rest, is_name_char));
  bool is_passed = !trait.constant.ptr;
  if (!trait.name.len)
    return str_eq(rest, S(":absent"));
  if (str_eq(rest, S("%16=0")) || str_eq(rest, S("%16!=0")))
    return is_passed && trait.is_multiple == str_eq(rest, S("%16=0"));
  if (str_eq(rest, S("<2GiB")) || str_eq(rest, S(">2GiB")))
    return is_passed && trait.is_small == str_eq(rest, S("<2GiB"));
  if (str_eat(&rest, S(":")))
    return is_passed && glob_matches(rest, trait.type, 0);
  bool is_negated = str_eat(&rest, S("!"));
  return str_eat(&rest, S("=")) &&
         is_negated != glob_matches(rest, is_passed ? trait.type : trait.constant, FNM_CASEFOLD);
}

// Whoever reads the chosen kernels warns of what is wrong with them.
static bool passes_all(Arena *scratch, const Model *model, const Kernel *kernel, StrVec texts,
                       bool (*test)(KernelView *, Str)) {
  Warnings unheard = {0};
  KernelView *view = view_open(scratch, model, kernel, &unheard);
  bool holds = true;
  VEC_EACH (const Str, text, &texts)
    holds = holds && test(view, *text);
  warnings_free(&unheard);
  arena_reset(scratch);
  return holds;
}

static U32Vec select_among(Arena *arena, const Model *model, Candidates all, Str wanted) {
  U32Vec chosen = select_named(arena, all, wanted);
  StrVec conditions = conditions_of(arena, wanted);
  if (chosen.count || !conditions.count)
    return chosen;
  U32Vec named = select_named(arena, all, str_before(wanted, ':'));
  Arena scratch = {0};
  VEC_EACH (const uint32_t, index, &named)
    if (all.items[*index].kernel &&
        passes_all(&scratch, model, all.items[*index].kernel, conditions, meets))
      VEC_PUSH(arena, &chosen, *index);
  arena_free(&scratch);
  return chosen;
}

U32Vec kernels_select(Arena *arena, const Model *model, Str wanted) {
  Candidates all = {0};
  VEC_RESERVE(arena, &all, model->kernels.count);
  VEC_EACH (const Kernel, kernel, &model->kernels)
    VEC_PUSH(arena, &all, (Candidate){kernel->name, kernel});
  return select_among(arena, model, all, wanted);
}

U32Vec pipelines_select(Arena *arena, const PassLog *log, Str wanted) {
  Candidates all = {0};
  VEC_EACH (const Pipeline, pipeline, &log->pipelines)
    VEC_PUSH(arena, &all, (Candidate){pipeline->kernel, pipeline_kernel(log, pipeline)});
  return select_among(arena, log->model, all, wanted);
}

Str selection_unknown_setting(Arena *arena, const Model *model, U32Vec kernels, Str wanted) {
  StrVec conditions = conditions_of(arena, wanted);
  Str unknown = {0};
  Arena scratch = {0};
  VEC_EACH (Str, condition, &conditions) {
    if (unknown.len || !is_about_setting(*condition))
      continue;
    unknown = str_take_while(condition, is_name_char);
    VEC_EACH (const uint32_t, index, &kernels)
      if (unknown.len && passes_all(&scratch, model, &model->kernels.items[*index],
                                    (StrVec){&unknown, 1}, has_setting))
        unknown = (Str){0};
  }
  arena_free(&scratch);
  return unknown;
}

typedef struct {
  LineQuery line;
  Answer *has_line; // in step with the set
} LineSearch;

// No pass after the TTIR adds a line.
static void look_for_line(void *context, KernelView *view, const Task *task) {
  const LineSearch *search = context;
  Answer *answer = &search->has_line[task->index];
  VEC_EACH (const ModelLine, line, &view_provenance(view)->lines)
    if (line_query_matches(search->line, (Source){&line->frame, 1}))
      *answer = ANSWER_YES;
  for (Stage stage = 0; stage < STAGE_COUNT && *answer != ANSWER_YES; stage++) {
    const SourceMap *map = view_map(view, stage);
    if (!map || map->sources.count <= 1)
      continue;
    *answer = ANSWER_NO;
    VEC_EACH (const Source, source, &map->sources)
      if (line_query_matches(search->line, *source))
        *answer = ANSWER_YES;
    if (stage >= STAGE_TTIR)
      break;
  }
}

LineOwners kernels_at_line(KernelSet set, LineQuery line) {
  LineSearch search = {line, ARENA_NEW(set.arena, Answer, set.kernels.count)};
  Warnings unheard = {0};
  set.warnings = &unheard;
  kernels_each(set, look_for_line, &search);
  warnings_free(&unheard);
  LineOwners owners = {0};
  for (uint32_t i = 0; i < set.kernels.count; i++)
    if (search.has_line[i] == ANSWER_YES)
      VEC_PUSH(set.arena, &owners.with_line, set.kernels.items[i]);
    else if (search.has_line[i] == ANSWER_UNKNOWN)
      VEC_PUSH(set.arena, &owners.unlocated, set.kernels.items[i]);
  return owners;
}
