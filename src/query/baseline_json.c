#include "query/baseline_json.h"

#include "analysis/scorecard/baseline.h"
#include "base/order.h"
#include "io/baseline_mark.h"

#include <math.h>

// JSON with one member or item on each line. Their values are compact.
typedef struct {
  Buf out;
  JsonWriter value;
  size_t depth;
  bool has_member;
} Lines;

// Returns the writer for its value. `key` is the zero Str in an array.
static JsonWriter *begin_line(Lines *lines, Str key) {
  buf_add(&lines->out, lines->has_member ? S(",\n") : S("\n"));
  buf_repeat(&lines->out, ' ', 2 * lines->depth);
  lines->has_member = true;
  lines->value = (JsonWriter){&lines->out};
  if (key.ptr) {
    json_key(&lines->value, key);
    buf_add_char(&lines->out, ' ');
  }
  return &lines->value;
}

static void open_block(Lines *lines, Str key, char bracket) {
  begin_line(lines, key);
  buf_add_char(&lines->out, bracket);
  lines->depth++;
  lines->has_member = false;
}

static void close_block(Lines *lines, char bracket) {
  lines->depth--;
  if (lines->has_member) {
    buf_add_char(&lines->out, '\n');
    buf_repeat(&lines->out, ' ', 2 * lines->depth);
  }
  buf_add_char(&lines->out, bracket);
  lines->has_member = true;
}

// What is unknown is left out.
static void write_text(Lines *lines, const char *key, Str text) {
  if (text.len)
    json_string(begin_line(lines, str_of(key)), NULL, text);
}

static void write_figure(Lines *lines, const char *key, Figure figure) {
  if (figure.known)
    json_int(begin_line(lines, str_of(key)), NULL, figure.value);
}

static void write_launch(JsonWriter *json, const ScoredLaunch *launch) {
  json_begin_object(json, NULL);
  json_string(json, "sizes", launch->sizes);
  json_string(json, "integers", launch->integers);
  if (!isnan(launch->us)) {
    json_real(json, "us", launch->us);
    json_real(json, "filled_us", launch->filled_us);
    if (launch->is_lower_bound)
      json_bool(json, "lower_bound", true);
    json_string(json, "bound", launch->bound);
    for (Load load = 0; load < LOAD_COUNT; load++)
      json_real(json, load_key(load), launch->loads[load]);
  }
  json_end_object(json);
}

// An even sample, from the largest to the smallest, keeps the file small.
static void write_launches(Lines *lines, const Scorecard *card) {
  enum { MAX_LAUNCHES = 4 };
  uint32_t count = card->launches.count, kept = MIN(count, MAX_LAUNCHES);
  open_block(lines, S("launches"), '[');
  for (uint32_t i = 0; i < kept; i++)
    write_launch(begin_line(lines, (Str){0}),
                 &card->launches.items[i ? i * (count - 1) / (kept - 1) : 0]);
  close_block(lines, ']');
  if (card->omits_launches || kept < count)
    json_bool(begin_line(lines, S("omits_launches")), NULL, true);
}

// "128", "32 buffer", "?" or "block"
static Str access_words(Arena *arena, const ScoredAccess *access, Vendor vendor) {
  Buf text = {0};
  if (access->bits.known)
    buf_add_int(&text, access->bits.value);
  else if (access->has_width)
    buf_add_char(&text, '?');
  if (access->is_special.known)
    buf_item(&text, " ", "%s", baseline_special_word(vendor, access->is_special.value));
  return text.len ? buf_finish(&text, arena) : S("scalar");
}

// "3x 128, 32"
static Str runs_text(Arena *arena, const StrVec *words) {
  Buf text = {0};
  for (uint32_t i = 0, end = 0; i < words->count; i = end) {
    while (end < words->count && str_eq(words->items[i], words->items[end]))
      end++;
    if (end - i > 1)
      buf_item(&text, ", ", "%ux %s", end - i, words->items[i].ptr);
    else
      buf_item(&text, ", ", "%s", words->items[i].ptr);
  }
  return buf_finish(&text, arena);
}

static void write_accesses(Arena *arena, Lines *lines, const Scorecard *card, AccessKind kind) {
  Interner tensors = {0};
  StrVec *words = ARENA_NEW(arena, StrVec, card->accesses.count);
  VEC_EACH (const ScoredAccess, access, &card->accesses)
    if (access->kind == kind) {
      StrVec *own = &words[intern(arena, &tensors, access->tensor)];
      VEC_PUSH(arena, own, access_words(arena, access, card->kernel->target.vendor));
    }
  if (!tensors.texts.count)
    return;
  open_block(lines, str_of(baseline_access_key(kind)), '{');
  for (uint32_t i = 0; i < tensors.texts.count; i++)
    json_string(begin_line(lines, tensors.texts.items[i]), NULL, runs_text(arena, &words[i]));
  close_block(lines, '}');
}

