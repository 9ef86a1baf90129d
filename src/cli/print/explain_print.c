#include "cli/print/explain_print.h"

#include "analysis/explain/intel/block_io.h"
#include "base/english.h"
#include "cli/places.h"
#include "cli/print/prose.h"
#include "cli/term/table.h"
#include "io/file.h"

#include <inttypes.h>

enum { DETAIL_INDENT = 7 };

typedef struct {
  Term *term;
  Arena *arena;
  const Explanation *explanation;
  KernelView *view;
  const Evidence *evidence;
  bool verbose;
  Map *first_with; // the first access that had some causes, by their text
} Printer;

Str explain_place(const Explanation *explanation, const Access *access) {
  const Subject *subject = &explanation->subject;
  const Frame *frame = source_user_frame(access->source);
  const Blob *stage = &view_kernel(subject->view)->stages[explanation_stage(explanation)];
  Frame in_ir = {str_of(stage->path), explanation_op(explanation, access)->line};
  return place_to_open(subject->arena, view_model(subject->view), frame ? frame : &in_ir);
}

Str caller_place(Arena *arena, const Model *model, Source source) {
  const Frame *outermost = source.count ? &source.frames[source.count - 1] : NULL;
  return outermost == source_user_frame(source) ? (Str){0} : place_to_open(arena, model, outermost);
}

static void print_chain(const Printer *p, const Cause *cause) {
  Table table = {.arena = p->arena, .indent = DETAIL_INDENT};
  VEC_EACH (const CauseStep, step, &cause->chain) {
    table_row(&table);
    table_text(&table, STYLE_PLACE,
               step->source.count ? place_in_table(p->view, step->source) : (Str){0});
    table_text(&table, STYLE_PLAIN, step->value);
    table_text(&table, STYLE_DIM, step->fact);
  }
  if (cause->chain.count)
    table_print(&table, p->term);
}

static void print_fix(const Printer *p, const ExplainedAccess *access, const Cause *cause) {
  bool widens = cause->fixed_bits.value > access->bits.value;
  Str outcome = {0};
  if (widens)
    outcome = arena_printf(p->arena, "->  %" PRId64 " bits", cause->fixed_bits.value);
  else if (cause->fixed_bits.known)
    outcome = S("(not enough alone)");
  prose_print(p->term, "fix", STYLE_PLAIN, fixes_text(p->arena, cause->fixes),
              widens ? STYLE_GOOD : STYLE_DIM, outcome);
  Str promise = fixes_promise(p->arena, cause->fixes);
  if (promise.len)
    prose_field(p->term, "", STYLE_WARNING,
                arena_printf(p->arena, "only if %.*s; if not, the kernel is silently wrong",
                             STR_ARG(promise)));
}

// `subject` says what a cause is a cause of, where that is not the width.
static void print_cause(const Printer *p, const ExplainedAccess *access, const Cause *cause,
                        const char *subject) {
  const Frame *here = source_user_frame(access->access->source);
  const Frame *there = source_user_frame(cause->source);
  bool is_elsewhere =
      there && (!here || there->line != here->line || !str_eq(there->file, here->file));
  prose_print(p->term, "why", STYLE_PLAIN,
              arena_printf(p->arena, "%s%.*s", subject, STR_ARG(cause->why)), STYLE_PLACE,
              place_to_open(p->arena, view_model(p->view), is_elsewhere ? there : NULL));
  prose_field(p->term, "", STYLE_PLAIN, cause->observed);
  if (p->verbose)
    print_chain(p, cause);
  if (cause->fixes.count)
    print_fix(p, access, cause);
}

// The access's heading, or the kernel's, already says all there is to say of these.
static bool is_evident(const Cause *cause) {
  return cause_is(cause, "scalar") || cause_is(cause, "rank") || cause_is(cause, "disabled");
}

static unsigned count_worth_printing(const CauseVec *causes) {
  unsigned count = 0;
  VEC_EACH (const Cause, cause, causes)
    count += !is_evident(cause);
  return count;
}

static void print_causes(const Printer *p, const ExplainedAccess *access, const CauseVec *causes,
                         const char *subject) {
  VEC_EACH (const Cause, cause, causes)
    if (!is_evident(cause))
      print_cause(p, access, cause, block_io_cause_is_warning(cause) ? "warning: " : subject);
}

