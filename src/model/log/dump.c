#include "model/log/dump.h"

#include "base/chars.h"
#include "ir/llvm.h"

Unit unit_named(PassLog *log, Str op, Str symbol) {
  str_eat(&op, S("builtin."));
  Buf text = {0};
  buf_printf(&text, "%.*s @%.*s", STR_ARG(op), STR_ARG(symbol));
  uint32_t id = intern(log->arena, &log->unit_keys, buf_str(&text));
  buf_free(&text);
  Str key = log->unit_keys.texts.items[id];
  return (Unit){.key = key,
                .symbol = str_after(key, S("@")),
                .is_function = str_ends(op, S("func")) || str_ends(op, S("initializer")),
                .is_module = str_eq(op, S("module"))};
}

const Unit *unit_first_function(const Unit *unit) {
  for (const Unit *inner = unit; inner < unit + unit->size; inner++)
    if (inner->is_function)
      return inner;
  return NULL;
}

bool dump_line_is_foreign(DiffSyntax syntax, Str line) {
  if (char_is_space(line.ptr[0]) || str_starts(line, S("}")))
    return false;
  if (syntax == DIFF_LLVM)
    return !llvm_is_module_line(line) && !llvm_is_label_line(line);
  return !str_starts(line, S("//")) && !str_starts(line, S("{-#")) &&
         str_find_char(S("#!^%\")]>"), line.ptr[0]) == STR_NONE;
}

bool dump_line_begins_op(Str line) {
  if (str_starts(line, S("\"")) || str_starts(line, S("%")))
    return true;
  Str name = str_take_while(&line, char_is_dotted);
  bool is_name = str_contains(name, S(".")) ? char_is_alpha(name.ptr[0]) && !str_ends(name, S("."))
                                            : str_eq(name, S("module"));
  return is_name && (str_starts(line, S(" ")) || str_starts(line, S("(")));
}
