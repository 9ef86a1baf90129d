#include "model/log/dump_header.h"

#include "model/log/pass_names.h"

static bool eat_kind(Str *s, DumpHeader *header) {
  bool before = str_eat(s, S("Before "));
  header->kind = before ? DUMP_BEFORE : DUMP_AFTER;
  return before || str_eat(s, S("After "));
}

// Takes a final ` (argument)` from *s. The names of LLVM's passes may hold brackets too.
static Str take_argument(Str *s) {
  size_t open = str_find_last_char(*s, '(');
  if (open == STR_NONE || !open || s->ptr[open - 1] != ' ' || !str_ends(*s, S(")")))
    return (Str){0};
  Str argument = {s->ptr + open + 1, s->len - open - 2};
  s->len = open - 1;
  return argument;
}

// scope ::= ` ('` op `' operation` (`: @` symbol)? `)`
static void take_scope(Str *s, DumpHeader *header) {
  size_t end = str_find(*s, S("' operation"));
  size_t quote = end == STR_NONE ? STR_NONE : str_find_last_char(str_head(*s, end), '\'');
  if (quote == STR_NONE || !str_ends(str_head(*s, quote), S(" (")) || !str_eat_end(s, S(")")))
    return;
  header->scope_op = str_drop(str_head(*s, end), quote + 1);
  header->symbol = str_after(str_drop(*s, end), S(": @"));
  s->len = quote - 2;
}

// mlir ::= kind name ` Failed`? (` (` argument `)` | `: ` argument (`{` options `}`)?)? scope?
//          ` //----- //`
static bool parse_mlir(Str s, DumpHeader *header) {
  if (!eat_kind(&s, header) || !(str_eat_end(&s, S(" //----- //")) || str_eat_end(&s, S(" ***"))))
    return false;
  take_scope(&s, header);
  size_t colon = str_find(s, S(": "));
  if (colon != STR_NONE) {
    Str pipeline = str_drop(s, colon + 2);
    header->argument = str_before(pipeline, '{');
    if (str_eat_end(&pipeline, S("}")))
      header->options = str_trim(str_after(pipeline, S("{")));
    if (str_starts(header->argument, S("unknown<")))
      header->argument = (Str){0};
    s.len = colon;
  } else {
    header->argument = take_argument(&s);
  }
  if (str_eat_end(&s, S(" Failed")))
    header->kind = DUMP_FAILED;
  header->name = s;
  return true;
}

// llvm ::= kind name (` on ` unit | ` (` argument `)`) ` ***` `:`? | `At Start ***`
static bool parse_llvm(Str s, DumpHeader *header) {
  Str glued = str_after(s, S(" ***"));
  if (str_starts(glued, S("; ")) || str_starts(glued, S("define "))) {
    header->glued = glued.len;
    s.len -= glued.len;
  }
  header->syntax = str_eat_end(&s, S(":")) ? DIFF_MACHINE : DIFF_LLVM;
  if (!str_eat_end(&s, S(" ***")))
    return false;
  if (str_eq(s, S("At Start"))) {
    header->kind = DUMP_START;
    return true;
  }
  if (!eat_kind(&s, header))
    return false;
  header->unchanged = str_eat_end(&s, S(" omitted because no change"));
  str_eat_end(&s, S(" filtered out"));
  str_eat_end(&s, S(" (invalidated)"));

  // The old pass manager's names are phrases, which may hold " on ". The new one's are classes.
  size_t on = str_find(s, S(" on "));
  if (on != STR_NONE && !str_contains(str_before(str_head(s, on), '<'), S(" "))) {
    header->symbol = str_drop(s, on + strlen(" on "));
    if (str_eq(header->symbol, S("[module]")))
      header->symbol = (Str){0};
    else if (str_eat(&header->symbol, S("(")))
      str_eat_end(&header->symbol, S(")"));
    header->name = str_head(s, on);
    header->argument = llvm_pass_argument(header->name);
  } else {
    header->argument = take_argument(&s);
    header->name = s;
  }
  return true;
}

bool dump_header_parse(Str line, DumpHeader *header) {
  size_t at = str_find(line, S(" IR Dump "));
  if (at == STR_NONE)
    return false;
  Str before = str_head(line, at), after = str_trim(str_drop(line, at + strlen(" IR Dump ")));
  *header = (DumpHeader){0};
  bool parsed = false;
  if (str_eat_end(&before, S("// -----//")) || str_eat_end(&before, S("// ***"))) {
    parsed = parse_mlir(after, header);
  } else if (str_eat_end(&before, S("***"))) {
    if (!str_eat_end(&before, S("; ")))
      str_eat_end(&before, S("# "));
    parsed = parse_llvm(after, header);
  } else if (str_ends(before, S(" internal")) && str_eat(&after, S("After: "))) {
    before = str_head(before, str_find(before, S("// -----// ")));
    *header = (DumpHeader){.kind = DUMP_STEP, .name = after};
    parsed = before.len < at;
  }
  header->column = before.len;
  return parsed;
}
