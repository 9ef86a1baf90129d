// The sections and symbols of a 64-bit little-endian ELF file, such as a cubin or an hsaco.
#pragma once

#include "io/bytes.h"

enum { ELF_MACHINE_CUDA = 190, ELF_MACHINE_AMDGPU = 224 };

typedef struct {
  Str bytes;
  uint16_t machine;
  uint8_t abi_version;
  uint32_t flags;
  Str section_table, section_names;
} Elf;

typedef struct {
  Str name;
  bool is_function, is_global;
  uint8_t other;
} ElfSymbol;

// False unless `bytes` begin with such a file's header. The sections may still be cut off.
bool elf_open(Elf *elf, Str bytes);
// The zero Str if there is no such section, or it lies outside the file.
Str elf_section(const Elf *elf, Str name);

typedef struct {
  Str table, names;
} ElfSymbols;

ElfSymbols elf_symbols(const Elf *elf);
// False past the last symbol.
bool elf_symbol(ElfSymbols symbols, uint32_t index, ElfSymbol *symbol);
