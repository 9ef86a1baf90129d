#include "ir/asm_map.h"

#include "io/file.h"
#include "ir/asm_inline.h"

typedef struct {
  uint32_t file, line, column;
} Position;

// A `.loc` names its callers in up to three ways, by LLVM's age. From the most exact:
// a comment, `@[ a.py:3:4 @[ b.py:5:6 ] ]`; PTX's `inlined_at 1 3 4`; and the DWARF at the end.
typedef struct {
  Arena *arena;
  SourceMap *map;
  StrVec paths; // by `.file` number
  Interner positions;
  U32Vec latest_source; // for each position, the source of the last `.loc` at it
  InlinedCalls inlined;
  bool has_chains; // some `.loc` names its callers itself, so one that does not has none
} Mapper;

enum { MAX_FILES = 4096 };

// Assemblers write a byte as three octal digits.
static bool take_string(Arena *arena, Str *rest, Str *out) {
  *rest = str_trim_left(*rest);
  if (!str_eat(rest, S("\"")))
    return false;
  char *text = arena_bytes(arena, rest->len);
  size_t length = 0, at = 0;
  while (at < rest->len && rest->ptr[at] != '"') {
    const char *p = rest->ptr + at;
    bool escaped = p[0] == '\\' && at + 1 < rest->len;
    bool octal = escaped && at + 3 < rest->len && char_is_digit(p[1]);
    text[length++] = (char)(octal ? (p[1] & 7) << 6 | (p[2] & 7) << 3 | (p[3] & 7) : p[escaped]);
    at += octal ? 4 : escaped ? 2 : 1;
  }
  *rest = str_drop(*rest, at + 1);
  *out = (Str){text, length};
  return true;
}

// `.file` number folder? name
static void read_file(Mapper *m, Str operands) {
  uint32_t number;
  Str path, name;
  if (!str_take_u32(&operands, &number) || number >= MAX_FILES ||
      !take_string(m->arena, &operands, &path))
    return;
  if (take_string(m->arena, &operands, &name))
    path = path_join(m->arena, path, name);
  while (m->paths.count <= number)
    VEC_PUSH(m->arena, &m->paths, (Str){0});
  m->paths.items[number] = path;
}

static Frame frame_at(const Mapper *m, Position at) {
  Str path = at.file < m->paths.count ? m->paths.items[at.file] : (Str){0};
  return (Frame){path, at.line, (int32_t)at.column};
}

static bool take_position(Str *rest, Position *at) {
  *at = (Position){0};
  bool found = str_take_u32(rest, &at->file) && str_take_u32(rest, &at->line);
  str_take_u32(rest, &at->column);
  return found;
}

static uint32_t *latest_source_at(Mapper *m, Position at) {
  uint32_t index = intern(m->arena, &m->positions, (Str){(const char *)&at, sizeof at});
  if (index == m->latest_source.count)
    VEC_PUSH(m->arena, &m->latest_source, 0);
  return &m->latest_source.items[index];
}

// A comment gives only a file's base name. Where two files share it, the DWARF's record of a call
// at that line and column tells which.
static Str path_of_caller(const Mapper *m, Frame caller) {
  Str name = caller.file, found = name;
  unsigned matches = 0;
  VEC_EACH (const Str, path, &m->paths)
    if (str_eq(path_base(*path), path_base(name)) && !matches++)
      found = *path;
  for (uint32_t i = 0; matches > 1 && i < m->inlined.calls.count; i++) {
    const InlinedCall *call = &m->inlined.calls.items[i];
    Str path = frame_at(m, (Position){.file = call->file}).file;
    if (call->line == caller.line && (int32_t)call->column == caller.column &&
        str_eq(path_base(path), path_base(name)))
      return path;
  }
  return found;
}

// callers ::= (`@[` name `:` line (`:` column)?)+ `]`+
static void add_commented_callers(const Mapper *m, Str operands, SourceBuilder *frames) {
  while ((operands = str_after(operands, S("@[ "))).len) {
    Str name = str_head(operands, MIN(str_find(operands, S(" @[ ")), str_find(operands, S(" ]"))));
    Frame caller;
    if (!frame_parse(name, &caller))
      continue;
    caller.column = MAX(caller.column, 0); // as a `.loc` has it
    caller.file = path_of_caller(m, caller);
    source_add(frames, caller);
  }
}

// `inlined_at` names the position of an earlier `.loc`, whose own callers follow it.
static void add_earlier_loc(Mapper *m, Position caller, SourceBuilder *frames) {
  Source earlier = m->map->sources.items[*latest_source_at(m, caller)];
  for (uint32_t i = 0; i < earlier.count; i++)
    source_add(frames, earlier.frames[i]);
  if (!earlier.count)
    source_add(frames, frame_at(m, caller));
}