static void print_width(const Printer *p, const ExplainedAccess *access) {
  Term *term = p->term;
  bool is_narrow = access_is_narrow(access);
  if (is_narrow)
    term_printf(term, STYLE_BAD, ", %" PRId64 " of %" PRId64 " bits", access->bits.value,
                access->full_bits);
  else if (access->bits.known && access->causes.count)
    term_printf(term, STYLE_PLAIN, ", scalar, %" PRId64 " bits", access->bits.value);
  else if (access->bits.known)
    term_printf(term, STYLE_GOOD, ", %" PRId64 " bits", access->bits.value);
  else if (access->access->form == ADDRESS_DESCRIPTOR)
    term_printf(term, STYLE_PLAIN, " through a tensor descriptor");
  else if (access->access->form == ADDRESS_BLOCK_POINTER)
    term_printf(term, STYLE_PLAIN, " through a block pointer");
  else
    term_printf(term, STYLE_WARNING, ", width n/a");
  if (access->bits.known && access->origin != WIDTH_FROM_ISA)
    term_printf(term, STYLE_DIM, " (estimated)");
}

static void print_heading(const Printer *p, const ExplainedAccess *access) {
  Term *term = p->term;
  bool is_scalar = access->access->form == ADDRESS_SCALAR;
  term_text(term, STYLE_PLACE, explain_place(p->explanation, access->access));
  term_printf(term, STYLE_BOLD, "  %s", access_kind_name(access->access->kind));
  print_width(p, access);
  if (access->buffer_op.known && !is_scalar)
    term_printf(term, access->buffer_op.value ? STYLE_GOOD : STYLE_BAD, ", %s buffer op",
                access->buffer_op.value ? "a" : "not a");
  if (access->block_io)
    term_printf(term, STYLE_GOOD, ", block IO (%s)", access->block_io);
  else if (count_worth_printing(&access->block_io_causes))
    term_printf(term, STYLE_BAD, ", not block IO");
  if (access->access->loop_depth)
    term_printf(term, STYLE_DIM, ", in a loop");
  if (access->copies > 1)
    term_printf(term, STYLE_DIM, ", %u copies", access->copies);
  Str caller = caller_place(p->arena, view_model(p->view), access->access->source);
  if (caller.len)
    term_printf(term, STYLE_DIM, ", called from %s", caller.ptr);
  term_newline(term);
}

static void print_all_fixes(const Printer *p, const ExplainedAccess *access) {
  int64_t best_alone = access->bits.value;
  VEC_EACH (const Cause, cause, &access->causes)
    best_alone = MAX(best_alone, cause->fixed_bits.value);
  if (access->fixed_bits.value > best_alone)
    prose_print(p->term, "", STYLE_BOLD, S("with all of these fixes"), STYLE_GOOD,
                arena_printf(p->arena, "->  %" PRId64 " bits", access->fixed_bits.value));
}

static void print_evidence(const Printer *p, const ExplainedAccess *access) {
  Testimonies said = evidence_on(p->evidence, p->view, access->access);
  VEC_EACH (const Testimony, record, &said)
    prose_print(p->term, record == said.items ? "log" : "", STYLE_PLAIN,
                arena_printf(p->arena, "[%s]: %s", record->channel.ptr, record->message.ptr),
                STYLE_DIM, path_base(record->position));
}

static bool has_details(const Printer *p, const ExplainedAccess *access) {
  bool has_note = access->note.len && access->access->form <= ADDRESS_BUFFER;
  return p->verbose || has_note || count_worth_printing(&access->causes) ||
         count_worth_printing(&access->buffer_causes) ||
         count_worth_printing(&access->block_io_causes);
}

// Where an access with the same causes and fixes was printed; empty for the first.
static Str earlier_alike(const Printer *p, const ExplainedAccess *access) {
  if (p->verbose || !access->fixed_bits.known)
    return (Str){0};
  Buf reasons = {0};
  VEC_EACH (const Cause, cause, &access->causes)
    buf_printf(&reasons, "%.*s %s %" PRId64 "\n", STR_ARG(cause->why),
               fixes_key(p->arena, cause->fixes, true).ptr, cause->fixed_bits.value);
  uint32_t *first = map_at(p->arena, p->first_with, buf_finish(&reasons, p->arena));
  if (*first != NO_INDEX)
    return explain_place(p->explanation, p->explanation->accesses.items[*first].access);
  *first = (uint32_t)(access - p->explanation->accesses.items);
  return (Str){0};
}

static void print_code(const Printer *p, const Access *access) {
  Str code = view_python_line(p->view, source_user_frame(access->source));
  if (code.len) {
    term_spaces(p->term, 4);
    term_line(p->term, STYLE_PLAIN, code);
  }
}

static void print_unknown_op(const Printer *p, const Access *access) {
  term_newline(p->term);
  term_text(p->term, STYLE_PLACE, explain_place(p->explanation, access));
  term_spaces(p->term, 2);
  term_text(p->term, STYLE_BOLD, explanation_op(p->explanation, access)->name);
  term_printf(p->term, STYLE_WARNING, ", width n/a\n");
  print_code(p, access);
  prose_field(
      p->term, "why", STYLE_PLAIN,
      S("it takes a tensor of pointers and may access memory, but irlens has no rule for it"));
}

