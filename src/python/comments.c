#include "python/comments.h"

typedef struct {
  Arena *arena;
  PyComments comments;
  const char *at;
  uint32_t line; // of `at`
} Scanner;

// Between two tokens there is nothing but space and comments.
static void scan_gap(Scanner *s, const char *end, const PyLine *statement) {
  for (Str gap = str_between(s->at, end); gap.len;) {
    Str text = str_before(gap, '\n'), comment = str_drop(text, str_find_char(text, '#'));
    if (comment.len)
      VEC_PUSH(s->arena, &s->comments, (PyComment){comment, s->line, statement});
    s->line += text.len < gap.len;
    gap = str_drop(gap, text.len + 1);
  }
  s->at = end;
}

// The first of the comments that stand above it at its own indent, or else its own line.
static uint32_t opening_line(const Outline *outline, const PyLine *head) {
  uint32_t first = outline->text.first_line + head->number;
  Str indent = str_between(head->text.ptr, head->tokens->text.ptr);
  for (uint32_t line = first;
       line-- > outline->text.first_line && !outline_statement(outline, line);) {
    Str text = python_line(&outline->text, line);
    if (str_eat(&text, indent) && str_starts(text, S("#")))
      first = line;
    else if (str_trim(text).len)
      break;
  }
  return first;
}

PyComments python_comments(Arena *arena, const Outline *outline, const PyFunction *function) {
  uint32_t first = opening_line(outline, function->head);
  Scanner s = {arena, .at = python_line(&outline->text, first).ptr, first};
  for (const PyLine *statement = function->head; statement <= function->last; statement++) {
    for (const PyToken *token = statement->tokens; token->kind != PY_END; token++) {
      scan_gap(&s, token->text.ptr, statement);
      s.line += (uint32_t)str_count_char(token->text, '\n');
      s.at = str_end(token->text);
    }
    scan_gap(&s, str_end(statement->text), statement);
  }
  return s.comments;
}
