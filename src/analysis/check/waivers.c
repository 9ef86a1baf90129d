#include "analysis/check/waivers.h"

#include "base/chars.h"
#include "model/view_python.h"
#include "python/comments.h"

#include <fnmatch.h>

static bool is_glob_char(char c) {
  return char_is_word(c) || (unsigned char)c >= 0x80 || (c && strchr("*?[]!-", c));
}

bool glob_matches(Arena *arena, Str glob, Str name) {
  return !glob.len || fnmatch(glob.ptr, arena_str(arena, name).ptr, 0) == 0;
}

bool waivers_add(Arena *arena, Exemptions *waivers, Str text, Str kernels, Frame written) {
  Exemption waiver = {.text = text, .written = written, .kernels = kernels};
  Str head = str_before(text, ':'), tail = str_after(text, S(":"));
  uint32_t known = waivers->count;
  if (line_query_parse(text, &waiver.from)) {
    waiver.last_line = waiver.from.line;
    VEC_PUSH(arena, waivers, waiver);
    return true;
  }
  // A bare word may be a kernel's name as well as a cause's.
  if (!kernels.len && str_is_all(head, is_glob_char) &&
      (!tail.ptr || str_is_all(tail, char_is_word)))
    VEC_PUSH(arena, waivers, (Exemption){tail, .text = text, written, arena_str(arena, head)});
  if (str_is_all(text, char_is_word) || (kernels.len && str_eq(text, S("*")))) {
    waiver.what = str_eq(text, S("*")) ? (Str){0} : text;
    VEC_PUSH(arena, waivers, waiver);
  }
  return waivers->count > known;
}

Exemptions waivers_for(Arena *arena, const Exemptions *waivers, Str name) {
  Exemptions exemptions = {0};
  VEC_EACH (const Exemption, waiver, waivers)
    if (glob_matches(arena, waiver->kernels, name))
      VEC_PUSH(arena, &exemptions, *waiver);
  return exemptions;
}

// What follows `# irlens:`, up to any next `#`. The zero Str if the comment has no such part.
static Str directive_in(Str comment) {
  for (Str rest = comment; (rest = str_after(rest, S("#"))).ptr;) {
    Str text = str_trim_left(rest);
    if (!str_eat(&text, S("irlens")))
      continue;
    text = str_trim_left(text);
    if (str_eat(&text, S(":")))
      return str_trim(str_before(text, '#'));
  }
  return (Str){0};
}

// waiver ::= `ignore` (`[` kind (`,` kind)* `]` reason | (`-` reason)?)
// Empty for anything else: `ignore spills` must not waive all.
static Str kinds_in(Str directive) {
  if (!str_eat(&directive, S("ignore")))
    return (Str){0};
  Str rest = str_trim_left(directive);
  if (str_eat(&rest, S("[")))
    return str_trim(str_before(rest, ']'));
  return !rest.len || (rest.len < directive.len && str_starts(rest, S("-"))) ? S("*") : (Str){0};
}

static void add_comments(Arena *arena, KernelView *view, const Outline *outline,
                         const PyFunction *function, Exemptions *exemptions) {
  Frame definition = view_definition(view);
  Str path = arena_str(arena, outline->module->path);
  bool is_kernel =
      str_eq(definition.file, path) && outline_function(outline, definition.line) == function;
  PyComments comments = python_comments(view_arena(view), outline, function);
  VEC_EACH (const PyComment, comment, &comments) {
    bool is_head = comment->statement <= function->def;
    uint32_t first = (is_head ? function->head : comment->statement)->number;
    uint32_t last = py_last_number(is_head ? function->last : comment->statement);
    LineQuery from = {path, outline->text.first_line + first};
    Frame written = {path, comment->line, NO_COLUMN};
    Str directive = directive_in(comment->text), kinds = kinds_in(directive);
    if (directive.len && !kinds.len) // it is of no kind, so it is reported
      VEC_PUSH(arena, exemptions,
               (Exemption){S("?"), .text = arena_str(arena, directive), written});
    for (Str kind; str_next(&kinds, ',', &kind);) {
      kind = arena_str(arena, str_trim(kind));
      bool is_any = str_eq(kind, S("*"));
      if (kind.len)
        VEC_PUSH(
            arena, exemptions,
            (Exemption){is_any ? (Str){0} : kind, is_head && is_kernel ? (LineQuery){0} : from,
                        outline->text.first_line + last,
                        .text = is_any ? S("ignore") : arena_printf(arena, "ignore[%s]", kind.ptr),
                        written});
    }
  }
}

// The first stage that has locations names every function that became a part of the kernel.
static const SourceMap *earliest_map(KernelView *view) {
  for (Stage stage = STAGE_TTIR; stage < STAGE_COUNT; stage++) {
    const SourceMap *map = view_map(view, stage);
    if (map && map->sources.count > 1)
      return map;
  }
  return NULL;
}

Exemptions waivers_of_kernel(Arena *arena, const Exemptions *waivers, KernelView *view) {
  Exemptions exemptions = waivers_for(arena, waivers, view_kernel(view)->name);
  const SourceMap *map = earliest_map(view);
  Interner seen = {0};
  for (uint32_t i = 0; map && i < map->sources.count; i++)
    for (uint32_t j = 0; j < map->sources.items[i].count; j++) {
      const Frame *frame = &map->sources.items[i].frames[j];
      const Outline *outline =
          source_is_library(frame->file) ? NULL : view_outline(view, frame->file);
      const PyFunction *function = outline ? outline_function(outline, frame->line) : NULL;
      if (function &&
          intern_is_new(view_arena(view), &seen, (Str){(const char *)&function, sizeof function}))
        add_comments(arena, view, outline, function, &exemptions);
    }
  return exemptions;
}

static Str waiver_key(Arena *arena, const Exemption *waiver) {
  return arena_printf(arena, "%.*s:%u %.*s", STR_ARG(waiver->written.file), waiver->written.line,
                      STR_ARG(waiver->text));
}

Exemptions waivers_unused(Arena *arena, const Exemptions *all) {
  Interner settled = {0};
  VEC_EACH (const Exemption, each, all)
    if (each->was_used)
      intern(arena, &settled, waiver_key(arena, each));
  Exemptions unused = {0};
  VEC_EACH (const Exemption, each, all)
    if (intern_is_new(arena, &settled, waiver_key(arena, each)))
      VEC_PUSH(arena, &unused, *each);
  return unused;
}
