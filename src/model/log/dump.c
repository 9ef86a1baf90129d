#include "model/log/dump.h"

void unit_name(DumpIndex *index, Unit *unit, Str op, Str symbol) {
  str_eat(&op, S("builtin."));
  unit->is_module = str_eq(op, S("module"));
  unit->is_function = str_ends(op, S("func")) || str_ends(op, S("initializer"));
  unit->is_nameless = !symbol.len;
  Buf key = {0};
  buf_printf(&key, "%.*s @%.*s", STR_ARG(op), STR_ARG(symbol));
  unit->key = intern(index->arena, &index->keys, buf_str(&key));
  buf_free(&key);
}

Str unit_symbol(const DumpIndex *index, uint32_t unit) {
  return str_after(index->keys.texts.items[index->units.items[unit].key], S("@"));
}

uint32_t unit_first_function(const DumpIndex *index, uint32_t unit) {
  for (uint32_t i = unit; i < index->units.items[unit].after; i++)
    if (index->units.items[i].is_function)
      return i;
  return NO_INDEX;
}
