#include "base/chars.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_prose.h"
#include "model/log/scan.h"

static Str generic_symbol(Arena *arena, Str line) {
  Str rest = str_after(line, S("sym_name = "));
  return rest.len ? mlir_unquote(arena, mlir_peek(mlir_lexer(rest)).text) : (Str){0};
}

// In `llvm.func internal fastcc @f`, only keywords stand between the op and its symbol.
static Str custom_symbol(Arena *arena, MlirLexer after_name) {
  MlirToken token;
  while ((token = mlir_next(&after_name)).kind == TOK_IDENT)
    continue;
  return token.kind == TOK_SYMBOL ? mlir_unquote(arena, str_drop(token.text, 1)) : (Str){0};
}

static void note_level(Scanner *s, Str op, Str line) {
  if (str_eq(op, S("tt.func")))
    s->dump->level = MAX(s->dump->level, LEVEL_TTIR);
  else if (str_ends(op, S("module")) && str_contains(line, S(".num-warps\"")))
    s->dump->level = LEVEL_TTGIR;
  else if (str_eq(op, S("llvm.func")) && str_ends(line, S("{")) && s->dump->level)
    s->dump->level = LEVEL_LLVM_DIALECT;
}

static void read_op_line(Scanner *s, const LogLine *line, uint32_t indent) {
  MlirLexer lexer = mlir_lexer(line->text);
  MlirToken first = mlir_next(&lexer);
  if (s->depth && first.kind != TOK_IDENT && first.kind != TOK_STRING)
    return;
  Str op = mlir_unquote(&s->scratch, first.text);
  Str symbol = first.kind == TOK_STRING ? generic_symbol(&s->scratch, line->text)
                                        : custom_symbol(&s->scratch, lexer);
  bool has_body = str_ends(line->text, S("{"));
  if (s->depth == MLIR_MAX_NESTING || (s->depth && !has_body && !str_ends(op, S("func"))))
    return;
  if (scan_open_unit(s, line->begin, indent, op, symbol)->is_function)
    scan_note_kernel(s, has_body && symbol.len &&
                            !str_contains(str_before(line->text, '@'), S("private")) &&
                            !str_contains(str_before(line->text, '@'), S(" internal ")));
  note_level(s, op, line->text);
  if (!has_body)
    scan_close_unit(s);
}

static bool is_alias(Str line) {
  return line.len > 1 && (line.ptr[0] == '#' || line.ptr[0] == '!') &&
         str_ends(str_before(line, '='), S(" "));
}

static bool is_location_alias(Str line) {
  return is_alias(line) && str_starts(str_after(line, S(" = ")), S("loc("));
}

static void note_hint(Unit *unit, Str line) {
  Str rest = str_after(line, S("@"));
  if (rest.len)
    unit->hint = (uint32_t)str_hash(str_take_while(&rest, char_is_word));
}

// As each line of Triton's does, where it prints locations. An op of several lines may not.
static bool ends_whole(Str text) {
  size_t open = str_find_last_char(text, '(');
  if (str_ends(text, S(")")) && open != STR_NONE)
    return str_ends(str_head(text, open), S("loc")) ||
           (str_contains(text, S(" loc(")) && !str_contains(text, S("loc(#loc")));
  return str_ends(text, S("{")) ||
         (str_starts(text, S("^")) && (str_ends(text, S(":")) || str_contains(text, S(":  // "))));
}

static bool may_go_on(Str line) {
  return mlir_may_be_ir(line) || str_contains(line, S("^bb"));
}

