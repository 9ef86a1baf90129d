#include "model/sniff/joined.h"

#include "base/map.h"
#include "io/text.h"
#include "model/sniff/signs.h"

typedef enum { IN_NOTHING, IN_ALIASES, IN_MODULE, AFTER_MODULE, IN_LOWER_STAGE } State;

typedef struct {
  Arena arena;
  State state;
  Interner aliases; // of the current part
} Scanner;

static bool is_new_alias(Scanner *s, Str line) {
  return intern_is_new(&s->arena, &s->aliases, str_before(line, ' '));
}

// A module is followed by the definitions of its locations, and preceded by all other aliases.
static bool begins_part(Scanner *s, Str line) {
  State before = s->state;
  bool is_alias =
      str_starts(line, S("#")) && !str_starts(line, S("# ")) && str_contains(line, S(" = "));
  if (sign_of_lower_stage(str_trim_left(line))) {
    s->state = IN_LOWER_STAGE;
    return before != IN_NOTHING;
  }
  if (before == IN_MODULE) {
    // Triton prints each module with its location. Those written by hand share their aliases.
    if (str_starts(line, S("}")))
      s->state = str_contains(line, S(" loc(")) ? AFTER_MODULE : IN_ALIASES;
    return false;
  }
  if (sign_of_module(line))
    s->state = IN_MODULE;
  else if (is_alias &&
           !(before == AFTER_MODULE && str_contains(line, S(" = loc(")) && is_new_alias(s, line)))
    s->state = IN_ALIASES;
  bool begins = s->state != before && (before == AFTER_MODULE || before == IN_LOWER_STAGE);
  if (begins)
    s->aliases = (Interner){0};
  if (is_alias)
    is_new_alias(s, line);
  return begins;
}

StrVec joined_parts(Arena *arena, Str text) {
  StrVec parts = {0};
  Scanner scanner = {0};
  const char *start = text.ptr;
  Str rest = str_contains(text, S("// -----\n")) ? (Str){0} : text;
  for (Str line; str_next_line(&rest, &line);)
    if (begins_part(&scanner, text_untag(line))) {
      VEC_PUSH(arena, &parts, str_between(start, line.ptr));
      start = line.ptr;
    }
  VEC_PUSH(arena, &parts, str_between(start, str_end(text)));
  arena_free(&scanner.arena);
  return parts;
}
