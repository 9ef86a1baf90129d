// LLVM's IR and its machine code. Names that begin with `%` belong to one function.
#include "base/chars.h"
#include "diff/builder.h"
#include "ir/llvm.h"

typedef struct {
  Builder *builder;
  bool is_machine;
  Map local_ids;   // by name, without its `%`
  Map outside_ids; // metadata and attribute groups that a dump of one function does not define
  Map types;       // named types, whose names are literal
} Reader;

// `!1 = !{...}` or `attributes #1 = {...}`
static bool parse_alias(Str line, uint32_t number, Alias *alias) {
  Str rest = line;
  if (!str_eat(&rest, S("attributes ")) && !str_starts(rest, S("!")))
    return false;
  Str name = sigil_name(rest), value = str_drop(rest, name.len);
  if (name.len < 2 || !char_is_digit(name.ptr[1]) || !str_eat(&value, S(" = ")))
    return false;
  *alias = (Alias){.name = name, .value = value, .text = line, .number = number};
  bool is_distinct = str_eat(&value, S("distinct "));
  alias->is_location = str_starts(value, S("!DI"));
  alias->is_distinct = is_distinct && !alias->is_location;
  return true;
}

static uint32_t *local_id(Reader *r, Str name) {
  return map_at(&r->builder->scratch, &r->local_ids, name);
}

// `%x` or `%"x y"`. In machine code `%5.sub0` is part of register 5, `%bb.2.exit` is a block, and
// other names, such as `%subreg.sub0`, are literal.
static size_t read_local(Reader *r, Str rest, bool defines) {
  Str token = str_starts(rest, S("%\"")) ? str_head(rest, 1 + quoted_string(str_drop(rest, 1)).len)
                                         : sigil_name(rest);
  if (r->is_machine) {
    Str number = str_drop(token, 1);
    bool in_ir = str_eat(&number, S("ir.")) || str_eat(&number, S("ir-block."));
    defines &= !in_ir && !str_eat(&number, S("bb."));
    if (!str_take_while(&number, char_is_digit).len)
      return token.len;
    token = str_between(token.ptr, number.ptr);
  }
  if (token.len > 1 && map_get(&r->types, token) == NO_INDEX)
    builder_name(r->builder, token, local_id(r, str_drop(token, 1)),
                 defines ? SPAN_DEFINITION : SPAN_USE);
  return token.len;
}

// Hides the `, !dbg !7` or `, debug-location !7` that ends with `name`.
static bool hide_location(Reader *r, Str name) {
  Str before = str_between(r->builder->copied, name.ptr);
  Str keyword = r->is_machine ? S(" debug-location ") : S(" !dbg ");
  if (!str_ends(before, keyword))
    return false;
  before.len -= keyword.len;
  before.len -= str_ends(before, S(","));
  builder_hide(r->builder, str_between(str_end(before), str_end(name)));
  builder_place(r->builder, aliases_place(&r->builder->aliases, name));
  return true;
}

static size_t read_numbered(Reader *r, Str rest) {
  Str name = sigil_name(rest);
  if (name.len > 1 && char_is_digit(name.ptr[1]) && !hide_location(r, name) &&
      !builder_alias(r->builder, name))
    builder_name(r->builder, name, map_at(&r->builder->scratch, &r->outside_ids, name), SPAN_USE);
  return name.len;
}

// The names before `defined_until` are definitions.
static void read_tokens(Reader *r, Str rest, const char *defined_until) {
  while (rest.len) {
    size_t length = 1;
    char c = rest.ptr[0];
    if (c == '%') {
      length = read_local(r, rest, rest.ptr < defined_until);
    } else if (c == '!' || c == '#') {
      length = read_numbered(r, rest);
    } else if (c == '"') {
      length = quoted_string(rest).len;
    } else if (c == ';') {
      builder_hide(r->builder, rest);
      if (r->is_machine)
        builder_place(r->builder,
                      (Place){str_hash(rest), str_hash(str_trim(str_before(rest, '@')))});
      length = rest.len;
    }
    rest = str_drop(rest, length);
  }
}

// The first word after the results that is no flag. Machine opcodes are in capitals, or have some.
static Str find_opcode(const Reader *r, Str rest) {
  for (;;) {
    rest = str_trim_left(rest);
    Str word = str_before(str_before(str_take_while(&rest, char_is_not_space), ','), ';');
    bool is_flag = r->is_machine ? word.len && !char_is_upper(word.ptr[0]) && word.ptr[0] != 't'
                                 : str_ends(word, S("tail"));
    if (!is_flag)
      return word;
  }
}

