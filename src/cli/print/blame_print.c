#include "cli/places.h"
#include "cli/print/timeline_print.h"
#include "model/log/log_python.h"

typedef struct {
  Term *whole;
  const Blame *blame;
  uint32_t limit;
  LogPython python;
  // Under a limit, the ops of all compiles wait here, so that the survivors of each come first.
  StrVec told[FATE_COUNT];
  uint32_t counts[FATE_COUNT];
} Printer;

// The number, as `irlens passes` gives it, the pass, and what it did.
static void print_step(Term *out, const History *history, uint32_t pass, Style style, Str deed) {
  if (pass < PASS_UNSEEN) {
    term_printf(out, STYLE_DIM, "  %4u  ", pass + 1);
    term_text(out, STYLE_BOLD, history_pass_label(history, pass));
  } else {
    term_printf(out, STYLE_DIM, "        %s", pass == NO_INDEX ? "first dump" : "between dumps");
  }
  term_spaces(out, 2);
  term_line(out, style, deed);
}

static void print_quote(Term *out, const Str *pieces, uint32_t count) {
  term_spaces(out, strlen("  1234    "));
  for (uint32_t i = 0; i < count; i++)
    term_text(out, i % 2 ? STYLE_GOOD_MARK : STYLE_DIM, pieces[i]);
  term_newline(out);
}

static Str describe_changes(Arena *arena, OpChanges changes) {
  Buf text = {0};
  for (OpChanges change = 1; change < CHANGE_POSITION; change <<= 1)
    if (changes & change)
      buf_printf(&text, "%s%s", text.len ? ", " : "changed its ", op_change_name(change));
  if (changes & CHANGE_POSITION)
    buf_item(&text, "; ", "moved it");
  return buf_finish(&text, arena);
}

static void print_heading(Printer *p, Term *out, const History *history, const OpHistory *op) {
  const Frame *frame = source_user_frame(op->source);
  term_text(out, STYLE_BOLD, op->name);
  if (frame)
    term_printf(out, STYLE_PLACE, "  %s",
                place_to_open(p->blame->arena, p->blame->log->model, frame).ptr);
  if (history->pipeline->kernel.len)
    term_printf(out, STYLE_DIM, "  in %.*s", STR_ARG(history->pipeline->kernel));
  Str code = log_python_line(&p->python, history->pipeline, history->pipeline->passes.items[0].path,
                             frame);
  term_spaces(out, code.len ? 2 : 0);
  term_line(out, STYLE_PLAIN, code);
}

static void print_op(Printer *p, Term *out, const History *history, const OpHistory *op) {
  Arena *arena = p->blame->arena;
  print_heading(p, out, history, op);
  print_step(out, history, op->created_by, STYLE_GOOD,
             op->created_by == NO_INDEX ? S("holds it already") : S("created it"));
  print_quote(out, &op->text, 1);
  VEC_EACH (const OpEvent, event, &op->events) {
    bool matters = event->changes & CHANGES_OF_SUBSTANCE;
    print_step(out, history, event->pass, matters ? STYLE_WARNING : STYLE_DIM,
               describe_changes(arena, event->changes));
    if (matters)
      print_quote(out, event->text.items, event->text.count);
    if (event->definition.len)
      print_quote(out, &event->definition, 1);
  }
  if (op->erased_by == NO_INDEX) {
    term_printf(out, STYLE_DIM, "        no later dump erases it\n");
    return;
  }
  const OpHistory *heir = op->successor == NO_INDEX ? NULL : &history->ops.items[op->successor];
  bool is_older = heir && heir->created_by != op->erased_by;
  const char *deed = !op->replacement.len ? "erased it"
                     : is_older           ? "erased it, for an existing "
                                          : "replaced it with ";
  print_step(out, history, op->erased_by, STYLE_BAD,
             arena_printf(arena, "%s%.*s", deed, STR_ARG(op->replacement)));
  if (heir && !is_older && heir->text.len)
    print_quote(out, &heir->text, 1);
}

static void take_op(void *context, const History *history, const OpHistory *op, Fate fate) {
  Printer *p = context;
  if (p->limit == UINT32_MAX) {
    if (p->blame->found > 1)
      term_newline(p->whole);
    print_op(p, p->whole, history, op);
  } else if (p->counts[fate]++ < p->limit) {
    Term part = term_part(p->whole);
    print_op(p, &part, history, op);
    VEC_PUSH(p->blame->arena, &p->told[fate], buf_finish(&part.buf, p->blame->arena));
  }
}

static void print_tally(const Printer *p) {
  Fate first = p->counts[FATE_LOWERED] ? FATE_LOWERED : FATE_REMAINS;
  uint32_t count = p->counts[first];
  const char *ending = count == 1 ? "s" : "";
  if (count && count < p->blame->found)
    term_printf(p->whole, STYLE_DIM, "%u of the %u ops last%s until the %s, and come%s first.\n\n",
                count, p->blame->found, ending,
                first == FATE_LOWERED ? "lowering to LLVM" : "last dump", ending);
}

void print_blame(Term *out, Blame *blame, uint32_t limit) {
  Printer p = {out, blame, limit, {blame->log, blame->warnings}};
  blame_each(blame, take_op, &p);
  log_python_free(&p.python);
  print_tally(&p);
  uint32_t shown = 0;
  for (Fate fate = 0; fate < FATE_COUNT; fate++)
    for (uint32_t i = 0; i < p.told[fate].count && shown < limit; i++) {
      if (shown++)
        term_newline(out);
      term_add_part(out, p.told[fate].items[i]);
    }
  if (blame->found > limit)
    term_printf(out, STYLE_DIM,
                "\n%u more ops match. Give both --op and --line, or see them all with --all.\n",
                blame->found - limit);
}