// Reads the rest of the dumped op. False if it does not end.
static bool read_mlir_body(Scanner *s) {
  bool is_unfinished = false;
  for (const LogLine *line; s->depth && (line = scan_next_body_line(s));) {
    s->is_torn |= is_unfinished && !str_starts(line->text, S("  ")) && s->has_indents;
    is_unfinished = false;
    if (dump_line_intrudes(DIFF_MLIR, line->text)) {
      scan_note_intruder(s, line);
      continue;
    }
    scan_keep(s, line);
    Str text = line->text;
    uint32_t indent = (uint32_t)str_take_while(&text, char_is_blank).len;
    if (!text.len)
      continue;
    if (text.ptr[0] == '}') {
      while (s->depth && indent <= scan_innermost(s)->indent && !str_ends(text, S("{")))
        scan_close_unit(s);
    } else if (!scan_innermost(s)->is_function && indent > scan_innermost(s)->indent) {
      read_op_line(s, line, indent);
    } else if (!scan_innermost(s)->symbol.len) {
      note_hint(scan_innermost(s), text);
    }
    s->is_torn |= indent == 1;
    s->has_locations = s->has_locations || (s->dump->level && str_contains(text, S(" loc(")));
    // Until its first function, nothing tells a module of TTIR from any other.
    bool may_be_tritons = s->dump->level || (s->depth == 1 && scan_innermost(s)->is_module);
    if (may_be_tritons && s->has_locations && !ends_whole(text) && !str_eq(text, S("}"))) {
      is_unfinished = true;
      s->is_torn |= s->dump->level && !may_go_on(line->text);
    }
  }
  s->is_torn |= is_unfinished;
  return !s->depth;
}

static void keep_alias(Scanner *s, const LogLine *line) {
  Str text = line->text;
  scan_keep(s, line);
  s->has_locations |= str_starts(text, S("#loc = "));
  if (is_location_alias(text) || str_starts(str_after(text, S(" = ")), S("#tt")))
    s->is_torn |= text.len && !str_ends(text, S(")")) && !str_ends(text, S(">")) &&
                  !str_ends(text, S("_memory"));
}

// Locations follow the op, and after a blank line its resources, between `{-#` and `#-}`. Returns
// whether anything follows them.
static bool read_mlir_tail(Scanner *s) {
  const LogLine *line;
  while ((line = scan_next_line(s))) {
    if (is_alias(line->text))
      keep_alias(s, line);
    else if (!dump_line_intrudes(DIFF_MLIR, line->text))
      break;
    else if (!scan_skip_intruders(s, is_location_alias))
      return true;
  }
  if (!line)
    return s->lines.repeat;
  if (line->end == s->lines.blob->length && str_starts(line->text, S("#")))
    return false; // the start of another location
  if (!line->text.len && !(line = scan_next_line(s)))
    return true;
  if (!str_starts(line->text, S("{-#"))) {
    s->lines.repeat = true;
    return true;
  }
  do
    scan_keep(s, line);
  while (!str_starts(line->text, S("#-}")) && (line = scan_next_line(s)));
  s->dump->is_cut = !line;
  return true;
}

// Where the file ends among the locations, only a look at their names tells if all are there.
static bool has_all_locations(Scanner *s) {
  Blob blob = blob_part(s->lines.blob, s->begin, s->end);
  Str text = blob_load(&s->scratch, &blob, s->lines.warnings);
  Map defined = {0};
  Str last = {0};
  for (Str rest = text, line; str_next_line(&rest, &line); last = line)
    if (log_line_eat_prefix(&line, s->dump->prefix) && is_alias(line))
      *map_at(&s->scratch, &defined, str_before(line, ' ')) = 0;
  for (size_t at; (at = str_find(text, S("loc(#loc"))) != STR_NONE;) {
    text = str_drop(text, at + strlen("loc("));
    Str name = str_before(text, ')');
    if (map_get(&defined, name) == NO_INDEX)
      return false;
  }
  return str_count_char(last, '(') <= str_count_char(last, ')');
}

void scan_mlir(Scanner *s) {
  const LogLine *line;
  while ((line = scan_next_line(s))) {
    if (is_alias(line->text) || !line->text.len) {
      s->dump->has_aliases |= line->text.len > 0;
      keep_alias(s, line);
    } else if (dump_line_intrudes(DIFF_MLIR, line->text) && !dump_line_begins_op(line->text)) {
      scan_note_intruder(s, line);
    } else {
      break;
    }
  }
  if (line) {
    scan_keep(s, line);
    s->dump->is_generic = str_starts(line->text, S("\""));
    read_op_line(s, line, 0);
    s->is_torn |= str_starts(line->text, S("#")) || (s->has_locations && !ends_whole(line->text));
  }
  bool is_one_line = !s->depth;
  if (!line || !read_mlir_body(s))
    s->dump->is_cut = true;
  else if (!read_mlir_tail(s))
    s->dump->is_cut = is_one_line || !has_all_locations(s);
}