static void write_dots(Lines *lines, const Scorecard *card) {
  const ScoredDot *dots = card->dots.items;
  open_block(lines, S("dots"), '[');
  for (uint32_t i = 0, end = 0; i < card->dots.count; i = end) {
    while (end < card->dots.count && str_eq(dots[i].instruction, dots[end].instruction))
      end++;
    JsonWriter *json = begin_line(lines, (Str){0});
    json_begin_object(json, NULL);
    json_string(json, "instruction", dots[i].instruction);
    json_int(json, "count", end - i);
    json_bool(json, "matrix", dots[i].is_matrix);
    json_int(json, "rate", dots[i].rate);
    json_end_object(json);
  }
  close_block(lines, ']');
}

// "out_of_bounds store y"
static void write_defects(Arena *arena, Lines *lines, const Scorecard *card) {
  StrVec texts = {0};
  VEC_EACH (const ScoredDefect, defect, &card->defects)
    VEC_PUSH(arena, &texts,
             str_trim(arena_printf(arena, "%s %.*s %.*s", finding_kind_name(defect->kind),
                                   STR_ARG(defect->noun), STR_ARG(defect->value))));
  VEC_SORT(&texts, order_strs);
  open_block(lines, S("defects"), '[');
  VEC_EACH (const Str, text, &texts)
    json_string(begin_line(lines, (Str){0}), NULL, *text);
  close_block(lines, ']');
}

void json_toolchain(JsonWriter *json, const char *key, Toolchain toolchain) {
  json_begin_object(json, key);
  json_string_or_null(json, "triton", toolchain.triton);
  json_string_or_null(json, "llvm", toolchain.llvm);
  json_string_or_null(json, "ptxas", toolchain.ptxas);
  json_end_object(json);
}

static void write_identity(Lines *lines, const Scorecard *card) {
  const Kernel *kernel = card->kernel;
  write_text(lines, "name", kernel->name);
  write_text(lines, "target", kernel->target.arch);
  write_text(lines, "signature", card->signature);
  write_text(lines, "constants", card->constants);
  write_figure(lines, "num_warps", kernel->num_warps);
  write_figure(lines, "num_stages", kernel->num_stages);
  write_figure(lines, "num_ctas", kernel->num_ctas);
  write_text(lines, "tile", card->tile);
  if (card->is_only_tried)
    json_bool(begin_line(lines, S("only_tried")), NULL, true);
  json_toolchain(begin_line(lines, S("toolchain")), NULL, card->toolchain);
}

static Str kernel_text(Arena *arena, const Scorecard *card) {
  Lines *lines = &(Lines){.depth = 3};
  buf_add_char(&lines->out, '{');
  write_identity(lines, card);
  write_text(lines, "gpu", card->card);
  if (card->launches.count)
    write_launches(lines, card);
  for (Score score = 0; score < SCORE_COUNT; score++) {
    write_figure(lines, score_key(score), card->scores[score]);
    if (score == SCORE_OCCUPANCY)
      write_text(lines, "limited_by", card->limited_by);
  }
  if (card->has_ir) {
    open_block(lines, S("accesses"), '{');
    for (AccessKind kind = ACCESS_LOAD; kind <= ACCESS_ATOMIC; kind++)
      write_accesses(arena, lines, card, kind);
    close_block(lines, '}');
  }
  if (card->dots.count)
    write_dots(lines, card);
  if (card->defects.count)
    write_defects(arena, lines, card);
  close_block(lines, '}');
  return buf_finish(&lines->out, arena);
}

Str baseline_text(Arena *arena, Scorecards cards) {
  StrVec kernels = {0};
  VEC_EACH (const Scorecard, card, &cards)
    VEC_PUSH(arena, &kernels, kernel_text(arena, card));
  VEC_SORT(&kernels, order_strs);
  Lines *lines = &(Lines){.depth = 1};
  buf_add_char(&lines->out, '{');
  write_figure(lines, BASELINE_VERSION_KEY, figure_of(BASELINE_VERSION));
  write_text(lines, "irlens", S(IRLENS_VERSION));
  open_block(lines, S("kernels"), '[');
  VEC_EACH (const Str, kernel, &kernels)
    json_raw(begin_line(lines, (Str){0}), NULL, *kernel);
  close_block(lines, ']');
  close_block(lines, '}');
  buf_add_char(&lines->out, '\n');
  return buf_finish(&lines->out, arena);
}
