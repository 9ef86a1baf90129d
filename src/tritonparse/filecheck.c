#include "tritonparse/filecheck.h"

#include "base/buf.h"
#include "base/keyed.h"

#include <regex.h>

enum { MAX_GROUPS = 32 };

typedef enum { CHECK, LABEL, NEXT, SAME, NOT, DAG, COUNT, KIND_COUNT } Kind;

typedef struct {
  Kind kind; // KIND_COUNT if it is unknown
  uint32_t repeats;
  Str pattern;
} Directive;

typedef struct {
  Arena *arena;
  Keyed values; // of Str
} Variables;

static Directive parse_directive(Str line) {
  static const Str suffixes[KIND_COUNT] = {S_INIT(":"),      S_INIT("-LABEL:"), S_INIT("-NEXT:"),
                                           S_INIT("-SAME:"), S_INIT("-NOT:"),   S_INIT("-DAG:"),
                                           S_INIT("-COUNT-")};
  Directive directive = {.repeats = 1};
  str_eat(&line, S("CHECK"));
  while (directive.kind < KIND_COUNT && !str_eat(&line, suffixes[directive.kind]))
    directive.kind++;
  if (directive.kind == COUNT &&
      !(str_take_u32(&line, &directive.repeats) && str_eat(&line, S(":"))))
    directive.kind = KIND_COUNT;
  directive.pattern = str_trim(line);
  return directive;
}

StrVec filecheck_directives(Arena *arena, Str script) {
  StrVec lines = {0};
  for (Str line; str_next_line(&script, &line);)
    if (str_starts(str_trim(line), S("CHECK")))
      VEC_PUSH(arena, &lines, str_trim(line));
  return lines;
}

// Any run of blanks matches any other.
static void add_literal(Buf *regex, Str text) {
  for (size_t i = 0; i < text.len; i++) {
    if (char_is_space(text.ptr[i])) {
      buf_add(regex, i && char_is_space(text.ptr[i - 1]) ? S("") : S("[ \t]+"));
    } else {
      buf_add(regex, strchr("\\^$.|?*+()[{", text.ptr[i]) ? S("\\") : S(""));
      buf_add_char(regex, text.ptr[i]);
    }
  }
}

// Returns the number of groups that it opens.
static uint32_t add_group(Buf *regex, Str inside) {
  uint32_t groups = 1;
  for (size_t i = 0; i < inside.len; i += inside.ptr[i] == '\\' ? 2 : 1)
    groups += inside.ptr[i] == '(';
  buf_printf(regex, "(%.*s)", STR_ARG(inside));
  return groups;
}

// Takes the text up to `close`, which a bracket expression's own `]` may precede.
static Str take_until(Str *rest, Str close) {
  size_t end = MIN(str_find(*rest, close), rest->len);
  while (end + 2 < rest->len && rest->ptr[end + 2] == close.ptr[0])
    end++;
  Str inside = str_head(*rest, end);
  *rest = str_drop(*rest, end + close.len);
  return inside;
}

static Str *variable(Variables *variables, Str name) {
  return keyed_at(variables->arena, &variables->values, name, sizeof(Str));
}

// `defined` gets the name that each group defines, if any.
static const char *to_regex(Variables *variables, Str pattern, Str defined[MAX_GROUPS]) {
  Buf regex = {0};
  for (uint32_t group = 1; pattern.len;) {
    size_t plain = MIN(str_find(pattern, S("{{")), str_find(pattern, S("[[")));
    add_literal(&regex, str_head(pattern, plain));
    pattern = str_drop(pattern, plain);
    if (str_eat(&pattern, S("{{"))) {
      group += add_group(&regex, take_until(&pattern, S("}}")));
    } else if (str_eat(&pattern, S("[["))) {
      Str inside = take_until(&pattern, S("]]")), expression = str_after(inside, S(":"));
      if (expression.ptr && group < MAX_GROUPS)
        defined[group] = str_before(inside, ':');
      if (expression.ptr)
        group += add_group(&regex, expression);
      else
        add_literal(&regex, *variable(variables, inside));
    }
  }
  return buf_finish(&regex, variables->arena).ptr;
}

static Str matched(Str text, regmatch_t match) {
  return match.rm_so < 0 ? (Str){0} : str_between(text.ptr + match.rm_so, text.ptr + match.rm_eo);
}

static bool search(const char *expression, Str text, regmatch_t groups[MAX_GROUPS]) {
  regex_t regex;
  if (!text.ptr || regcomp(&regex, expression, REG_EXTENDED | REG_NEWLINE) != 0)
    return false;
  groups[0] = (regmatch_t){0, (regoff_t)MIN(text.len, INT32_MAX)};
  bool found = regexec(&regex, text.ptr, MAX_GROUPS, groups, REG_STARTEND) == 0;
  regfree(&regex);
  return found;
}

