#include "ir/llvm.h"

#include "io/file.h"
#include "ir/mlir_lexer.h"

typedef struct {
  Str fields;      // the inside of `!DIxxx(...)`
  Str path;        // of a file, once joined
  uint32_t source; // of a location, once followed
} Node;

typedef struct {
  Arena *arena;
  SourceMap *map;
  Map by_name; // "!12"
  VEC(Node) nodes;
} Metadata;

// LLVM spells strings, brackets and `!12` as MLIR does, so MLIR's lexer splits these lists.
static Str field(const Node *node, Str name) {
  for (Str rest = node ? node->fields : (Str){0}, item; mlir_next_item(&rest, &item);)
    if (str_eat(&item, name) && str_eat(&item, S(":")))
      return str_trim(item);
  return (Str){0};
}

static Node *node_named(Metadata *metadata, Str name) {
  uint32_t index = map_get(&metadata->by_name, name);
  return index == NO_INDEX ? NULL : &metadata->nodes.items[index];
}

static uint32_t number(const Node *node, Str name) {
  Str digits = field(node, name);
  uint32_t value = 0;
  str_take_u32(&digits, &value);
  return value;
}

// A subprogram is its own scope. Every kind of scope names its file.
static Str file_of(Metadata *metadata, const Node *location) {
  Str name = field(location, S("file"));
  if (!name.len)
    name = field(node_named(metadata, field(location, S("scope"))), S("file"));
  Node *file = node_named(metadata, name);
  if (file && !file->path.ptr)
    file->path =
        path_join(metadata->arena, mlir_unquote(metadata->arena, field(file, S("directory"))),
                  mlir_unquote(metadata->arena, field(file, S("filename"))));
  return file ? file->path : (Str){0};
}

static uint32_t source_index(Metadata *metadata, Str name) {
  Node *first = node_named(metadata, name);
  if (first && first->source == NO_INDEX) {
    SourceBuilder frames = {0};
    const Node *at = first;
    for (unsigned hops = 0; at && hops < 4 * SOURCE_MAX_FRAMES; hops++) {
      source_add(&frames, (Frame){file_of(metadata, at), number(at, S("line")),
                                  (int32_t)number(at, S("column"))});
      at = node_named(metadata, field(at, S("inlinedAt")));
    }
    first->source = source_map_intern(metadata->map, source_of(&frames));
  }
  return first ? first->source : 0;
}

// node ::= `!` number `=` `distinct`? `!DI` kind `(` fields `)`
static void collect_nodes(Metadata *metadata, Str text) {
  for (Str line; str_next_line(&text, &line);) {
    Str definition = str_starts(line, S("!")) ? str_after(line, S("!DI")) : (Str){0};
    if (!definition.len)
      continue;
    *map_at(metadata->arena, &metadata->by_name, str_before(line, ' ')) = metadata->nodes.count;
    VEC_PUSH(metadata->arena, &metadata->nodes,
             (Node){.fields = mlir_bracketed(definition), .source = NO_INDEX});
  }
}

// Attachments follow the operands, so the last match is not inside an inline asm string.
static Str debug_attachment(Str line) {
  Str found = {0};
  while ((line = str_after(line, S(" !dbg "))).ptr)
    found = line;
  MlirLexer lexer = mlir_lexer(found);
  return mlir_next(&lexer).text;
}

SourceMap *llvm_source_map(Arena *arena, Str text) {
  Metadata metadata = {.arena = arena, .map = source_map_new(arena, text)};
  collect_nodes(&metadata, text);
  bool in_function = false;
  uint32_t number = 0;
  for (Str line; str_next_line(&text, &line);) {
    number++;
    Str code = str_trim_left(line);
    bool defines = str_starts(line, S("define "));
    in_function = defines || (in_function && !str_starts(line, S("}")));
    bool is_instruction = in_function && code.len && code.len < line.len && code.ptr[0] != ';' &&
                          code.ptr[0] != '#'; // `#dbg_value` records are not code
    if (defines || is_instruction)
      source_map_set(metadata.map, number,
                     (MappedLine){source_index(&metadata, debug_attachment(line)), is_instruction});
  }
  return metadata.map;
}

Str llvm_without_metadata(Str text) {
  size_t end = MIN(str_find(text, S("\nattributes #")), str_find(text, S("\n!")));
  return end == STR_NONE ? text : str_head(text, end + 1);
}

Str llvm_function_name(Str line) {
  Str rest = str_after(line, S("@"));
  return str_eat(&rest, S("\"")) ? str_before(rest, '"') : str_before(rest, '(');
}

Str machine_function_name(Str line) {
  return str_eat(&line, S("# Machine code for function ")) ? str_before(line, ':') : (Str){0};
}

// place ::= file `:` line (`:` column)? (` @[ ` place ` ]`)?
static void add_frames(SourceBuilder *frames, Str comment) {
  for (Str rest = comment; rest.len; rest = str_after(rest, S("@["))) {
    Str file = str_trim_left(str_before(rest, ':'));
    Str numbers = str_after(rest, S(":"));
    uint32_t line, column = (uint32_t)NO_COLUMN;
    if (!str_take_u32(&numbers, &line))
      return;
    if (str_eat(&numbers, S(":")))
      str_take_u32(&numbers, &column);
    source_add(frames, (Frame){file, line, (int32_t)column});
  }
}

SourceMap *machine_source_map(Arena *arena, Str text) {
  SourceMap *map = source_map_new(arena, text);
  Str line;
  for (uint32_t number = 1; str_next_line(&text, &line); number++) {
    SourceBuilder frames;
    frames.count = 0;
    add_frames(&frames, str_after(str_after(line, S(" debug-location ")), S("; ")));
    source_map_set(map, number, (MappedLine){source_map_intern(map, source_of(&frames)), true});
  }
  return map;
}

bool llvm_is_module_line(Str line) {
  static const Str starts[] = {
      S_INIT(";"),
      S_INIT("@"),
      S_INIT("%"),
      S_INIT("$"),
      S_INIT("!"),
      S_INIT("define "),
      S_INIT("declare "),
      S_INIT("attributes #"),
      S_INIT("target "),
      S_INIT("module asm "),
      S_INIT("source_filename ="),
  };
  return !line.len || str_starts_any(line, starts, COUNT_OF(starts));
}

bool llvm_is_label_line(Str line) {
  Str label = str_trim(str_before(line, ';'));
  return str_ends(label, S(":")) && (str_starts(label, S("\"")) || !str_contains(label, S(" ")));
}
