#include "ir/asm.h"

#include "base/alloc.h"
#include "base/chars.h"

static bool emit(AsmReader *reader, AsmStatement *out, AsmKind kind, Str name, Str operands) {
  *out = (AsmStatement){
      kind,         name, operands, reader->line_number, .in_inline_asm = reader->in_inline_asm,
      reader->guard};
  reader->guard.len = 0;
  return true;
}

static Str take_rest_of_line(AsmReader *reader) {
  Str rest = reader->line;
  reader->line.len = 0;
  return rest;
}

// line ::= label? (directive | instruction)? (`;` comment)?
static bool next_amdgcn(AsmReader *reader, AsmStatement *out) {
  if (reader->in_metadata) {
    Str line = take_rest_of_line(reader);
    reader->in_metadata = !str_starts(line, S(".end_amdgpu_metadata"));
    return emit(reader, out, ASM_METADATA, (Str){0}, line);
  }
  Str name = str_take_while(&reader->line, char_is_symbol);
  if (name.len && str_eat(&reader->line, S(":")))
    return emit(reader, out, ASM_LABEL, name, (Str){0});
  Str operands = take_rest_of_line(reader);
  if (!name.len || (operands.len && !char_is_space(operands.ptr[0]) && operands.ptr[0] != ';'))
    return false;
  if (name.ptr[0] == '.') {
    reader->in_metadata = str_eq(name, S(".amdgpu_metadata"));
    return emit(reader, out, ASM_DIRECTIVE, name, operands);
  }
  // Every mnemonic is a family, an underscore and an operation, which other output is not.
  bool is_mnemonic = char_is_lower(name.ptr[0]) && str_find_char(name, '_') != STR_NONE;
  return is_mnemonic && emit(reader, out, ASM_INSTRUCTION, name, operands);
}

// A `::` belongs to a mnemonic, as in `ld.global.L1::evict_last`; a single `:` ends a label.
static Str take_ptx_name(Str *line) {
  const char *start = line->ptr;
  do
    str_take_while(line, char_is_symbol);
  while (str_eat(line, S("::")));
  return str_between(start, line->ptr);
}

static Str take_ptx_operands(AsmReader *reader) {
  Str operands = str_before(reader->line, ';');
  size_t comment = str_find_char(operands, '/');
  if (comment != STR_NONE && str_starts(str_drop(operands, comment), S("//"))) {
    reader->in_instruction = true;
    return str_head(take_rest_of_line(reader), comment);
  }
  reader->in_instruction = operands.len == reader->line.len;
  reader->line = str_drop(reader->line, operands.len + 1);
  return operands;
}

// Inline assembly puts several statements on one line, and a call spreads over several lines.
// statement ::= `{` | `}` | label | directive | (`@` `!`? predicate)? mnemonic operands `;`
static bool next_ptx(AsmReader *reader, AsmStatement *out) {
  Str *line = &reader->line;
  if (reader->in_instruction) {
    take_ptx_operands(reader);
    return false;
  }
  if (str_eat(line, S("{")) || str_eat(line, S("}")) || str_eat(line, S(";")))
    return false;
  if (str_starts(*line, S("// begin inline asm")) || str_starts(*line, S("// end inline asm")))
    reader->in_inline_asm = line->ptr[3] == 'b';
  if (line->ptr[0] == '@') {
    reader->guard = str_take_while(line, char_is_not_space);
    return false;
  }
  Str name = take_ptx_name(line);
  if (name.len && str_eat(line, S(":")))
    return emit(reader, out, ASM_LABEL, name, (Str){0});
  if (name.len && name.ptr[0] == '.') {
    bool is_declaration = str_eq(name, S(".reg")) || str_eq(name, S(".param"));
    Str operands = is_declaration ? str_before(*line, ';') : *line;
    *line = str_drop(*line, operands.len);
    return emit(reader, out, ASM_DIRECTIVE, name, operands);
  }
  // An instruction without a dot, such as `ret;`, ends on its line. Other output does not.
  bool is_mnemonic = name.len && char_is_lower(name.ptr[0]) &&
                     (!line->len || char_is_space(line->ptr[0]) || line->ptr[0] == ';') &&
                     (str_starts(name, S("call")) || str_find_char(*line, ';') != STR_NONE ||
                      (str_find_char(name, '.') != STR_NONE &&
                       (!str_trim(*line).len || str_find_char(*line, ',') != STR_NONE)));
  if (is_mnemonic)
    return emit(reader, out, ASM_INSTRUCTION, name, take_ptx_operands(reader));
  take_rest_of_line(reader);
  return false;
}

