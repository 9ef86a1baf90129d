#include "cli/print/layout_print.h"

#include "layout/describe.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 12, ELEMENTS_PER_LINE = 8 };

static void print_label(Term *out, const char *label) {
  term_printf(out, STYLE_DIM, "  %-*s", LABEL_WIDTH, label);
}

static void print_field(Term *out, const char *label, Str text) {
  print_label(out, label);
  term_line(out, STYLE_PLAIN, text);
}

Str conflicts_text(Arena *arena, unsigned ways) {
  return ways > 1 ? arena_printf(arena, "%u-way conflicts", ways) : S("no conflicts");
}

static void print_bases(Term *out, Arena *arena, const Layout *layout) {
  for (Input input = 0; input < INPUT_COUNT; input++) {
    Matrix bases = layout_bases(layout, input);
    StrVec elements = {0};
    MATRIX_EACH (basis, &bases)
      VEC_PUSH(arena, &elements, layout_element_text(arena, layout, *basis));
    if (bases.count)
      print_field(out, input_name(input), strs_join(arena, elements, " "));
  }
}

static void print_owners(Term *out, Arena *arena, const Answer *answer) {
  const Layout *layout = &answer->subject->layout;
  Str element = layout_element_text(arena, layout, (uint64_t)answer->question->element.value);
  term_printf(out, STYLE_BOLD, "\nElement %s is %s\n", element.ptr,
              layout->storage == IN_REGISTERS ? "held by" : "stored at");
  VEC_EACH (const uint64_t, place, &answer->owners.listed) {
    if (layout->storage == IN_REGISTERS)
      term_printf(out, STYLE_PLAIN, "  T%" PRIu64 ":%" PRIu64, layout_thread(layout, *place),
                  layout_index(layout, *place, INPUT_REGISTER));
    term_printf(out, STYLE_PLAIN, "  %s\n", layout_place_text(arena, layout, *place).ptr);
  }
  term_more(out, 2, answer->owners.total, ANSWER_MAX_ITEMS, "");
}

static void print_held(Term *out, Arena *arena, const Answer *answer) {
  const Layout *layout = &answer->subject->layout;
  uint64_t thread = (uint64_t)answer->question->thread.value,
           lanes = layout_size(layout, INPUT_LANE);
  term_printf(out, STYLE_BOLD,
              "\nThread %" PRIu64 " (warp %" PRIu64 ", lane %" PRIu64 ") holds, by register\n",
              thread, thread / lanes, thread % lanes);
  for (uint32_t i = 0; i < answer->held.listed.count; i++) {
    if (i % ELEMENTS_PER_LINE == 0)
      term_printf(out, STYLE_DIM, "%s%5u:", i ? "\n" : "", i);
    term_printf(out, STYLE_PLAIN, " %s",
                layout_element_text(arena, layout, answer->held.listed.items[i]).ptr);
  }
  term_newline(out);
  term_more(out, 2, answer->held.total, ANSWER_MAX_ITEMS, "");
}

static void print_totals(Term *out, Arena *arena, const char *label,
                         const BankSimulation *simulation) {
  print_label(out, label);
  term_text(out, simulation->ways > 1 ? STYLE_BAD : STYLE_GOOD,
            conflicts_text(arena, simulation->ways));
  term_printf(out, STYLE_PLAIN, ": %s%" PRIu64 " passes", simulation->sampled ? "about " : "",
              simulation->passes);
  if (simulation->ways > 1)
    term_printf(out, STYLE_PLAIN, " where %" PRIu64 " would do", simulation->waves);
}

// One line for each bank at which an access of the worst wave begins.
static void print_wave(Term *out, const BankSimulation *simulation) {
  unsigned span = MAX(simulation->vector_bits / (8 * BANK_BYTES), 1);
  const char *label = "worst wave";
  for (unsigned bank = 0; bank < simulation->banks; bank++) {
    Buf lanes = {0};
    for (unsigned i = 0; i < simulation->wave_size; i++)
      if (simulation->worst[i].address / BANK_BYTES % simulation->banks == bank)
        buf_printf(&lanes, " %" PRIu64, simulation->worst[i].lane);
    if (!lanes.len)
      continue;
    unsigned words = simulation->words_in_bank[bank];
    print_label(out, label);
    term_printf(out, STYLE_PLAIN, span > 1 ? "banks %2u-%-2u  " : "bank %2u  ", bank,
                bank + span - 1);
    term_printf(out, words > 1 ? STYLE_BAD : STYLE_PLAIN, "%2u %s", words,
                words > 1 ? "passes" : "pass  ");
    term_printf(out, STYLE_PLAIN, "  lanes%.*s\n", STR_ARG(buf_str(&lanes)));
    buf_free(&lanes);
    label = "";
  }
}

