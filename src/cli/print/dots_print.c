#include "analysis/cost/dot_text.h"
#include "cli/places.h"
#include "cli/print/kernel_print.h"
#include "cli/print/prose.h"

void print_dots(Term *out, KernelView *view) {
  const CostedDots *dots = dots_of(view);
  if (!dots || !dots->count)
    return;
  Arena *arena = view_arena(view);
  Interner shown = {0}; // unrolling and pipelining copy a dot
  term_printf(out, STYLE_BOLD, "\nDots\n");
  VEC_EACH (const CostedDot, dot, dots) {
    Str place = place_or_line(view, dot->source, STAGE_TTGIR, dot->ir_line);
    Str why = dot_why(arena, dot), waste = dot_waste(arena, dot);
    Str key = arena_printf(arena, "%s\n%.*s\n%.*s\n%.*s", place.ptr, STR_ARG(dot->used.name),
                           STR_ARG(why), STR_ARG(waste));
    if (!intern_is_new(arena, &shown, key))
      continue;
    bool falls_short = dot->best.name.len && !str_eq(dot->used.name, dot->best.name);
    term_spaces(out, 2);
    term_text(out, STYLE_PLACE, place);
    term_spaces(out, 2);
    term_line(out, falls_short ? STYLE_BAD : STYLE_PLAIN, str_or(dot->used.name, S("n/a")));
    prose_field(out, "best", STYLE_PLAIN, falls_short ? dot->best.name : (Str){0});
    prose_field(out, "why", STYLE_PLAIN, why);
    prose_field(out, "also", STYLE_PLAIN, waste);
  }
}
