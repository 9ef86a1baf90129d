#include "ir/dwarf_line.h"

#include "io/bytes.h"
#include "io/file.h"

// From the DWARF 4 standard, sections 6.2.4 and 6.2.5.
enum {
  OP_EXTENDED,
  OP_COPY,
  OP_ADVANCE_PC,
  OP_ADVANCE_LINE,
  OP_SET_FILE,
  OP_CONST_ADD_PC = 8,
  OP_FIXED_ADVANCE_PC,
};
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS };

typedef struct {
  uint64_t step; // of the address
  int64_t line_base;
  uint64_t line_range, opcode_base;
  Str operand_counts;
  StrVec files;
} Header;

// Leaves `unit` at the program.
static bool read_header(Arena *arena, ByteReader *unit, Header *header) {
  uint64_t version = bytes_uint(unit, 2), length = bytes_uint(unit, 4);
  ByteReader reader = {.rest = bytes_take(unit, length)};
  header->step = bytes_uint(&reader, 1);
  bytes_take(&reader, version >= 4 ? 2 : 1);
  uint64_t base = bytes_uint(&reader, 1);
  header->line_base = (int64_t)base - (base > INT8_MAX ? 256 : 0);
  header->line_range = bytes_uint(&reader, 1);
  header->opcode_base = bytes_uint(&reader, 1);
  header->operand_counts = bytes_take(&reader, header->opcode_base - 1);
  StrVec folders = {0};
  for (Str folder; (folder = bytes_cstring(&reader)).len;)
    VEC_PUSH(arena, &folders, folder);
  for (Str name; (name = bytes_cstring(&reader)).len;) {
    uint64_t folder = bytes_uleb128(&reader) - 1;
    bytes_uleb128(&reader); // time
    bytes_uleb128(&reader); // size
    VEC_PUSH(arena, &header->files,
             folder < folders.count ? path_join(arena, folders.items[folder], name) : name);
  }
  return version >= 2 && version <= 4 && header->line_range && header->opcode_base;
}

LineRows dwarf_line_rows(Arena *arena, Str section) {
  ByteReader all = {.rest = section};
  ByteReader program = {.rest = bytes_take(&all, bytes_uint(&all, 4))};
  Header h = {0};
  LineRows rows = {0};
  if (!read_header(arena, &program, &h))
    return rows;
  uint64_t address = 0, line = 1, file = 1;
  while (program.rest.len) {
    uint64_t opcode = bytes_uint(&program, 1);
    if (opcode >= h.opcode_base) {
      address += (opcode - h.opcode_base) / h.line_range * h.step;
      line += (uint64_t)h.line_base + (opcode - h.opcode_base) % h.line_range;
    } else if (opcode == OP_EXTENDED) {
      ByteReader body = {.rest = bytes_take(&program, bytes_uleb128(&program))};
      uint64_t kind = bytes_uint(&body, 1);
      if (kind == EXTENDED_END_SEQUENCE)
        break;
      if (kind == EXTENDED_SET_ADDRESS)
        address = bytes_uint(&body, MIN(body.rest.len, 8));
    } else if (opcode == OP_ADVANCE_PC) {
      address += bytes_uleb128(&program) * h.step;
    } else if (opcode == OP_ADVANCE_LINE) {
      line += (uint64_t)bytes_sleb128(&program);
    } else if (opcode == OP_SET_FILE) {
      file = bytes_uleb128(&program);
    } else if (opcode == OP_CONST_ADD_PC) {
      address += (255 - h.opcode_base) / h.line_range * h.step;
    } else if (opcode == OP_FIXED_ADVANCE_PC) {
      address += bytes_uint(&program, 2);
    } else if (opcode - 1 < h.operand_counts.len) {
      for (unsigned left = (uint8_t)h.operand_counts.ptr[opcode - 1]; left; left--)
        bytes_uleb128(&program);
    }
    if (opcode >= h.opcode_base || opcode == OP_COPY)
      VEC_PUSH(arena, &rows,
               (LineRow){address, file - 1 < h.files.count ? h.files.items[file - 1] : (Str){0},
                         (uint32_t)line});
  }
  return rows;
}