void print_advice(Term *out, Arena *arena, const LayoutAdvice *advice, int indent,
                  int label_width) {
  for (unsigned rank = 0; rank < advice->count; rank++) {
    const Proposal *proposal = &advice->items[rank];
    term_printf(out, STYLE_DIM, "%*s%-*s", indent, "", label_width, rank ? "or" : "try");
    term_printf(out, STYLE_PLAIN, "%s  ->  ", proposal->attr.ptr);
    term_text(out, STYLE_GOOD, conflicts_text(arena, proposal->ways));
    term_printf(out, STYLE_PLAIN, ", %" PRIu64 " passes\n", proposal->passes);
  }
}

static void print_banks(Term *out, Arena *arena, const Answer *answer) {
  const Question *question = answer->question;
  const BankAnswer *banks = answer->banks;
  term_printf(out, STYLE_BOLD, "\n%s ", question->is_store ? "Storing to" : "Loading from");
  term_printf(out, STYLE_PLAIN, "%s\n", question->shared->text.ptr);
  print_label(out, "Triton");
  if (banks->plain.triton_conflicts.known)
    term_printf(out, STYLE_PLAIN, "bank_conflicts = %" PRId64 " (extra passes for each wave)\n",
                banks->plain.triton_conflicts.value);
  else
    term_printf(out, STYLE_PLAIN, "bank_conflicts = n/a (it does not count padding)\n");
  print_totals(out, arena, "simulated", &banks->plain);
  term_newline(out);
  print_field(out, "assuming", banks_assumptions(arena, &banks->plain, &question->banks));
  if (banks->plain.ways > 1)
    print_wave(out, &banks->plain);
  if (banks->matrix.kind != MOVE_PLAIN) {
    print_totals(out, arena, "on NVIDIA", &banks->matrix);
    term_printf(out, STYLE_PLAIN, ", with %s, which these layouts allow\n",
                banks->matrix.instruction);
  }
  print_advice(out, arena, &banks->advice, 2, LABEL_WIDTH);
  if (banks->plain.ways == 1 && banks->plain.triton_conflicts.value)
    print_field(out, "note", S("Triton's figure counts lanes that this target serves apart"));
}

Str moves_text(Arena *arena, const BankSimulation *moves) {
  Str each = moves->kind == MOVE_PLAIN
                 ? arena_printf(arena, "%u bits", moves->bits)
                 : arena_printf(arena, "%s.x%u", moves->instruction, moves->bits / 32);
  return arena_printf(arena, "%" PRIu64 " x %s, %s", moves->instructions, each.ptr,
                      conflicts_text(arena, moves->ways).ptr);
}

static void print_conversion(Term *out, Arena *arena, const Answer *answer) {
  const Conversion *conversion = answer->conversion;
  term_printf(out, STYLE_BOLD, "\nConverting to ");
  term_printf(out, STYLE_PLAIN, "%s\n  %s\n", answer->question->to->text.ptr,
              layout_describe(arena, &answer->question->to->layout).ptr);
  print_label(out, "class");
  term_text(out, conversion->kind == CONVERT_SHARED_MEMORY ? STYLE_BAD : STYLE_GOOD,
            str_of(conversion_class_name(conversion->kind)));
  term_printf(out, STYLE_PLAIN, ": %s\n", conversion_reason(conversion));
  print_label(out, "scratch");
  term_printf(out, STYLE_PLAIN, "%" PRIu64 " bytes", conversion->scratch_bytes);
  if (conversion->rounds > 1)
    term_printf(out, STYLE_PLAIN, ", used in %" PRIu64 " rounds", conversion->rounds);
  term_printf(out, STYLE_PLAIN, "%s\n", conversion->estimated ? " (an estimate)" : "");
  if (!conversion->stores.instructions)
    return;
  print_field(out, "stores", moves_text(arena, &conversion->stores));
  print_field(out, "loads", moves_text(arena, &conversion->loads));
}

void print_layout_answer(Term *out, Arena *arena, const Answer *answer, bool with_bases) {
  const NamedLayout *subject = answer->subject;
  term_printf(out, STYLE_BOLD, "%.*s%s", STR_ARG(subject->name), subject->name.len ? " = " : "");
  term_printf(out, STYLE_PLAIN, "%s\n  %s\n", subject->text.ptr,
              layout_describe(arena, &subject->layout).ptr);
  if (with_bases)
    print_bases(out, arena, &subject->layout);
  if (answer->owners.total)
    print_owners(out, arena, answer);
  if (answer->held.total)
    print_held(out, arena, answer);
  if (answer->banks)
    print_banks(out, arena, answer);
  if (answer->conversion)
    print_conversion(out, arena, answer);
}
