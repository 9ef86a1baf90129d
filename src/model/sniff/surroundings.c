#include "model/sniff/surroundings.h"

#include "base/buf.h"
#include "base/chars.h"
#include "ir/mlir_prose.h"
#include "model/sniff/signs.h"

typedef enum {
  FIT_FOREIGN,
  FIT_COMMENT, // the stage's own only in a file that holds nothing else
  FIT_MAYBE,   // the stage's own if it adjoins a line that is
  FIT_SURE,
} Fit;

// Takes a name that stands alone, as that of a program's call or assignment does not.
static Str take_mnemonic(Str *line) {
  Str name = str_take_while(line, char_is_symbol);
  bool stands_alone = !line->len || char_is_space(line->ptr[0]) || line->ptr[0] == ';';
  *line = str_trim_left(*line);
  return stands_alone && !str_starts(*line, S("=")) ? name : (Str){0};
}

static bool is_directive(Str line) {
  return str_starts(take_mnemonic(&line), S("."));
}

static bool is_label(Str line) {
  return str_take_while(&line, char_is_symbol).len && str_eat(&line, S(":")) &&
         (!str_trim(line).len || str_starts(str_trim(line), S(";")) ||
          str_starts(str_trim(line), S("//")));
}

static Fit fit_mlir(Str line) {
  Str bare = str_trim(line);
  if (sign_of_stage(bare) == STAGE_MLIR || str_starts(bare, S("{-#")) ||
      str_starts(bare, S("#-}")) || str_eq(bare, S("// -----")))
    return FIT_SURE;
  if (str_starts(bare, S("//")))
    return FIT_COMMENT;
  if (str_starts(bare, S("#")) && str_ends(bare, S("=")) && mlir_may_be_ir(line))
    return FIT_SURE; // an alias whose value follows
  return mlir_may_be_ir(line) ? FIT_MAYBE : FIT_FOREIGN;
}

static Fit fit_llvm(Str line) {
  static const Str starts[] = {S_INIT("declare "), S_INIT("attributes #"), S_INIT("module asm ")};
  bool has_sigil = str_find_char(S("!@%$"), line.ptr[0]) != STR_NONE;
  Str rest = str_drop(line, 1);
  if ((has_sigil && str_take_while(&rest, char_is_symbol).len && str_starts(rest, S(" = "))) ||
      sign_of_stage(line) == STAGE_LLIR || str_starts_any(line, starts, COUNT_OF(starts)))
    return FIT_SURE;
  bool may_be = line.ptr[0] == ';' || line.ptr[0] == '!' || is_label(line) ||
                (has_sigil && str_contains(line, S(" = "))) || str_contains(line, S(" %")) ||
                str_contains(line, S("!dbg"));
  return may_be ? FIT_MAYBE : FIT_FOREIGN;
}

static Fit fit_ptx(Str line) {
  if (sign_of_stage(line) == STAGE_PTX || is_directive(line) ||
      (str_contains(line, S("%r")) && str_ends(line, S(";"))))
    return FIT_SURE;
  if (str_starts(line, S("//")))
    return FIT_COMMENT;
  bool is_bracket = line.len <= 2 && str_find_char(S("(){};"), line.ptr[0]) != STR_NONE;
  return is_bracket || is_label(line) || str_eq(line, S("ret;")) ? FIT_MAYBE : FIT_FOREIGN;
}

static Fit fit_amdgcn(Str line, bool is_inside) {
  static const Str units[] = {S_INIT("s_"),       S_INIT("v_"),      S_INIT("ds_"),
                              S_INIT("buffer_"),  S_INIT("global_"), S_INIT("flat_"),
                              S_INIT("scratch_"), S_INIT("tensor_"), S_INIT("cluster_"),
                              S_INIT("tbuffer_"), S_INIT("image_")};
  Str rest = line, name = take_mnemonic(&rest);
  if (str_starts(name, S(".")) || sign_of_stage(line) == STAGE_AMDGCN)
    return FIT_SURE;
  if (str_starts_any(name, units, COUNT_OF(units))) // as a log's `global_step 5` does
    return is_inside ? FIT_SURE : FIT_MAYBE;
  return line.ptr[0] == ';' || is_label(line) ? FIT_MAYBE : FIT_FOREIGN;
}

static bool is_control_char(char c) {
  return char_is_word(c) || c == '-' || c == ':';
}

