#include "model/sniff/kernels_apart.h"

#include "base/map.h"
#include "ir/mlir_lexer.h"

// Each piece repeats the lines above it, so together they grow with the square of the text.
enum { MAX_TOTAL_BYTES = 256 << 20 };

// A module or a kernel, in whole lines.
typedef struct {
  Str text, symbol;
  size_t depth; // in brackets
} Span;

typedef VEC(Span) Spans;

static Str public_symbol(MlirLexer after) {
  MlirToken token = mlir_next(&after);
  token = mlir_is_word(token, S("public")) ? mlir_next(&after) : token;
  return token.kind == TOK_SYMBOL ? token.text : (Str){0};
}

static void close_spans(Spans *spans, U32Vec *open, size_t depth, Str line) {
  for (; open->count && spans->items[*VEC_LAST(open)].depth >= depth; open->count--) {
    Span *span = &spans->items[*VEC_LAST(open)];
    span->text = str_between(span->text.ptr, str_end(line));
  }
}

// In the order of their first lines. A function that is called is no kernel.
static Spans spans_of(Arena *arena, Str section) {
  Spans spans = {0};
  U32Vec open = {0};
  Map called = {0};
  size_t depth = 0;
  for (Str rest = section, line; str_next_line(&rest, &line);) {
    MlirLexer lexer = mlir_lexer(line);
    MlirToken token = mlir_next(&lexer), previous = {0};
    Str symbol = mlir_is_word(token, S("tt.func")) ? public_symbol(lexer) : (Str){0};
    if (symbol.len || (!depth && (mlir_is_word(token, S("module")) ||
                                  str_eq(token.text, S("\"builtin.module\""))))) {
      VEC_PUSH(arena, &open, spans.count);
      VEC_PUSH(arena, &spans, (Span){str_between(line.ptr, str_end(section)), symbol, depth});
    }
    for (; token.kind != TOK_END; previous = token, token = mlir_next(&lexer)) {
      if (token.kind == TOK_SYMBOL && str_ends(previous.text, S("call")))
        *map_at(arena, &called, token.text) = 0;
      depth += mlir_is_punct(token, '{') || mlir_is_punct(token, '(');
      depth -= depth && (mlir_is_punct(token, '}') || mlir_is_punct(token, ')'));
    }
    if (str_starts(str_trim_left(line), S("}")))
      close_spans(&spans, &open, depth, line);
  }
  uint32_t kept = 0;
  VEC_EACH (const Span, span, &spans)
    if (!span->symbol.len || map_get(&called, span->symbol) == NO_INDEX)
      spans.items[kept++] = *span;
  spans.count = kept;
  return spans;
}

static bool holds(const Span *outer, const Span *inner) {
  return outer->text.ptr <= inner->text.ptr && str_end(inner->text) <= str_end(outer->text);
}

// Adds `section` without the spans that are not around `own`. Returns the line of `own`.
static size_t add_piece(Buf *out, Str section, const Spans *spans, const Span *own) {
  const char *at = section.ptr;
  VEC_EACH (const Span, span, spans)
    if (span->text.ptr >= at && !holds(span, own)) {
      buf_add(out, str_between(at, span->text.ptr));
      buf_repeat(out, '\n', str_count_char(span->text, '\n'));
      at = str_end(span->text);
    }
  buf_add(out, str_between(at, str_end(section)));
  return str_count_char(str_between(section.ptr, own->text.ptr), '\n') + 1;
}

// Up to and with the line that --split-input-file looks for.
static Str take_section(Str *text) {
  const char *start = text->ptr;
  Str line = {0};
  while (str_next_line(text, &line) && !str_eq(str_trim(line), S("// -----")))
    continue;
  return str_between(start, text->len ? text->ptr : str_end(line));
}

Pieces kernels_apart(Arena *arena, const char *path, Str text, Warnings *warnings) {
  Pieces pieces = {0};
  size_t lines_above = 0, total = 0;
  bool may_have_several = str_contains(str_after(text, S("tt.func")), S("tt.func"));
  while (may_have_several && text.len) {
    Str section = take_section(&text);
    Spans spans = spans_of(arena, section);
    if (!spans.count)
      VEC_PUSH(arena, &spans, (Span){section});
    VEC_EACH (const Span, span, &spans) {
      if (span != VEC_LAST(&spans) && holds(span, span + 1))
        continue;
      if ((total += lines_above + section.len) > MAX_TOTAL_BYTES && pieces.count) {
        warn(warnings, "%s holds too many kernels to weigh each alone; divide it", path);
        return (Pieces){0};
      }
      Buf out = {0};
      buf_repeat(&out, '\n', lines_above);
      Piece piece = {.line = lines_above + add_piece(&out, section, &spans, span)};
      piece.bytes = buf_finish(&out, arena);
      piece.content = sniff(arena, str_drop(piece.bytes, lines_above));
      if (piece.content.kind == CONTENT_STAGE)
        VEC_PUSH(arena, &pieces, piece);
    }
    lines_above += str_count_char(section, '\n');
  }
  return pieces.count > 1 ? pieces : (Pieces){0};
}