static void add_dwarf_callers(const Mapper *m, uint32_t line, SourceBuilder *frames) {
  for (uint32_t i = m->inlined.call_at[line]; i != NO_INDEX; i = m->inlined.calls.items[i].caller) {
    const InlinedCall *call = &m->inlined.calls.items[i];
    source_add(frames, frame_at(m, (Position){call->file, call->line, call->column}));
  }
}

static uint32_t source_of_loc(Mapper *m, Str operands, uint32_t line) {
  Position at, caller;
  if (!take_position(&operands, &at))
    return 0;
  SourceBuilder frames;
  frames.count = 0;
  source_add(&frames, frame_at(m, at));
  Str inlined_at = str_after(operands, S("inlined_at"));
  if (str_contains(operands, S("@[ ")))
    add_commented_callers(m, operands, &frames);
  else if (take_position(&inlined_at, &caller))
    add_earlier_loc(m, caller, &frames);
  else if (!m->has_chains && at.line)
    add_dwarf_callers(m, line, &frames);
  uint32_t source = source_map_intern(m->map, source_of(&frames));
  return *latest_source_at(m, at) = source;
}

static bool is_directive(const AsmStatement *statement, Str name) {
  return statement->kind == ASM_DIRECTIVE && str_eq(statement->name, name);
}

// From Triton 3.9, each line of inline assembly has a `.loc` one further than the last, as if the
// assembly stood in the Python file. The `.loc` before the block is the true one.
static uint16_t drift_of(Str inner_loc, Str true_loc) {
  Position inner, outer;
  bool known = take_position(&inner_loc, &inner) && take_position(&true_loc, &outer);
  return known && inner.line > outer.line ? (uint16_t)(inner.line - outer.line) : 0;
}

// LLVM prints `s_clause N` and the N + 1 instructions after it as one, under the `.loc` of the
// first. The others may come from any line, so they get no source.
static uint32_t clause_length(const AsmStatement *instruction) {
  return str_eq(instruction->name, S("s_clause")) ? asm_immediate(instruction->operands) % 64 + 1
                                                  : 0;
}

static bool files_share_a_name(const Mapper *m, Arena *scratch) {
  Map seen = {0};
  VEC_EACH (const Str, path, &m->paths)
    if (path->len && ++*map_at(scratch, &seen, path_base(*path)))
      return true;
  return false;
}

static void map_instructions(Mapper *m, AsmStatements statements) {
  Str loc = {0};
  uint16_t drift = 0;
  uint32_t source = 0, call = NO_INDEX, left_in_clause = 0;
  bool is_placed = true;
  VEC_EACH (const AsmStatement, s, &statements) {
    if (is_directive(s, S(".loc")) && s->in_inline_asm && loc.len) {
      drift = drift_of(s->operands, loc);
    } else if (is_directive(s, S(".loc"))) {
      drift = 0;
      is_placed = true;
      loc = s->operands;
      source = source_of_loc(m, loc, s->line);
      call = m->inlined.call_at[s->line];
    } else if (s->kind == ASM_LABEL && str_contains(s->name, S("func_end"))) {
      loc = (Str){0};
      source = 0;
    } else if (s->kind == ASM_INSTRUCTION) {
      // The same position in two inlined calls gets no second `.loc`.
      if (!m->has_chains && call != m->inlined.call_at[s->line]) {
        source = source_of_loc(m, loc, s->line);
        call = m->inlined.call_at[s->line];
      }
      source_map_set(m->map, s->line, (MappedLine){is_placed ? source : 0, true, drift});
      is_placed = left_in_clause <= 1;
      left_in_clause = left_in_clause ? left_in_clause - 1 : clause_length(s);
    }
  }
}

SourceMap *asm_source_map(Arena *arena, Isa isa, Str text) {
  Mapper m = {.arena = arena, .map = source_map_new(arena, text)};
  Arena scratch = {0};
  AsmStatements statements = {0};
  VEC_RESERVE(&scratch, &statements, m.map->line_count + 1);
  AsmReader reader = asm_reader(isa, text);
  for (AsmStatement s; asm_next(&reader, &s);) {
    VEC_PUSH(&scratch, &statements, s);
    if (is_directive(&s, S(".file")))
      read_file(&m, s.operands);
    else if (is_directive(&s, S(".loc")) && !m.has_chains)
      m.has_chains =
          str_contains(s.operands, S("@[ ")) || str_contains(s.operands, S("inlined_at"));
  }
  bool needs_dwarf = !m.has_chains || files_share_a_name(&m, &scratch);
  m.inlined =
      asm_inlined_calls(arena, needs_dwarf ? statements : (AsmStatements){0}, m.map->line_count);
  map_instructions(&m, statements);
  arena_free(&scratch);
  return m.map;
}