static Fit fit_sass(Str line) {
  static const Str starts[] = {S_INIT("Function:"), S_INIT("Function :"), S_INIT("/*0"),
                               S_INIT("/* 0x")};
  static const Str headings[] = {S_INIT("Fatbin "),      S_INIT("====="),
                                 S_INIT("arch = sm_"),   S_INIT("code version = "),
                                 S_INIT("host = linux"), S_INIT("compile_size = ")};
  Str rest = line, control = str_take_while(&rest, is_control_char);
  if (sign_of_stage(line) == STAGE_SASS || str_starts_any(line, starts, COUNT_OF(starts)) ||
      is_directive(line) || (str_starts(line, S("/*")) && str_contains(line, S(";"))) ||
      (str_count_char(control, ':') == 4 && str_ends(line, S(";"))))
    return FIT_SURE;
  if (str_starts(line, S("//")))
    return FIT_COMMENT;
  return is_label(line) || str_starts(line, S("/*")) ||
                 str_starts_any(line, headings, COUNT_OF(headings))
             ? FIT_MAYBE
             : FIT_FOREIGN;
}

static Fit fit_of(Stage stage, Str line, bool is_inside) {
  Str bare = str_trim(line);
  if (!bare.len)
    return FIT_MAYBE;
  switch (stage) {
  case STAGE_LLIR:
    return fit_llvm(bare);
  case STAGE_PTX:
    return fit_ptx(bare);
  case STAGE_AMDGCN:
    return fit_amdgcn(bare, is_inside);
  case STAGE_SASS:
    return fit_sass(bare);
  default:
    return fit_mlir(line);
  }
}

typedef struct {
  Stage stage;
  size_t depth;  // in brackets; 1 anywhere in a listing, which has none around its code
  bool in_alias; // where angles are brackets, and no comparisons
  bool is_open;  // MLIR: the last line that was kept began or continued an op, and closed no region
  bool adjoins;  // nothing foreign has come since the last line that was kept
  bool found_foreign;
  Str previous; // the last line that was kept and is not blank
  Buf out;
  size_t kept; // of `out`. The lines after it wait for one that vouches for them
} Sieve;

static void count_brackets(Sieve *sieve, Str line) {
  if (!sieve->depth && line.len)
    sieve->in_alias =
        sieve->stage <= STAGE_MLIR && (str_starts(line, S("#")) || str_starts(line, S("!")));
  Str comment = sieve->stage == STAGE_LLIR ? S(";") : S("//");
  bool in_string = false;
  for (size_t at = 0; at < line.len; at++) {
    char c = line.ptr[at];
    if (in_string || c == '"') {
      at += c == '\\';
      in_string ^= c == '"';
    } else if (c == '{' || c == '(' || (c == '<' && sieve->in_alias)) {
      sieve->depth++;
    } else if (c == '}' || c == ')' ||
               (c == '>' && sieve->in_alias && (!at || line.ptr[at - 1] != '-'))) {
      sieve->depth -= sieve->depth > 0;
    } else if (c == comment.ptr[0] && str_starts(str_drop(line, at), comment)) {
      break;
    }
  }
}

static void follow_depth(Sieve *sieve, Str line) {
  line = str_trim(line);
  if (sieve->stage == STAGE_AMDGCN || sieve->stage == STAGE_SASS)
    sieve->depth = !str_eq(line, S(".end_amdgpu_metadata")) && (sieve->depth || line.len);
  else
    count_brackets(sieve, line);
}

static void drop_waiting(Sieve *sieve) {
  size_t end = sieve->out.len;
  sieve->out.len = sieve->kept;
  for (size_t at = sieve->kept; at < end; at++)
    if (sieve->out.ptr[at] == '\n')
      sieve->out.ptr[sieve->out.len++] = '\n';
    else
      sieve->found_foreign = true;
  sieve->kept = sieve->out.len;
}

// IR that was written by hand breaks its lines anywhere.
static bool continues_statement(const Sieve *sieve, Str line) {
  static const Str starts[] = {S_INIT("->"), S_INIT(": "), S_INIT("loc(")};
  Str bare = str_trim_left(line);
  return sieve->stage <= STAGE_MLIR && sieve->adjoins &&
         (str_starts_any(bare, starts, COUNT_OF(starts)) ||
          (sieve->is_open &&
           (bare.len < line.len || str_starts(bare, S("{")) || str_starts(bare, S("attributes")))));
}

static bool leaves_open(Str line) {
  line = str_trim(line);
  return !str_ends(line, S("{}")) && str_find_char(S("}#/"), line.ptr[0]) == STR_NONE;
}

static bool may_be_code(Str bare) {
  static const Str starts[] = {S_INIT("amdhsa."), S_INIT("---"), S_INIT("..."),
                               S_INIT("return"),  S_INIT("->"),  S_INIT("attributes")};
  static const Str parts[] = {S_INIT(" %"),      S_INIT("(%"),   S_INIT("loc("), S_INIT("^bb"),
                              S_INIT("tensor<"), S_INIT("#tt"),  S_INIT("!tt"),  S_INIT("!dbg"),
                              S_INIT("; //"),    S_INIT(": s_"), S_INIT(": v_")};
  Str rest = bare, word = str_take_while(&rest, char_is_symbol);
  return str_find_char(S("{})]<>:,"), bare.ptr[0]) != STR_NONE ||
         str_find_char(S("{,;"), str_end(bare)[-1]) != STR_NONE ||
         (str_contains(word, S(".")) && char_is_lower(word.ptr[0]) &&
          (!rest.len || rest.ptr[0] == ' ')) ||
         str_starts_any(bare, starts, COUNT_OF(starts)) ||
         str_contains_any(bare, parts, COUNT_OF(parts));
}