static void read_instruction(Reader *r, Str line) {
  size_t equals = str_find(str_before(line, r->is_machine ? ';' : '('), S(" = "));
  Str results = str_head(line, equals == STR_NONE ? 0 : equals + strlen(" = "));
  r->builder->line.op_name = find_opcode(r, str_drop(line, results.len));
  read_tokens(r, line, str_end(results));
}

// `name:`, `"a name":` or, in machine code, `bb.2.exit (%ir-block.6):`
static bool read_label(Reader *r, Str line) {
  Str label = str_starts(line, S("\"")) ? quoted_string(line) : str_before(line, ':');
  if (r->is_machine) {
    Str rest = line;
    if (!str_eat(&rest, S("bb.")) || !str_take_while(&rest, char_is_digit).len)
      return false;
    label = str_between(line.ptr, rest.ptr);
  } else if (!str_starts(str_drop(line, label.len), S(":")) ||
             (label.ptr[0] != '"' && str_find_char(label, ' ') != STR_NONE)) {
    return false;
  }
  builder_name(r->builder, label, local_id(r, label), SPAN_DEFINITION);
  r->builder->line.family = str_hash(S("label"));
  read_tokens(r, str_drop(line, label.len), NULL);
  return true;
}

static void read_ir_line(Reader *r, Str line, bool indented) {
  DiffLine *open = &r->builder->line;
  if (str_starts(line, S("; Function Attrs:")))
    return; // all that a dump of one function says of its attributes, so it is kept
  if (str_starts(line, S("define ")) || str_starts(line, S("declare "))) {
    r->local_ids = (Map){0};
    open->op_name = str_before(line, ' ');
    open->family = str_hash(llvm_function_name(line));
    read_tokens(r, line, str_end(line));
  } else if (str_starts(line, S("%")) && str_contains(line, S(" = type "))) {
    *map_at(&r->builder->scratch, &r->types, str_head(line, str_find(line, S(" = type ")))) = 0;
  } else if (indented && (line.ptr[0] == '%' || char_is_lower(line.ptr[0]))) {
    read_instruction(r, line);
  } else if (!read_label(r, line)) {
    open->family = str_hash(str_before(line, ' '));
    read_tokens(r, line, NULL);
  }
}

// After slot indexes are computed, each line begins with one, such as `16B`.
static Str hide_slot_index(Reader *r, Str line) {
  Str rest = line;
  if (!str_take_while(&rest, char_is_digit).len || !str_eat(&rest, S("B\t")))
    return line;
  rest = str_trim_left(rest);
  builder_hide(r->builder, str_between(line.ptr, rest.ptr));
  return rest;
}

static void read_machine_line(Reader *r, Str whole, bool indented) {
  Str line = hide_slot_index(r, whole);
  if (machine_function_name(line).len)
    r->local_ids = (Map){0};
  if (read_label(r, line))
    return;
  Str first = str_before(line, ' ');
  bool is_heading = str_ends(first, S(":")) || str_starts(first, S("fi#"));
  if ((indented || line.len < whole.len) && !is_heading && line.len && line.ptr[0] != ';' &&
      line.ptr[0] != '}') {
    read_instruction(r, line);
  } else {
    r->builder->line.family = str_hash(first);
    read_tokens(r, line, NULL);
  }
}

// Says where the text came from, or describes it for a debugger.
static bool is_provenance(Str line) {
  static const Str starts[] = {S_INIT("source_filename"), S_INIT("!llvm.dbg.cu"), S_INIT("#dbg_"),
                               S_INIT("DBG_")};
  return str_starts_any(line, starts, COUNT_OF(starts));
}

void read_llvm(Builder *builder) {
  Reader r = {builder, builder->text->syntax == DIFF_MACHINE};
  Str rest = builder->text->text, whole;
  Alias alias;
  for (uint32_t number = 1; str_next_line(&rest, &whole); number++)
    if (parse_alias(str_trim(whole), number, &alias))
      aliases_add(&builder->aliases, alias);

  rest = builder->text->text;
  for (uint32_t number = 1; str_next_line(&rest, &whole); number++) {
    Str line = builder_begin_line(builder, whole, number);
    if (!line.len || is_provenance(line) || parse_alias(line, number, &alias))
      continue;
    (r.is_machine ? read_machine_line : read_ir_line)(&r, line, line.ptr != whole.ptr);
    builder_end_line(builder);
  }
}