static bool is_plain(Str pattern) {
  return !str_contains(pattern, S("{{")) && !str_contains(pattern, S("[[")) &&
         !str_contains(pattern, S("  ")) && !str_contains(pattern, S("\t"));
}

// The zero Str if there is no match.
static Str find(Variables *variables, Str pattern, Str text) {
  if (is_plain(pattern)) {
    size_t at = str_find(text, pattern);
    return at == STR_NONE ? (Str){0} : (Str){text.ptr + at, pattern.len};
  }
  Str defined[MAX_GROUPS] = {0};
  regmatch_t groups[MAX_GROUPS];
  if (!search(to_regex(variables, pattern, defined), text, groups))
    return (Str){0};
  for (size_t i = 1; i < MAX_GROUPS; i++)
    if (defined[i].len)
      *variable(variables, defined[i]) = matched(text, groups[i]);
  return matched(text, groups[0]);
}

Str filecheck_fault(Arena *arena, Str line) {
  Directive directive = parse_directive(line);
  if (directive.kind == KIND_COUNT || str_contains(directive.pattern, S("[[#")))
    return S("irlens does not know this form of directive");
  if (!directive.pattern.len)
    return S("its pattern is empty");
  Str defined[MAX_GROUPS] = {0};
  regex_t regex;
  if (regcomp(&regex, to_regex(&(Variables){arena}, directive.pattern, defined), REG_EXTENDED) != 0)
    return S("its regular expression is not valid");
  regfree(&regex);
  return (Str){0};
}

// From the start of the first repeat to the end of the last; the zero Str if it does not hold.
static Str match_directive(Variables *variables, Directive directive, Str rest) {
  Str all = {rest.ptr, 0};
  for (uint32_t i = 0; i < directive.repeats; i++) {
    Str match = find(variables, directive.pattern, str_between(str_end(all), str_end(rest)));
    if (!match.ptr)
      return match;
    all = str_between(i ? all.ptr : match.ptr, str_end(match));
    if (!match.len)
      break;
  }
  size_t newlines = str_count_char(str_between(rest.ptr, all.ptr), '\n');
  bool misplaced =
      (directive.kind == NEXT && newlines != 1) || (directive.kind == SAME && newlines);
  return misplaced ? (Str){0} : all;
}

// The first of the CHECK-NOT lines that matches in `gap`.
static Str find_forbidden(Variables *variables, const Str *first, const Str *end, Str gap) {
  for (const Str *line = first; line < end; line++)
    if (find(variables, parse_directive(*line).pattern, gap).ptr)
      return *line;
  return (Str){0};
}

// The members of a run of CHECK-DAG all search from where the run began.
Str filecheck_run(Arena *arena, const StrVec *directives, Str text) {
  Variables variables = {arena};
  const char *reached = text.ptr, *run_start = NULL;
  const Str *forbidden = directives->items;
  VEC_EACH (const Str, line, directives) {
    Directive directive = parse_directive(*line);
    run_start = directive.kind != DAG ? NULL : run_start ? run_start : reached;
    if (directive.kind == NOT)
      continue;
    const char *from = run_start ? run_start : reached;
    Str match = match_directive(&variables, directive, str_between(from, str_end(text)));
    Str failed = match.ptr
                     ? find_forbidden(&variables, forbidden, line, str_between(from, match.ptr))
                     : *line;
    if (failed.ptr)
      return failed;
    reached = MAX(reached, str_end(match));
    forbidden = line + 1;
  }
  return directives->count ? find_forbidden(&variables, forbidden, VEC_LAST(directives) + 1,
                                            str_between(reached, str_end(text)))
                           : (Str){0};
}

// POSIX has no \d, no lazy repeat and no group that does not capture.
Str regex_group(Arena *arena, Str pattern, uint32_t group, Str text) {
  Buf regex = {0};
  bool in_brackets = false;
  for (uint32_t opened = 0; pattern.len;) {
    if (str_eat(&pattern, S("\\d"))) {
      buf_add(&regex, in_brackets ? S("0-9") : S("[0-9]"));
    } else if (str_eat(&pattern, S("(?:"))) {
      group += ++opened <= group;
      buf_add_char(&regex, '(');
    } else {
      char c = pattern.ptr[0];
      opened += c == '(' && !in_brackets;
      in_brackets = c == '[' || (in_brackets && c != ']');
      buf_add(&regex, str_head(pattern, c == '\\' ? 2 : 1));
      pattern = str_drop(pattern, c == '\\' ? 2 : 1);
      if (c == '*' || c == '+')
        str_eat(&pattern, S("?"));
    }
  }
  regmatch_t groups[MAX_GROUPS];
  bool found = search(buf_finish(&regex, arena).ptr, text, groups) && group < MAX_GROUPS;
  return found ? matched(text, groups[group]) : (Str){0};
}
