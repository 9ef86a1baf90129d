#include "ir/mlir_anonymous.h"

#include "base/buf.h"
#include "ir/mlir_lexer.h"

// Notes in `used` the aliases that are left in it.
static Str strip_line(Arena *arena, Str line, Map *used) {
  Buf kept = {0};
  const char *copied = line.ptr, *previous_end = line.ptr;
  MlirLexer lexer = mlir_lexer(line);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END; previous_end = lexer.at) {
    if (token.kind == TOK_ATTR || token.kind == TOK_TYPE)
      *map_at(arena, used, token.text) = 0;
    if (!mlir_is_word(token, S("loc")) || previous_end == token.text.ptr ||
        !mlir_skip_punct(&lexer, '('))
      continue;
    mlir_skip_brackets(&lexer);
    buf_add(&kept, str_between(copied, token.text.ptr - 1));
    copied = lexer.at;
  }
  buf_add(&kept, str_between(copied, str_end(line)));
  return buf_finish(&kept, arena);
}

Str mlir_without_locations(Arena *arena, const MlirModule *module) {
  StrVec lines = {0};
  for (Str rest = module->text, line; str_next_line(&rest, &line);)
    VEC_PUSH(arena, &lines, line);
  const MlirAlias **aliases = ARENA_NEW(arena, const MlirAlias *, lines.count + 1);
  VEC_EACH (const MlirAlias, alias, &module->aliases)
    aliases[MIN(alias->line - 1, lines.count)] = alias;
  Map used = {0};
  for (uint32_t i = 0; i < lines.count; i++)
    if (!aliases[i])
      lines.items[i] = strip_line(arena, lines.items[i], &used);
  // An alias uses only earlier ones. A location that is an attribute's value becomes unknown.
  for (uint32_t i = lines.count; i-- > 0;) {
    if (!aliases[i])
      continue;
    if (map_get(&used, aliases[i]->name) == NO_INDEX)
      lines.items[i] = (Str){0};
    else if (str_starts(aliases[i]->value, S("loc(")))
      lines.items[i] = arena_printf(arena, "%.*s = loc(unknown)", STR_ARG(aliases[i]->name));
    else
      lines.items[i] = strip_line(arena, lines.items[i], &used);
  }
  Buf text = {0};
  for (uint32_t i = 0; i < lines.count; i++)
    if (!aliases[i] || lines.items[i].ptr)
      buf_printf(&text, "%.*s\n", STR_ARG(lines.items[i]));
  return buf_finish(&text, arena);
}

// A folder's name may hold spaces, so a path that fills its quotes runs to the closing one.
static size_t path_length(Str text, char before) {
  size_t length = 0;
  while (length < text.len && !strchr(before == '"' ? "\"\n" : "\"\n ", text.ptr[length]))
    length++;
  return length;
}

// An escape such as `\C3` is one byte, and `\78` is an x.
static void blank(char *path, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (path[i] != '\\') {
      path[i] = path[i] == '/' ? '/' : 'x';
    } else if (i + 2 < length && char_hex_value(path[i + 1]) >= 0) {
      path[++i] = '7';
      path[++i] = '8';
    } else {
      i++;
    }
}

Str folders_blanked(Arena *arena, Str text) {
  char *copy = (char *)arena_str(arena, text).ptr;
  for (size_t at = 1; at + 1 < text.len; at++) {
    if (copy[at] != '/' || !strchr("\"' =(", copy[at - 1]) ||
        !(char_is_word(copy[at + 1]) || copy[at + 1] == '.' || copy[at + 1] == '\\'))
      continue;
    Str path = {copy + at, path_length(str_drop(text, at), copy[at - 1])};
    size_t last = str_find_last_char(path, '/');
    bool names_file = str_contains(str_drop(path, last), S("."));
    blank(copy + at, names_file || !last ? last : path.len);
    at += path.len;
  }
  return (Str){copy, text.len};
}
