#include "io/elf.h"

#include <elf.h>

static Str range(Str bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.len && size <= bytes.len - offset ? str_head(str_drop(bytes, offset), size)
                                                           : (Str){0};
}

static bool copy_at(Str bytes, uint64_t offset, void *out, size_t size) {
  Str found = range(bytes, offset, size);
  if (found.len)
    memcpy(out, found.ptr, size);
  return found.len;
}

static Str name_at(Str names, uint32_t offset) {
  return str_before(str_drop(names, offset), '\0');
}

static bool section_header(const Elf *elf, size_t index, Elf64_Shdr *header) {
  return copy_at(elf->section_table, index * sizeof *header, header, sizeof *header);
}

bool elf_open(Elf *elf, Str bytes) {
  Elf64_Ehdr header;
  if (!str_starts(bytes, S(ELFMAG)) || !copy_at(bytes, 0, &header, sizeof header) ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
    return false;
  *elf = (Elf){.bytes = bytes,
               .machine = header.e_machine,
               .abi_version = header.e_ident[EI_ABIVERSION],
               .flags = header.e_flags,
               .section_table = range(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr))};
  Elf64_Shdr names;
  if (section_header(elf, header.e_shstrndx, &names))
    elf->section_names = range(bytes, names.sh_offset, names.sh_size);
  return true;
}

Str elf_section(const Elf *elf, Str name) {
  Elf64_Shdr header;
  for (size_t i = 0; section_header(elf, i, &header); i++) {
    Str candidate = str_head(str_drop(elf->section_names, header.sh_name), name.len + 1);
    if (str_eq(name_at(candidate, 0), name))
      return range(elf->bytes, header.sh_offset, header.sh_size);
  }
  return (Str){0};
}

ElfSymbols elf_symbols(const Elf *elf) {
  return (ElfSymbols){elf_section(elf, S(".symtab")), elf_section(elf, S(".strtab"))};
}

bool elf_symbol(ElfSymbols symbols, uint32_t index, ElfSymbol *symbol) {
  Elf64_Sym entry;
  if (!copy_at(symbols.table, (uint64_t)index * sizeof entry, &entry, sizeof entry))
    return false;
  *symbol = (ElfSymbol){.name = name_at(symbols.names, entry.st_name),
                        .is_function = ELF64_ST_TYPE(entry.st_info) == STT_FUNC,
                        .is_global = ELF64_ST_BIND(entry.st_info) == STB_GLOBAL,
                        .other = entry.st_other};
  return true;
}
