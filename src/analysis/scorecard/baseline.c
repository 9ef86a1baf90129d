#include "analysis/scorecard/baseline.h"

#include "io/baseline_mark.h"

#include <math.h>
#include <stdlib.h>

// Of a kernel. A count in the file must not be able to ask for all memory.
enum { MAX_OPS = 1 << 16, MAX_FIGURE = INT32_MAX };

const char *baseline_special_word(Vendor vendor, bool is_special) {
  return !is_special ? "plain" : vendor == VENDOR_INTEL ? "block" : "buffer";
}

const char *baseline_access_key(AccessKind kind) {
  static const char *const keys[] = {"loads", "stores", "atomics"};
  return keys[kind];
}

typedef struct {
  Arena *arena;
  const Json *wrong; // the first value that is not as irlens writes it
} Reader;

// NULL where it is absent, or null, or of another kind.
static const Json *expect(Reader *r, const Json *value, JsonKind kind) {
  if (value && value->kind != kind && value->kind != JSON_NULL && !r->wrong)
    r->wrong = value;
  return value && value->kind == kind ? value : NULL;
}

static void require(Reader *r, const Json *value, bool holds) {
  r->wrong = r->wrong || holds ? r->wrong : value;
}

static Str text_at(Reader *r, const Json *object, const char *key) {
  return json_text(r->arena, expect(r, json_get(object, key), JSON_STRING));
}

static Figure count_of(Reader *r, const Json *value, int64_t most) {
  Figure figure = json_integer(expect(r, value, JSON_NUMBER));
  bool fits = figure.known && figure.value >= 0 && figure.value <= most;
  require(r, value, fits || !value || value->kind == JSON_NULL);
  return fits ? figure : (Figure){0};
}

static Figure figure_at(Reader *r, const Json *object, const char *key) {
  return count_of(r, json_get(object, key), MAX_FIGURE);
}

static double real_at(Reader *r, const Json *object, const char *key) {
  const Json *value = expect(r, json_get(object, key), JSON_NUMBER);
  double real = value ? strtod(arena_str(r->arena, value->raw).ptr, NULL) : NAN;
  require(r, value, !value || (isfinite(real) && real >= 0));
  return real;
}

static void read_launch(Reader *r, const Json *object, Scorecard *card) {
  ScoredLaunch launch = {text_at(r, object, "sizes"),
                         text_at(r, object, "integers"),
                         .us = real_at(r, object, "us"),
                         real_at(r, object, "filled_us"),
                         json_is_true(json_get(object, "lower_bound")),
                         text_at(r, object, "bound")};
  for (Load load = 0; load < LOAD_COUNT; load++)
    launch.loads[load] = fmax(real_at(r, object, load_key(load)), 0);
  VEC_PUSH(r->arena, &card->launches, launch);
}

// run ::= (count `x`)? (bits | `?`)? (`buffer` | `block` | `plain` | `scalar`)?
static bool read_run(Reader *r, Str run, ScoredAccess access, Scorecard *card) {
  uint32_t number, count = 1;
  Str rest = run;
  if (str_take_u32(&rest, &number) && str_eat(&rest, S("x"))) {
    count = number;
    run = rest;
  }
  access.bits.known = str_take_u32(&run, &number);
  access.bits.value = access.bits.known ? number : 0;
  run = str_trim(run);
  access.has_width = access.bits.known || str_eat(&run, S("?"));
  run = str_trim(run);
  bool is_special = str_eq(run, S("buffer")) || str_eq(run, S("block"));
  access.is_special = (Figure){is_special, is_special || str_eq(run, S("plain"))};
  if (count > MAX_OPS - card->accesses.count ||
      !(access.is_special.known || (run.len ? str_eq(run, S("scalar")) : access.has_width)))
    return false;
  while (count--)
    VEC_PUSH(r->arena, &card->accesses, access);
  return true;
}

static void read_accesses(Reader *r, const Json *object, Scorecard *card) {
  for (AccessKind kind = ACCESS_LOAD; kind <= ACCESS_ATOMIC; kind++)
    JSON_EACH (tensor, expect(r, json_get(object, baseline_access_key(kind)), JSON_OBJECT))
      for (Str runs = json_text(r->arena, expect(r, tensor, JSON_STRING)), run;
           str_next(&runs, ',', &run);)
        require(r, tensor,
                read_run(r, run, (ScoredAccess){kind, json_key_text(r->arena, tensor)}, card));
}

