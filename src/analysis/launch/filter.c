#include "analysis/launch/filter.h"

#include "base/chars.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

Str take_term(Str *rest, const char *separators) {
  size_t length = 0;
  for (int depth = 0; length < rest->len; length++) {
    char c = rest->ptr[length];
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth <= 0 && strchr(separators, c))
      break;
  }
  Str term = str_head(*rest, length);
  *rest = str_drop(*rest, length + 1);
  return term;
}

Str filter_parse(Arena *arena, Str text, LaunchFilter *filter) {
  while (text.len) {
    Str term = take_term(&text, ","), path = str_trim(str_before(term, '='));
    Str value = str_after(term, S("="));
    if (!member_root(path).len || !str_trim(value).len)
      return term;
    VEC_PUSH(arena, filter, (Condition){path, value});
  }
  return (Str){0};
}

// path ::= (`.` field | `[` index `]`)*
static const Json *follow(Arena *scratch, const Json *value, Str path) {
  while (value && path.len) {
    uint32_t index;
    if (str_eat(&path, S("."))) {
      value = json_member(scratch, value, str_take_while(&path, char_is_word));
    } else if (str_eat(&path, S("[")) && str_take_u32(&path, &index) && str_eat(&path, S("]"))) {
      const Json *list = value->kind == JSON_ARRAY ? value : json_get(value, "items");
      for (value = list ? list->first : NULL; value && index; index--)
        value = value->next;
    } else {
      return NULL;
    }
  }
  return value;
}

// `[4]`, `(4,)` and `4` name one grid.
static Str without_brackets(Str text) {
  if (!(str_starts(text, S("[")) && str_ends(text, S("]"))) &&
      !(str_starts(text, S("(")) && str_ends(text, S(")"))))
    return text;
  text = (Str){text.ptr + 1, text.len - 2};
  text.len -= str_ends(text, S(","));
  return text;
}

static Str simplified(Arena *scratch, Str text) {
  text = str_trim(text);
  str_eat(&text, S("torch."));
  char *kept = arena_bytes(scratch, text.len);
  size_t length = 0;
  for (size_t i = 0; i < text.len; i++)
    if (!char_is_space(text.ptr[i]) && text.ptr[i] != '"' && text.ptr[i] != '\'')
      kept[length++] = (char)tolower((unsigned char)text.ptr[i]);
  return without_brackets((Str){kept, length});
}

// NaN unless all of `text` is a number.
static double real_of(Arena *scratch, Str text) {
  char *end;
  double number = strtod(arena_str(scratch, text).ptr, &end);
  return text.len && !*end ? number : NAN;
}

static bool is_sign_or_zero(char c) {
  return c == '+' || c == '-' || c == '0';
}

// Each logger spells a float its own way, as 1e-05 or 0.00001. A double would blur large integers,
// so their digits must agree too.
static bool are_equal(Arena *scratch, Str a, Str b) {
  if (real_of(scratch, a) != real_of(scratch, b))
    return str_eq(a, b);
  str_take_while(&a, is_sign_or_zero);
  str_take_while(&b, is_sign_or_zero);
  return !str_is_all(a, char_is_digit) || !str_is_all(b, char_is_digit) || str_eq(a, b);
}

// The grid, or an option such as num_warps.
static const Json *setting(Arena *scratch, const Launch *launch, Str name) {
  if (str_eq(name, S("grid")))
    return launch->grid;
  Str metadata = json_display(scratch, json_get(launch->record, "compilation_metadata"));
  return json_member(scratch, json_parse(scratch, metadata).root, name);
}

static bool filter_matches(Arena *scratch, const LaunchFilter *filter, const Launch *launch) {
  VEC_EACH (const Condition, condition, filter) {
    Str root = member_root(condition->path);
    const Json *info = launch_argument(launch, root);
    const Json *value = launch_member(launch, condition->path).info;
    if (!value)
      value = follow(scratch, info ? info : setting(scratch, launch, root),
                     str_drop(condition->path, root.len));
    Str text = info && json_get(value, "type") ? argument_text(scratch, value)
                                               : json_display(scratch, value);
    if (!value ||
        !are_equal(scratch, simplified(scratch, text), simplified(scratch, condition->value)))
      return false;
  }
  return true;
}

static bool read_if_chosen(ChosenLaunch *at, const LaunchChoice *choice, Warnings *warnings) {
  if (choice->by_rank && rank_compare(at->record->file->rank, choice->rank) != 0)
    return false;
  arena_reset(at->scratch);
  at->launch = launch_read(at->scratch, at->record, warnings);
  if (!at->launch.record || !filter_matches(at->scratch, &choice->arguments, &at->launch))
    return false;
  at->stack = stack_of_event(at->scratch, at->launch.record);
  return true;
}

uint32_t launches_each(KernelSet set, const LaunchChoice *choice,
                       bool (*visit)(void *context, ChosenLaunch *chosen), void *context) {
  Arena arena = {0}, scratch = {0};
  ChosenLaunch at = {.scratch = &scratch};
  bool goes_on = true;
  VEC_EACH (const uint32_t, index, &set.kernels) {
    const Kernel *kernel = &set.model->kernels.items[*index];
    const TraceRecords *records = &kernel_events(kernel)->launches;
    arena_reset(&arena);
    at.view = view_open(&arena, set.model, kernel, set.warnings);
    for (uint32_t i = 0; i < records->count && goes_on; i++, at.id++) {
      at.record = &records->items[i];
      goes_on = !read_if_chosen(&at, choice, set.warnings) || visit(context, &at);
    }
  }
  arena_free(&scratch);
  arena_free(&arena);
  return at.id;
}
