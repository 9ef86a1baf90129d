// A tuple argument reaches the IR as one parameter for each member that is no constant.
#include "analysis/access/names/parameters.h"
#include "base/buf.h"
#include "ir/mlir_type.h"

// Newer releases record "strides.3.1".
static Str with_subscripts(Arena *arena, Str path) {
  Buf name = {0};
  for (Str part; str_next(&path, '.', &part);)
    buf_printf(&name,
               !name.len                                ? "%.*s"
               : part.len && char_is_digit(part.ptr[0]) ? "[%.*s]"
                                                        : ".%.*s",
               STR_ARG(part));
  return buf_finish(&name, arena);
}

// Past the fields and constant subscripts that follow a name, as in `shapes[0].rows`.
static const PyToken *path_end(const PyToken *name) {
  for (const PyToken *end = name + 1;; end += py_is(end, ".") ? 2 : 3)
    if (!(py_is(end, ".") && end[1].kind == PY_NAME) &&
        !(py_is(end, "[") && end[1].kind == PY_NUMBER && py_is(end + 2, "]")))
      return end;
}

static Str path_text(const PyToken *name, const PyToken *end) {
  return str_between(name->text.ptr, str_end(end[-1].text));
}

static bool begins_member(const PyToken *token, Str name) {
  return str_eq(token->text, name) && !py_is(token - 1, ".") && path_end(token) > token + 1 &&
         !py_is_among(token[2].text, "dtype type shape numel");
}

// What one line says of a name.
typedef struct {
  Str member;     // the only one that it mentions, else empty
  bool is_called; // as in `name.load(...)`: a tensor descriptor is several parameters too
} Mentions;

static Mentions mentions_in(const PyToken *line, Str name) {
  Mentions found = {0};
  bool differ = false;
  for (const PyToken *token = line; token->kind != PY_END; token++) {
    if (!begins_member(token, name))
      continue;
    const PyToken *end = path_end(token);
    if (py_is(end, "(") && py_is(end - 2, ".")) {
      end -= 2;
      found.is_called |= end == token + 1 && !py_is(end + 1, "to");
    }
    if (end > token + 1) {
      differ |= found.member.len && !str_eq(found.member, path_text(token, end));
      found.member = path_text(token, end);
    }
  }
  found.member = differ ? (Str){0} : found.member;
  return found;
}

// A factor of 1 leaves no op, so `a + b * c` may have `c` for its last operand.
static Str last_operand(const Use *use) {
  if (use->at_column->kind != PY_NAME)
    return (Str){0};
  const PyToken *end = path_end(use->at_column);
  bool is_whole = !py_is_among(end->text, use->is_product ? "(" : "( * / %");
  return is_whole ? path_text(use->at_column, end) : (Str){0};
}

typedef struct {
  Str member;
  bool is_sure; // an op's column points at it
  bool is_descriptor;
} Guess;

static Guess guess_member(const UseVec *uses, Str name, bool has_siblings) {
  Guess guess = {0};
  VEC_EACH (const Use, use, uses) {
    Mentions mentions = mentions_in(use->line, name);
    Str operand = last_operand(use);
    guess.is_descriptor |= mentions.is_called;
    // Where the tuple was unpacked, the member goes by another name.
    if (!guess.is_sure && operand.len && (has_siblings || begins_member(use->at_column, name))) {
      guess.member = operand;
      guess.is_sure = true;
    } else if (!guess.member.len) {
      guess.member = mentions.member;
    }
  }
  return guess;
}

// Triton 3.5 and 3.6 give all members the tuple's own name.
static void name_siblings(Arena *arena, const UseVec *uses, Str *names, uint32_t count) {
  Guess *guesses = ARENA_NEW(arena, Guess, count);
  Map claims = {0}; // how many members were given a name, from 0
  for (uint32_t i = 0; i < count; i++) {
    guesses[i] = guess_member(&uses[i], names[i], count > 1);
    if (guesses[i].is_descriptor)
      return;
    ++*map_at(arena, &claims, guesses[i].member);
  }
  for (uint32_t i = 0; i < count; i++)
    if (guesses[i].is_sure || (guesses[i].member.len && !map_get(&claims, guesses[i].member)))
      names[i] = guesses[i].member;
    else if (count > 1)
      names[i] = arena_printf(arena, "%.*s[...]", STR_ARG(names[i]));
}

void tuples_name_members(Arena *arena, const MlirModule *module, IdRange arguments,
                         const UseVec *uses, Str *names) {
  for (uint32_t first = 0, end; first < arguments.count; first = end) {
    for (end = first + 1; end < arguments.count && str_eq(names[end], names[first]);)
      end++;
    if (str_contains(names[first], S(".")))
      names[first] = with_subscripts(arena, names[first]);
    else if (names[first].len && mlir_type_of(module, arguments.first + first)->kind == TYPE_SCALAR)
      name_siblings(arena, uses + first, names + first, end - first);
  }
}