static void read_dot(Reader *r, const Json *object, Scorecard *card) {
  ScoredDot dot = {text_at(r, object, "instruction"), json_is_true(json_get(object, "matrix")),
                   figure_at(r, object, "rate").value};
  for (int64_t left = count_of(r, json_get(object, "count"), MAX_OPS - card->dots.count).value;
       left; left--)
    VEC_PUSH(r->arena, &card->dots, dot);
}

// defect ::= kind ` ` noun (` ` value)?
// A kind that a later release added is passed over: no kernel can have it now.
static void read_defect(Reader *r, Str text, Scorecard *card) {
  Str rest = str_after(text, S(" "));
  for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
    if (str_eq(str_before(text, ' '), str_of(finding_kind_name(kind))))
      VEC_PUSH(r->arena, &card->defects,
               (ScoredDefect){kind, str_before(rest, ' '), str_after(rest, S(" "))});
}

static Scorecard read_kernel(Reader *r, const Json *object, Str path) {
  Kernel *kernel = ARENA_NEW(r->arena, Kernel, 1);
  Str target = text_at(r, object, "target");
  *kernel = (Kernel){text_at(r, object, "name"),
                     .origin = path,
                     {gpu_parse(r->arena, target).vendor, target},
                     figure_at(r, object, "num_warps"),
                     figure_at(r, object, "num_stages"),
                     figure_at(r, object, "num_ctas")};
  require(r, object, kernel->name.len);
  const Json *tools = expect(r, json_get(object, "toolchain"), JSON_OBJECT);
  const Json *accesses = expect(r, json_get(object, "accesses"), JSON_OBJECT);
  Scorecard card = {
      kernel,
      text_at(r, object, "tile"),
      text_at(r, object, "signature"),
      text_at(r, object, "constants"),
      .is_only_tried = json_is_true(json_get(object, "only_tried")),
      .omits_launches = json_is_true(json_get(object, "omits_launches")),
      .toolchain = {text_at(r, tools, "triton"), text_at(r, tools, "llvm"),
                    text_at(r, tools, "ptxas")},
      .card = text_at(r, object, "gpu"),
      .limited_by = text_at(r, object, "limited_by"),
      .has_ir = accesses != NULL,
  };
  for (Score score = 0; score < SCORE_COUNT; score++)
    card.scores[score] = figure_at(r, object, score_key(score));
  enum { MAX_LAUNCHES = 64 };
  JSON_EACH (launch, expect(r, json_get(object, "launches"), JSON_ARRAY))
    if (card.launches.count < MAX_LAUNCHES)
      read_launch(r, expect(r, launch, JSON_OBJECT), &card);
  read_accesses(r, accesses, &card);
  JSON_EACH (dot, expect(r, json_get(object, "dots"), JSON_ARRAY))
    read_dot(r, expect(r, dot, JSON_OBJECT), &card);
  JSON_EACH (defect, expect(r, json_get(object, "defects"), JSON_ARRAY))
    read_defect(r, json_text(r->arena, expect(r, defect, JSON_STRING)), &card);
  return card;
}

static size_t line_at(Str text, const char *at) {
  return str_count_char(str_between(text.ptr, at), '\n') + 1;
}

Str baseline_read(Arena *arena, Str path, Str text, Scorecards *cards) {
  const char *conflict = str_after(text, S("\n<<<<<<<")).ptr;
  if (conflict)
    return arena_printf(arena, ":%zu: this baseline has a merge conflict", line_at(text, conflict));
  JsonResult json = json_parse_padded(arena, text, NULL);
  if (!json.root)
    return arena_printf(arena, ": this baseline is damaged: %s", json.error);
  Figure version = json_integer(json_get(json.root, BASELINE_VERSION_KEY));
  const Json *kernels = json_get(json.root, "kernels");
  if (version.value > BASELINE_VERSION)
    return arena_printf(arena, ": this baseline has format %lld, and this irlens reads up to %d",
                        (long long)version.value, BASELINE_VERSION);
  if (version.value < 1 || !kernels || kernels->kind != JSON_ARRAY)
    return S(": this baseline lacks its version or its kernels");
  Reader r = {arena};
  Str estimator = text_at(&r, json.root, "irlens");
  JSON_EACH (kernel, kernels) {
    require(&r, kernel, kernel->kind == JSON_OBJECT);
    Scorecard card = read_kernel(&r, kernel, path);
    card.estimator = estimator;
    VEC_PUSH(arena, cards, card);
    if (r.wrong)
      return arena_printf(arena, ":%zu: this baseline has a value that irlens does not write",
                          line_at(text, r.wrong->raw.ptr));
  }
  return (Str){0};
}
