#include "cli/print/fix_print.h"

#include "analysis/launch/units.h"
#include "cli/places.h"

#include <math.h>
#include <unistd.h>

enum { INDENT = 2, MAX_PLACES = 3 };

void print_diff_of_patches(Term *out, const Patches *patches) {
  // `git apply` and `patch` pass over what comes before a diff.
  if (patches->diff.len && !patches->is_proved)
    term_printf(out, STYLE_WARNING, "Unverified: these patches have not been compiled.\n");
  if (!isatty(out->fd) && !out->color) {
    term_add_part(out, patches->diff);
    return;
  }
  for (Str rest = patches->diff, line; str_next_line(&rest, &line); term_newline(out)) {
    bool is_header = str_starts(line, S("--- ")) || str_starts(line, S("+++ "));
    Style style = is_header                   ? STYLE_BOLD
                  : str_starts(line, S("@@")) ? STYLE_PLACE
                  : str_starts(line, S("+"))  ? STYLE_GOOD
                  : str_starts(line, S("-"))  ? STYLE_BAD
                                              : STYLE_PLAIN;
    term_text(out, style, str_head(line, line.len - str_ends(line, S("\r"))));
  }
}

static void print_heading(Cli *cli, Term *out, const Model *model, const Complaint *complaint) {
  term_text(out, STYLE_BOLD, model->kernels.items[complaint->kernel].name);
  for (uint32_t i = 0; i < MIN(complaint->places.count, MAX_PLACES); i++) {
    term_text(out, STYLE_PLAIN, i ? S(", ") : S("  "));
    const Frame *place = &complaint->places.items[i];
    term_text(out, STYLE_PLACE,
              i && str_eq(place->file, place[-1].file)
                  ? arena_printf(&cli->arena, "%u", place->line)
                  : place_to_open(&cli->arena, model, place));
  }
  term_printf(out, STYLE_PLAIN, "%s  ", complaint->places.count > MAX_PLACES ? ", ..." : "");
  term_text(out, STYLE_PLAIN, complaint->title);
  term_printf(out, STYLE_DIM, "  (%s)\n",
              complaint->is_defect ? "defect" : severity_name(complaint->severity));
}

static void print_row(Term *out, const char *label, Style style, Str text) {
  term_spaces(out, INDENT);
  term_printf(out, STYLE_DIM, "%-10s", label);
  term_line(out, style, text);
}

static void add_figure(Buf *text, const char *label, Figure before, Figure after) {
  if (before.known && after.known && before.value != after.value)
    buf_item(text, ", ", "%s %lld -> %lld", label, (long long)before.value, (long long)after.value);
}

// Only what moved.
static Str effect_of(Arena *arena, const Patch *patch) {
  const Standing *before = patch->before, *after = standings_heaviest(patch->after);
  double then = standings_mean_us((Standings){patch->before, 1, 1});
  double now = standings_mean_us(patch->after);
  Frames places = patch_places(arena, patch);
  Buf text = {0};
  if (!isnan(then) && !isnan(now))
    buf_printf(&text, "estimated %s -> %s (%.2fx)", time_text(arena, then).ptr,
               time_text(arena, now).ptr, then / now);
  add_figure(&text, "bits", standing_bits(before, places), standing_bits(after, places));
  add_figure(&text, "buffer ops", before->buffer_ops, after->buffer_ops);
  add_figure(&text, "spills", before->spills, after->spills);
  add_figure(&text, "registers", before->registers, after->registers);
  add_figure(&text, "resident warps", before->warps, after->warps);
  add_figure(&text, "shared bytes", before->shared_bytes, after->shared_bytes);
  add_figure(&text, "pipelined loads", figure_of(before->loads_ahead),
             figure_of(after->loads_ahead));
  return buf_finish(&text, arena);
}

static Str safety_in_words(Arena *arena, const Patch *patch) {
  if (patch->safety == SAFETY_PROMISE)
    return arena_printf(arena, "promise: right only if %s",
                        changes_promise(arena, patch->changes).ptr);
  return patch->safety == SAFETY_GUARDED ? S("guarded: other launches compile as they do now")
                                         : S("always: the same results for every input");
}

static Str verdict_of(Arena *arena, const Patch *patch) {
  const Standing *before = patch->before, *after = standings_heaviest(patch->after);
  bool has_price = after && (after->blocks.value < before->blocks.value ||
                             after->shared_bytes.value > before->shared_bytes.value);
  if (has_price)
    return S("the finding is gone, which is worth the resources that it takes");
  return patch->variants == 1
             ? S("the finding is gone, and nothing got worse")
             : arena_printf(arena, "the finding is gone, and none of %u variants got worse",
                            patch->variants);
}

static void print_advice_row(Cli *cli, Term *out, const Complaint *complaint) {
  if (complaint->advice.len)
    print_row(out, "advice", STYLE_PLAIN,
              complaint->gain > 1 ? arena_printf(&cli->arena, "%s (estimated %.2fx)",
                                                 complaint->advice.ptr, complaint->gain)
                                  : complaint->advice);
}

static void print_patch(Cli *cli, Term *out, const Model *model, const Patch *patch) {
  Arena *arena = &cli->arena;
  VEC_EACH (const Complaint, complaint, &patch->complaints)
    if (complaint->kernel == patch->complaints.items->kernel)
      print_heading(cli, out, model, complaint);
  StrVec words = changes_in_words(arena, patch->changes);
  VEC_EACH (const Str, phrase, &words)
    print_row(out, phrase == words.items ? "patch" : "", STYLE_PLAIN, *phrase);
  print_row(out, "safety", patch->safety == SAFETY_PROMISE ? STYLE_WARNING : STYLE_PLAIN,
            safety_in_words(arena, patch));
  Str effect = patch->after.count ? effect_of(arena, patch) : (Str){0};
  if (effect.len)
    print_row(out, "effect", STYLE_PLAIN, effect);
  if (patch->is_verified)
    print_row(out, "verified", STYLE_GOOD, verdict_of(arena, patch));
  if (patch->why_not.len)
    print_row(out,
              patch->is_verified ? "left out"
              : patch->was_tried ? "rejected"
                                 : "untried",
              STYLE_WARNING, patch->why_not);
  if (patch->was_tried && !patch->is_verified)
    print_advice_row(cli, out, patch->complaints.items);
  term_newline(out);
}

static void print_advice(Cli *cli, Term *out, const Model *model, const Advised *advised) {
  const Complaint *complaint = &advised->complaint;
  print_heading(cli, out, model, complaint);
  print_advice_row(cli, out, complaint);
  if (advised->why_no_patch.len)
    print_row(out, "no patch", STYLE_PLAIN, advised->why_no_patch);
  term_newline(out);
}

void print_patch_notes(Cli *cli, Term *out, const Model *model, const Patches *patches) {
  uint32_t minor = 0;
  VEC_EACH (const Patch, patch, &patches->patches)
    if (patch->is_selected || patch->is_verified ||
        patch->complaints.items->severity > SEVERITY_LOW)
      print_patch(cli, out, model, patch);
    else
      minor++;
  VEC_EACH (const Advised, advised, &patches->advice)
    if (advised->complaint.severity > SEVERITY_LOW)
      print_advice(cli, out, model, advised);
    else
      minor++;
  if (minor)
    term_printf(out, STYLE_DIM, "%u low finding%s no verified patch; `irlens findings` lists %s.\n",
                minor, minor == 1 ? " has" : "s have", minor == 1 ? "it" : "them");
}