// Triton's own listing begins each line with control codes such as `--:-:1:Y:2`.
static bool eat_control_codes(Str *line) {
  Str rest = *line;
  if (str_count_char(str_take_while(&rest, char_is_not_space), ':') != 4)
    return false;
  *line = rest;
  return true;
}

// line ::= (`/*` address `*/` | control-codes) (`@` predicate)? mnemonic operands `;`
static bool next_sass(AsmReader *reader, AsmStatement *out) {
  Str line = take_rest_of_line(reader);
  if (str_eat(&line, S("//##")))
    return emit(reader, out, ASM_DIRECTIVE, S("//##"), line);
  if (str_starts(line, S("/*"))) {
    line = str_after(line, S("*/"));
  } else if (!eat_control_codes(&line)) {
    Str name = str_take_while(&line, char_is_symbol);
    if (str_starts(str_trim_left(line), S(":")))
      return emit(reader, out, ASM_LABEL, name, str_drop(str_trim_left(line), 1));
    return str_starts(name, S(".")) && emit(reader, out, ASM_DIRECTIVE, name, line);
  }
  line = str_trim_left(line);
  bool never_runs = str_starts(line, S("@!PT ")) || str_starts(line, S("@!UPT "));
  if (str_starts(line, S("@")) || str_starts(line, S("{"))) {
    Str word = str_take_while(&line, char_is_not_space);
    reader->guard = word.ptr[0] == '@' ? word : (Str){0};
    line = str_trim_left(line);
  }
  Str name = str_take_while(&line, char_is_symbol);
  if (!name.len || !char_is_upper(name.ptr[0]))
    return false;
  emit(reader, out, ASM_INSTRUCTION, name, str_before(line, ';'));
  // A product that goes to the zero register marks the end of a group of them.
  out->is_filler = never_runs || str_starts(line, S(" RZ, gdesc"));
  return true;
}

static unsigned filter_bit(const char *start) {
  return (((unsigned char)start[0] * 31U + (unsigned char)start[1]) * 31U +
          (unsigned char)start[2]) %
         4096;
}

void asm_filter_add(AsmFilter *filter, Str start) {
  filter->bits[filter_bit(start.ptr) / 64] |= (uint64_t)1 << filter_bit(start.ptr) % 64;
}

// Compilers indent an instruction or directive with one tab, and give it a line of its own. A line
// of any other form, as inline assembly may have, takes the slow way.
static bool is_unwanted(const AsmReader *reader, Str line) {
  if (line.len < 4 || line.ptr[0] != '\t' || reader->in_metadata || reader->in_instruction)
    return false;
  if (line.ptr[1] == '.')
    return line.ptr[2] == 'l' || line.ptr[2] == 'b'; // .loc, .long, .b8 and .byte
  unsigned bit = filter_bit(line.ptr + 1);
  if (!char_is_lower(line.ptr[1]) || (reader->wanted->bits[bit / 64] >> bit % 64 & 1))
    return false;
  return reader->isa == ISA_AMDGCN
             ? line.ptr[2] == '_'
             : str_find_char(line, ';') == line.len - 1 && str_find_char(line, ':') == STR_NONE;
}

bool asm_next(AsmReader *reader, AsmStatement *statement) {
  for (;;) {
    reader->line = str_trim_left(reader->line);
    if (!reader->line.len) {
      if (!str_next_line(&reader->rest, &reader->line))
        return false;
      reader->line_number++;
      if (reader->wanted && is_unwanted(reader, reader->line))
        reader->line.len = 0;
    } else if (reader->isa == ISA_PTX      ? next_ptx(reader, statement)
               : reader->isa == ISA_AMDGCN ? next_amdgcn(reader, statement)
                                           : next_sass(reader, statement)) {
      return true;
    }
  }
}

unsigned asm_immediate(Str operand) {
  operand = str_trim_left(operand);
  unsigned base = str_eat(&operand, S("0x")) ? 16 : 10, value = 0;
  Str digits = str_take_while(&operand, char_is_word);
  for (size_t i = 0; i < digits.len; i++) {
    unsigned digit = (unsigned)char_hex_value(digits.ptr[i]);
    value = value * base + digit;
    if (digit >= base || value > UINT16_MAX)
      return 0;
  }
  return value;
}

bool asm_is_complete(Isa isa, Str text) {
  enum { USUAL_TAIL = 256 };
  static const Str end_of_metadata = S_INIT(".end_amdgpu_metadata");
  switch (isa) {
  case ISA_PTX:
    return str_contains(str_after(text, S(".entry")), S("\n}"));
  case ISA_AMDGCN:
    return str_contains(str_drop(text, text.len - MIN(text.len, USUAL_TAIL)), end_of_metadata) ||
           str_contains(text, end_of_metadata);
  default:
    return str_contains(text, S("EXIT"));
  }
}
