#include "analysis/launches/filter.h"

#include <ctype.h>

// Commas inside brackets belong to the value.
static Str take_term(Str *rest) {
  size_t length = 0;
  for (int depth = 0; length < rest->len && (depth > 0 || rest->ptr[length] != ','); length++)
    depth += (rest->ptr[length] == '[' || rest->ptr[length] == '(') -
             (rest->ptr[length] == ']' || rest->ptr[length] == ')');
  Str term = str_head(*rest, length);
  *rest = str_drop(*rest, length + 1);
  return term;
}

Str filter_parse(Arena *arena, Str text, LaunchFilter *filter) {
  while (text.len) {
    Str term = take_term(&text), path = str_trim(str_before(term, '='));
    Str argument = str_before(str_before(path, '.'), '['), value = str_after(term, S("="));
    if (!argument.len || !str_trim(value).len)
      return term;
    VEC_PUSH(arena, filter, (Condition){argument, str_drop(path, argument.len), value});
  }
  return (Str){0};
}

// path ::= (`.` field | `[` index `]`)*
static const Json *follow(Arena *scratch, const Json *value, Str path) {
  while (value && path.len) {
    uint32_t index;
    if (str_eat(&path, S("."))) {
      value = json_get(value, arena_str(scratch, str_take_while(&path, char_is_word)).ptr);
    } else if (str_eat(&path, S("[")) && str_take_u32(&path, &index) && str_eat(&path, S("]"))) {
      for (value = value->first; value && index; index--)
        value = value->next;
    } else {
      return NULL;
    }
  }
  return value;
}

static Str simplified(Arena *scratch, Str text) {
  text = str_trim(text);
  str_eat(&text, S("torch."));
  char *kept = arena_bytes(scratch, text.len);
  size_t length = 0;
  for (size_t i = 0; i < text.len; i++)
    if (!char_is_space(text.ptr[i]) && text.ptr[i] != '"' && text.ptr[i] != '\'')
      kept[length++] = (char)tolower((unsigned char)text.ptr[i]);
  return (Str){kept, length};
}

bool filter_matches(Arena *scratch, const LaunchFilter *filter, const Launch *launch) {
  VEC_EACH (const Condition, condition, filter) {
    const Json *info = launch_argument(launch, condition->argument);
    bool is_grid = !info && str_eq(condition->argument, S("grid"));
    const Json *value = follow(scratch, is_grid ? launch->grid : info, condition->path);
    Str text = value == info ? argument_text(scratch, info) : json_display(scratch, value);
    if (!value || !str_eq(simplified(scratch, text), simplified(scratch, condition->value)))
      return false;
  }
  return true;
}
