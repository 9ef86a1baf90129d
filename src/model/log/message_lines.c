#include "model/log/message_lines.h"

#include "model/stage.h"

#include "base/chars.h"
#include "io/file.h"
#include "ir/mlir_lexer.h"

static const Str level_words[] = {[MESSAGE_REMARK] = S_INIT("remark: "),
                                  [MESSAGE_WARNING] = S_INIT("warning: "),
                                  [MESSAGE_ERROR] = S_INIT("error: "),
                                  [MESSAGE_NOTE] = S_INIT("note: ")};

// MLIR always gives a column, as linters need not.
static bool read_frame(Str place, Frame *frame) {
  return frame_parse(place, frame) && frame->column != NO_COLUMN;
}

static bool is_mlir_place(Str place) {
  Frame frame;
  if (!place.len || str_starts(place, S("loc(")) || str_eq(place, S("<unknown>:0")))
    return true;
  if (!read_frame(place, &frame) || str_starts(place, S("//")) || str_starts(place, S("#")))
    return false;
  Str extension = path_extension(frame.file);
  Stage stage = stage_named(extension);
  return str_eq(extension, S("py")) || str_ends(frame.file, S(">")) ||
         (stage != STAGE_COUNT && stage_info(stage)->syntax == SYNTAX_MLIR);
}

bool line_is_diagnostic(Str line, DiagnosticLine *diagnostic) {
  line = str_trim_left(line);
  for (Str rest = line; rest.len; rest = str_after(rest, S(": ")))
    for (MessageLevel level = 0; level < COUNT_OF(level_words); level++) {
      if (!str_starts(rest, level_words[level]))
        continue;
      Str place = str_head(line, rest.len == line.len ? 0 : line.len - rest.len - strlen(": "));
      *diagnostic = (DiagnosticLine){level, place, str_drop(rest, level_words[level].len)};
      return is_mlir_place(place);
    }
  return false;
}

static bool take_position(MlirLexer *lexer, uint32_t *number) {
  if (!mlir_skip_punct(lexer, ':'))
    return false;
  Str digits = mlir_next(lexer).text;
  return str_take_u32(&digits, number);
}

static void add_spot(Arena *arena, Spots *spots, Frame frame) {
  frame.file = arena_str(arena, frame.file);
  if (frame.line && frame.file.len && spots->count < SOURCE_MAX_FRAMES)
    VEC_PUSH(arena, spots, (Spot){frame});
}

void line_add_spots(Arena *arena, Str place, Spots *spots) {
  Frame frame;
  if (!str_starts(place, S("loc("))) {
    if (read_frame(place, &frame))
      add_spot(arena, spots, frame);
    return;
  }
  MlirLexer lexer = mlir_lexer(place);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    uint32_t line, column;
    if (token.kind == TOK_STRING && take_position(&lexer, &line) && take_position(&lexer, &column))
      add_spot(arena, spots,
               (Frame){mlir_unquote(arena, token.text), line, (int32_t)MIN(column, INT32_MAX)});
  }
}

bool line_sounds_like_mlir(const DiagnosticLine *diagnostic) {
  static const Str phrases[] = {S_INIT("' op "), S_INIT("failed to legalize ")};
  Frame frame;
  return str_starts(diagnostic->place, S("loc(")) ||
         (read_frame(diagnostic->place, &frame) && !str_ends(frame.file, S(".py"))) ||
         str_contains_any(diagnostic->message, phrases, COUNT_OF(phrases));
}

bool line_is_caret(Str line) {
  return str_eq(str_trim(line), S("^"));
}

bool line_is_crash(Str line) {
  static const Str starts[] = {S_INIT("LLVM ERROR:"), S_INIT("UNREACHABLE executed"),
                               S_INIT("PLEASE submit a bug report"), S_INIT("Stack dump:"),
                               S_INIT("Assertion failed: (")};
  if (str_contains(line, S("Assertion `")))
    return str_contains(line, S("' failed")) && !str_contains(line, S("block: ["));
  return str_starts_any(str_trim_left(line), starts, COUNT_OF(starts));
}

bool line_is_fatal_signal(Str line) {
  static const Str signs[] = {S_INIT("Segmentation fault"), S_INIT("(core dumped)"),
                              S_INIT("Fatal Python error: Aborted"), S_INIT("Bus error"),
                              S_INIT("Floating point exception")};
  return str_eq(line, S("Aborted")) || str_contains_any(line, signs, COUNT_OF(signs));
}

// `ptxas /tmp/k.ptx, line 100; error   : text`, or `ptxas fatal   : text`.
Str line_ptxas_error(Str line, uint32_t *ptx_line) {
  line = str_after(line, S("ptxas"));
  Str message = str_after(line, S(" error   : "));
  message = message.len ? message : str_after(line, S(" fatal   : "));
  Str number = str_after(str_head(line, line.len - message.len), S(", line "));
  if (!str_take_u32(&number, ptx_line))
    *ptx_line = 0;
  return message;
}

static bool is_spelt_like(Str flag, Str class_name) {
  size_t at = 0;
  for (size_t i = 0; i < flag.len; i++)
    if (flag.ptr[i] != '-' &&
        (at == class_name.len || (flag.ptr[i] | ' ') != (class_name.ptr[at++] | ' ')))
      return false;
  return at == class_name.len || str_eq(str_drop(class_name, at), S("Pass"));
}

Str line_pass_flag(Str pipeline, Str class_name) {
  for (; pipeline.len; pipeline = str_drop(pipeline, 1)) {
    Str flag = str_take_while(&pipeline, char_is_dashed);
    if (flag.len && is_spelt_like(flag, class_name))
      return flag;
  }
  return class_name;
}

Str line_keep(Arena *arena, Str text) {
  enum { MAX_BYTES = 500 };
  text = str_trim(text);
  size_t length = MIN(str_find(text, S(": %")), MAX_BYTES);
  if (length >= text.len)
    return arena_str(arena, text);
  while (length && (text.ptr[length] & 0xC0) == 0x80)
    length--;
  return arena_printf(arena, "%.*s ...", (int)length, text.ptr);
}