// IR that was written by hand may go on in the first column, with any of its tokens.
static bool may_continue(Str previous, Str line) {
  for (size_t at = 0; at < line.len; at++)
    if (str_find_char(S("<>{}#!@^\""), line.ptr[at]) != STR_NONE)
      return true;
  return str_find_char(S(",:=(<["), str_end(previous)[-1]) != STR_NONE ||
         str_ends(previous, S("->"));
}

// Other output in the middle of a function. A location ends an op, so nothing can continue that.
static bool intrudes(const Sieve *sieve, Str line) {
  Str previous = sieve->previous, bare = str_trim(line);
  if (!bare.len || !previous.len || may_be_code(bare))
    return false;
  if (sieve->stage <= STAGE_MLIR && str_ends(previous, S(")")) && str_contains(previous, S("loc(")))
    return true;
  if (bare.ptr != line.ptr || sieve->stage == STAGE_MLIR)
    return false;
  if (sieve->stage > STAGE_MLIR)
    return !str_ends(previous, S(","));
  return !sieve->in_alias && !may_continue(previous, bare);
}

static void take_line(Sieve *sieve, Str line, Fit fit) {
  bool is_inside = sieve->depth > 0;
  if (fit == FIT_FOREIGN && !is_inside && continues_statement(sieve, line))
    fit = FIT_MAYBE;
  if (fit == FIT_COMMENT && !is_inside)
    return;
  if (fit == FIT_FOREIGN && is_inside && intrudes(sieve, line)) {
    sieve->found_foreign = true;
    return;
  }
  buf_add(&sieve->out, line);
  sieve->previous = str_trim(line).len ? str_trim(line) : sieve->previous;
  bool is_kept = fit == FIT_SURE || (fit == FIT_MAYBE && sieve->adjoins);
  if (is_inside || is_kept)
    follow_depth(sieve, line);
  if (!sieve->depth && str_trim(line).len)
    sieve->is_open = !sieve->in_alias ? leaves_open(line) : str_ends(str_trim(line), S("="));
  sieve->adjoins = is_kept || (is_inside && !sieve->depth);
  if (sieve->adjoins)
    sieve->kept = sieve->out.len;
  else if (fit == FIT_FOREIGN && !is_inside)
    drop_waiting(sieve);
}

// Where Python's or C++'s long string, or Markdown's block, begins or ends.
static size_t find_fence(Str line) {
  Str rest = str_trim_left(line);
  bool is_after_bracket = str_eat(&rest, S(")"));
  str_take_while(&rest, char_is_word);
  return is_after_bracket && str_starts(rest, S("\"")) ? 0 : fence_in(line);
}

Str surroundings_remove(Arena *arena, Stage stage, Str text, bool is_embedded) {
  Sieve sieve = {stage, .found_foreign = is_embedded};
  buf_reserve(&sieve.out, text.len);
  for (Str rest = text, line; str_next_line(&rest, &line);) {
    size_t fence = find_fence(line);
    Str own = str_head(line, fence);
    bool is_quoted = !sieve.depth && mlir_is_caret_line(str_before(rest, '\n'));
    take_line(&sieve, own, is_quoted ? FIT_FOREIGN : fit_of(stage, own, sieve.depth > 0));
    if (fence != STR_NONE) {
      drop_waiting(&sieve);
      sieve.depth = 0;
      sieve.adjoins = false;
      sieve.found_foreign = true;
    }
    if (str_end(line) != str_end(text))
      buf_add_char(&sieve.out, '\n');
  }
  drop_waiting(&sieve);
  if (sieve.found_foreign)
    return buf_finish(&sieve.out, arena);
  buf_free(&sieve.out);
  return text;
}

bool surroundings_may_follow(Stage stage, Str raw) {
  raw = str_trim_right(raw);
  Str last = str_drop(raw, str_find_last_char(raw, '\n') + 1);
  if (fit_of(stage, last, false) != FIT_SURE && !str_starts(last, S("} loc(")) &&
      !str_eq(last, S("}")))
    return true;
  unsigned units = 0;
  for (Str line; stage <= STAGE_MLIR && str_next_line(&raw, &line);)
    units += str_starts(line, S("}"));
  return units > 1;
}
