#include "ir/asm_inline.h"

#include "base/buf.h"
#include "base/chars.h"
#include "base/map.h"
#include "io/bytes.h"

// From the DWARF 4 standard, section 7.5. Triton's backends emit versions 2 and 4.
enum { TAG_INLINED_SUBROUTINE = 0x1d };
enum {
  AT_LOW_PC = 0x11,
  AT_HIGH_PC = 0x12,
  AT_RANGES = 0x55,
  AT_CALL_COLUMN = 0x57,
  AT_CALL_FILE = 0x58,
  AT_CALL_LINE = 0x59,
};
enum { FORM_STRING = 0x08, FORM_BLOCK1 = 0x0a, FORM_SDATA = 0x0d, FORM_UDATA = 0x0f };
enum { FORM_EXPRLOC = 0x18, FORM_FLAG_PRESENT = 0x19 };
static const uint8_t form_sizes[] = {
    [0x01] = 8, [0x05] = 2, [0x06] = 4, [0x07] = 8, [0x0b] = 1, [0x0c] = 1, [0x0e] = 4,
    [0x10] = 4, [0x11] = 1, [0x12] = 2, [0x13] = 4, [0x14] = 8, [0x17] = 4};
enum { MAX_ABBREVIATIONS = 256, MAX_ATTRIBUTES = 64, MAX_DEPTH = 128 };

static const struct {
  Str name;
  size_t size;
} data_directives[] = {
    {S_INIT(".b8"), 1},  {S_INIT(".byte"), 1}, {S_INIT(".b16"), 2}, {S_INIT(".short"), 2},
    {S_INIT(".b32"), 4}, {S_INIT(".long"), 4}, {S_INIT(".b64"), 8}, {S_INIT(".quad"), 8},
};

typedef enum { IN_CODE, IN_ABBREV, IN_INFO, IN_RANGES, SECTION_COUNT } Section;

// The sections are assembled with one change: a label in code stands for its line of the text.
// An address range is then a range of lines.
typedef struct {
  Arena *arena;
  Map labels;
  Buf sections[SECTION_COUNT];
  InlinedCalls result;
  uint32_t line_count;
  size_t budget; // of lines to mark, which bounds the work on ranges that overlap without end
} Assembler;

static Section section_named(Str operands) {
  operands = str_trim_left(operands);
  return str_starts(operands, S(".debug_abbrev"))   ? IN_ABBREV
         : str_starts(operands, S(".debug_info"))   ? IN_INFO
         : str_starts(operands, S(".debug_ranges")) ? IN_RANGES
                                                    : IN_CODE;
}

// value ::= integer | label (`-` label)?, where the second label is a base that lines do not need
static void add_data(Assembler *as, Buf *out, Str operands, size_t size) {
  operands = str_before(str_before(operands, ';'), '/');
  for (Str item; str_next(&operands, ',', &item);) {
    int64_t value;
    item = str_trim_left(item);
    if (!str_take_i64(&item, &value))
      value = map_get(&as->labels, str_take_while(&item, char_is_symbol));
    for (size_t i = 0; i < size; i++)
      buf_add_char(out, (char)((uint64_t)value >> (8 * i)));
  }
}

// Run twice: .debug_info names labels of .debug_ranges, which comes after it.
static void assemble(Assembler *as, AsmStatements statements) {
  Section section = IN_CODE;
  for (Section each = 0; each < SECTION_COUNT; each++)
    as->sections[each].len = 0;
  VEC_EACH (const AsmStatement, s, &statements) {
    if (s->kind == ASM_LABEL)
      *map_at(as->arena, &as->labels, s->name) =
          section == IN_CODE ? s->line : (uint32_t)as->sections[section].len;
    if (s->kind != ASM_DIRECTIVE)
      continue;
    if (str_eq(s->name, S(".section")) || str_eq(s->name, S(".text")))
      section = section_named(s->operands);
    for (size_t i = 0; section != IN_CODE && i < COUNT_OF(data_directives); i++)
      if (str_eq(s->name, data_directives[i].name))
        add_data(as, &as->sections[section], s->operands, data_directives[i].size);
  }
}