static void print_details(const Printer *p, const ExplainedAccess *access) {
  print_code(p, access->access);
  if (p->verbose && access->address.rank)
    prose_field(p->term, "ptr", STYLE_PLAIN, axis_describe(p->arena, &access->address));
  Str earlier = earlier_alike(p, access);
  if (earlier.len && str_eq(earlier, explain_place(p->explanation, access->access))) {
    prose_field(p->term, "why", STYLE_PLAIN, S("the same as an earlier access of this line"));
  } else if (earlier.len) {
    prose_print(p->term, "why", STYLE_PLAIN, S("the same as"), STYLE_PLACE, earlier);
  } else {
    print_causes(p, access, &access->causes, "");
    print_all_fixes(p, access);
  }
  bool repeats_cause = access->causes.count && !access->bits.known;
  if (!repeats_cause && access->access->form <= ADDRESS_BUFFER)
    prose_field(p->term, "note", STYLE_PLAIN, access->note);
  print_causes(p, access, &access->buffer_causes, "no buffer op: ");
  print_causes(p, access, &access->block_io_causes, "no block IO: ");
  print_evidence(p, access);
}

// A cause that holds for the whole kernel is said once.
static void print_disabled(Term *term, const Explanation *explanation) {
  VEC_EACH (const ExplainedAccess, access, &explanation->accesses) {
    const Cause *cause = access->buffer_causes.items;
    if (cause && cause_is(cause, "disabled")) {
      prose_field(term, "note", STYLE_PLAIN, cause->why);
      prose_field(term, "fix", STYLE_PLAIN, fixes_text(explanation->subject.arena, cause->fixes));
      return;
    }
  }
}

// "0 narrow" is said only where every width is known.
static void print_tally(Term *term, const Explanation *explanation) {
  unsigned narrow = 0, unknown = explanation->unknown_widths;
  VEC_EACH (const ExplainedAccess, access, &explanation->accesses)
    narrow += access_is_narrow(access);
  bool is_partial = explanation_damage(explanation).len;
  if (narrow || !(unknown || is_partial))
    term_printf(term, narrow ? STYLE_BAD : STYLE_GOOD, "%u narrow%s", narrow,
                unknown || is_partial ? ", " : "");
  if (unknown)
    term_printf(term, STYLE_WARNING, "%u of unknown width", unknown);
  else if (is_partial)
    term_printf(term, STYLE_WARNING, "from incomplete IR");
  term_newline(term);
}

void explain_print_heading(Term *term, const Explanation *explanation) {
  const Subject *subject = &explanation->subject;
  const Kernel *kernel = view_kernel(subject->view);
  unsigned count = explanation->accesses.count;
  Str target = subject->target->gpu.arch.len ? subject->target->gpu.arch
                                             : str_of(vendor_name(subject->target->gpu.vendor));
  term_text(term, STYLE_BOLD, kernel->name);
  if (kernel->hash.len)
    term_printf(term, STYLE_DIM, "  %.*s", STR_ARG(str_head(kernel->hash, KERNEL_SHORT_HASH)));
  term_printf(term, STYLE_PLAIN, "  %.*s, %" PRId64 " warp%s, Triton %s: %u access%s, ",
              STR_ARG(target), subject->target->num_warps, plural_s(subject->target->num_warps),
              release_text(subject->arena, subject->target->release).ptr, count,
              count == 1 ? "" : "es");
  print_tally(term, explanation);
  prose_field(term, "note", STYLE_WARNING, explanation->flaw);
  StrVec guessed = target_assumptions(subject->arena, subject->target);
  if (guessed.count)
    prose_field(
        term, "note", STYLE_PLAIN,
        arena_printf(subject->arena, "assuming %s", strs_join(subject->arena, guessed, ", ").ptr));
  if (subject->is_hypothetical)
    prose_field(term, "note", STYLE_PLAIN,
                S("it was compiled with other options, so all of this is foreseen from its TTIR"));
  print_disabled(term, explanation);
}

void explain_print_accesses(Term *term, const Explanation *explanation, const Evidence *evidence,
                            bool verbose) {
  Printer p = {term,
               explanation->subject.arena,
               explanation,
               explanation->subject.view,
               .evidence = evidence,
               verbose,
               &(Map){0}};
  bool after_details = true;
  VEC_EACH (const ExplainedAccess, access, &explanation->accesses) {
    bool is_detailed = has_details(&p, access);
    if (is_detailed || after_details)
      term_newline(term);
    print_heading(&p, access);
    if (is_detailed)
      print_details(&p, access);
    after_details = is_detailed;
  }
  VEC_EACH (const Access, access, &explanation->unknown_ops)
    print_unknown_op(&p, access);
}