// abbreviation ::= code tag has-children (attribute form)* 0 0
static void index_abbreviations(Str section, Str by_code[MAX_ABBREVIATIONS]) {
  ByteReader reader = {.rest = section};
  for (uint64_t code; (code = bytes_uleb128(&reader)) && code < MAX_ABBREVIATIONS;) {
    by_code[code] = reader.rest;
    bytes_uleb128(&reader);
    bytes_uint(&reader, 1);
    for (uint64_t attribute = 1, form = 1; attribute || form; form = bytes_uleb128(&reader))
      attribute = bytes_uleb128(&reader);
  }
}

static uint64_t read_form(ByteReader *info, uint64_t form) {
  if (form < COUNT_OF(form_sizes) && form_sizes[form])
    return bytes_uint(info, form_sizes[form]);
  if (form == FORM_UDATA || form == FORM_SDATA)
    return bytes_uleb128(info);
  if (form == FORM_STRING)
    bytes_cstring(info);
  else if (form == FORM_BLOCK1 || form == FORM_EXPRLOC)
    bytes_take(info, form == FORM_BLOCK1 ? bytes_uint(info, 1) : bytes_uleb128(info));
  else if (form != FORM_FLAG_PRESENT)
    info->failed = true;
  return 0;
}

// A call's entry comes after its caller's, so it overwrites it.
static void mark(Assembler *as, uint64_t low, uint64_t high) {
  as->budget -= as->budget > 0;
  for (uint64_t line = low; line < high && high <= as->line_count && as->budget; line++) {
    as->result.call_at[line] = as->result.calls.count - 1;
    as->budget--;
  }
}

static void add_call(Assembler *as, const uint64_t *values, bool has_ranges, uint32_t caller) {
  VEC_PUSH(as->arena, &as->result.calls,
           (InlinedCall){(uint32_t)values[AT_CALL_FILE], (uint32_t)values[AT_CALL_LINE],
                         (uint32_t)values[AT_CALL_COLUMN], caller});
  mark(as, values[AT_LOW_PC], values[AT_HIGH_PC]);
  ByteReader ranges = bytes_reader(buf_str(&as->sections[IN_RANGES]), values[AT_RANGES]);
  while (has_ranges && as->budget) {
    uint64_t low = bytes_uint(&ranges, 8), high = bytes_uint(&ranges, 8);
    has_ranges = low || high;
    mark(as, low, high);
  }
}

static void read_entries(Assembler *as) {
  enum { UNIT_HEADER_BYTES = 11 };
  Str abbreviations[MAX_ABBREVIATIONS] = {0};
  index_abbreviations(buf_str(&as->sections[IN_ABBREV]), abbreviations);
  ByteReader info = bytes_reader(buf_str(&as->sections[IN_INFO]), UNIT_HEADER_BYTES);
  uint32_t callers[MAX_DEPTH] = {NO_INDEX};
  for (unsigned depth = 0; info.rest.len && !info.failed;) {
    uint64_t code = bytes_uleb128(&info);
    if (!code && depth > 1) {
      depth--;
      continue;
    }
    if (code >= MAX_ABBREVIATIONS || !abbreviations[code].len)
      return;
    ByteReader shape = {.rest = abbreviations[code]};
    uint64_t tag = bytes_uleb128(&shape), has_children = bytes_uint(&shape, 1);
    uint64_t values[AT_CALL_LINE + 1] = {0}, attribute;
    bool has_ranges = false;
    for (int i = 0; i < MAX_ATTRIBUTES && (attribute = bytes_uleb128(&shape)); i++) {
      uint64_t value = read_form(&info, bytes_uleb128(&shape));
      has_ranges |= attribute == AT_RANGES;
      if (attribute < COUNT_OF(values))
        values[attribute] = value;
    }
    uint32_t call = callers[depth];
    if (tag == TAG_INLINED_SUBROUTINE && !info.failed) {
      add_call(as, values, has_ranges, call);
      call = as->result.calls.count - 1;
    }
    if (has_children && ++depth == MAX_DEPTH)
      return;
    if (has_children)
      callers[depth] = call;
  }
}

InlinedCalls asm_inlined_calls(Arena *arena, AsmStatements statements, uint32_t line_count) {
  Assembler as = {
      .arena = arena, .line_count = line_count, .budget = (size_t)line_count * MAX_DEPTH};
  as.result.call_at = no_indices(arena, (size_t)line_count + 1);
  assemble(&as, statements);
  if (as.sections[IN_RANGES].len)
    assemble(&as, statements);
  read_entries(&as);
  for (Section each = 0; each < SECTION_COUNT; each++)
    buf_free(&as.sections[each]);
  return as.result;
}
