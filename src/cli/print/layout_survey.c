// One kernel's layouts, conversions, bank conflicts and shared memory.
#include "analysis/layouts/copies.h"
#include "base/keys.h"
#include "cli/places.h"
#include "cli/print/kernel_print.h"
#include "cli/print/layout_print.h"
#include "cli/term/table.h"
#include "io/file.h"
#include "layout/describe.h"

#include <inttypes.h>

enum { MAX_OPS_SHOWN = 8, MAX_PLACES_SHOWN = 12, DETAIL_INDENT = 6 };

static Str name_text(const KernelLayouts *layouts, const LaidType *laid) {
  return laid ? laid_name(layouts, laid) : S("?");
}

static void print_detail_label(Term *out, const char *label) {
  term_printf(out, STYLE_DIM, "%*s%-*s", DETAIL_INDENT, "", DETAIL_INDENT + 1, label);
}

static void print_ops(Term *out, const UseSummary *summary) {
  print_detail_label(out, "ops");
  for (uint32_t i = 0; i < MIN(summary->op_names.count, MAX_OPS_SHOWN); i++) {
    term_printf(out, STYLE_PLAIN, "%s%.*s", i ? ", " : "", STR_ARG(summary->op_names.items[i]));
    if (summary->op_counts.items[i] > 1)
      term_printf(out, STYLE_DIM, " x%u", summary->op_counts.items[i]);
  }
  if (summary->op_names.count > MAX_OPS_SHOWN)
    term_printf(out, STYLE_DIM, " and %u more kinds", summary->op_names.count - MAX_OPS_SHOWN);
  term_newline(out);
}

static void print_lines(Term *out, const UseSummary *summary) {
  if (!summary->lines.count)
    return;
  print_detail_label(out, "lines");
  const Frame *lines = summary->lines.items;
  for (uint32_t i = 0; i < MIN(summary->lines.count, MAX_PLACES_SHOWN); i++) {
    bool is_new_file = !i || !str_eq(lines[i].file, lines[i - 1].file);
    term_printf(out, STYLE_PLACE, "%s%.*s%s%u", i ? ", " : "",
                STR_ARG(is_new_file ? path_base(lines[i].file) : S("")), is_new_file ? ":" : "",
                lines[i].line);
  }
  if (summary->lines.count > MAX_PLACES_SHOWN)
    term_printf(out, STYLE_DIM, " and %u more", summary->lines.count - MAX_PLACES_SHOWN);
  term_newline(out);
}

static void print_use(Term *out, const KernelLayouts *layouts, const LayoutUse *use) {
  const LaidType *laid = use->laid;
  Str shape = laid_shape_text(layouts->arena, laid, true);
  Str extents = str_head(shape, MAX(shape.len - laid->type.element.len, 1) - 1);
  term_printf(out, STYLE_PLAIN, "    %.*s", STR_ARG(extents));
  for (uint32_t i = 0; i < use->elements.count; i++)
    term_printf(out, STYLE_DIM, "%s%.*s", i ? ", " : " of ", STR_ARG(use->elements.items[i]));
  term_printf(out, laid->layout ? STYLE_PLAIN : STYLE_WARNING, "\n%*s%s\n", DETAIL_INDENT, "",
              (laid->layout ? layout_describe(layouts->arena, laid->layout) : laid->error).ptr);
  UseSummary summary = layout_use_summary(layouts, use);
  print_ops(out, &summary);
  print_lines(out, &summary);
}

// Each attribute once, with all its shapes.
static void print_uses(Term *out, const LayoutSurvey *survey) {
  const KernelLayouts *layouts = survey->layouts;
  Interner attrs = {0};
  VEC(U32Vec) groups = {0};
  for (uint32_t id = 0; id < survey->uses.list.count; id++) {
    uint32_t group =
        intern(layouts->arena, &attrs, laid_attr_text(layouts, survey->uses.list.items[id].laid));
    if (group >= groups.count)
      VEC_PUSH(layouts->arena, &groups, (U32Vec){0});
    VEC_PUSH(layouts->arena, &groups.items[group], id);
  }
  term_printf(out, STYLE_BOLD, "\nLayouts%s\n", groups.count ? "" : ": none");
  for (uint32_t group = 0; group < groups.count; group++) {
    const LaidType *first = survey->uses.list.items[groups.items[group].items[0]].laid;
    Str name = laid_name(layouts, first),
        written = mlir_resolve(layouts->module, first->type.encoding);
    term_printf(out, STYLE_BOLD, "  %.*s", STR_ARG(name));
    term_printf(out, STYLE_DIM, "  %.*s\n", STR_ARG(written));
    VEC_EACH (const uint32_t, id, &groups.items[group])
      print_use(out, layouts, &survey->uses.list.items[*id]);
  }
}

static void print_section(Term *out, const char *title, const Table *table, bool has_rows) {
  term_printf(out, STYLE_BOLD, "\n%s%s\n", title, has_rows ? "" : ": none");
  if (has_rows)
    table_print(table, out);
}

static void begin_row(Table *table, const KernelLayouts *layouts, OpId op, bool in_loop,
                      const LaidType *laid) {
  table_row(table);
  table_text(table, STYLE_PLACE, place_in_table(layouts->view, laid_op_source(layouts, op)));
  table_printf(table, STYLE_DIM, "%u", layouts->module->ops.items[op].line);
  table_printf(table, STYLE_PLAIN, "%.*s%s",
               STR_ARG(dialect_split(layouts->module->ops.items[op].name).rest),
               in_loop ? ", in a loop" : "");
  table_text(table, STYLE_PLAIN, laid ? laid_shape_text(layouts->arena, laid, false) : S(""));
}

static void add_bytes(Table *table, Style style, Figure bytes, bool estimated) {
  if (bytes.known)
    table_printf(table, style, "%s%" PRId64, estimated ? "about " : "", bytes.value);
  else
    table_figure(table, style, bytes);
}

static void add_moves(Table *table, const BankSimulation *moves) {
  table_text_or_na(table, moves->ways > 1 ? STYLE_BAD : STYLE_PLAIN,
                   moves->instructions ? moves_text(table->arena, moves) : (Str){0});
}

// What each thread executes for the conversions that go through shared memory, and for async
// copies.
static void print_thread_moves(Term *out, const LayoutSurvey *survey) {
  const KernelLayouts *layouts = survey->layouts;
  Table table = {.arena = layouts->arena, .indent = 2};
  table_heading(&table, "LINE\t>TTGIR\tOP\tTENSOR\tSTORES\tLOADS");
  uint32_t titles = table.cells.count;
  VEC_EACH (const LayoutChange, change, &survey->moves.conversions) {
    if (change->conversion.kind != CONVERT_SHARED_MEMORY)
      continue;
    begin_row(&table, layouts, change->op, change->in_loop, change->from);
    add_moves(&table, &change->conversion.stores);
    add_moves(&table, &change->conversion.loads);
  }
  AsyncCopies copies = async_copies_of(layouts->view);
  VEC_EACH (const AsyncCopy, copy, &copies) {
    begin_row(&table, layouts, copy->op, copy->in_loop, copy->addresses);
    add_moves(&table, &copy->stores);
  }
  if (table.cells.count > titles)
    print_section(out, "Inside conversions and async copies, for each thread", &table, true);
}

static void print_conversions(Term *out, const LayoutSurvey *survey) {
  const KernelLayouts *layouts = survey->layouts;
  Table table = {.arena = layouts->arena, .indent = 2};
  table_heading(&table, "LINE\t>TTGIR\tOP\tTENSOR\tFROM\tTO\tCLASS\t>SCRATCH BYTES");
  VEC_EACH (const LayoutChange, change, &survey->moves.conversions) {
    const Conversion *conversion = &change->conversion;
    begin_row(&table, layouts, change->op, change->in_loop, change->from);
    table_text(&table, STYLE_PLAIN, name_text(layouts, change->from));
    table_text(&table, STYLE_PLAIN, name_text(layouts, change->to));
    table_text_or_na(&table, conversion->kind == CONVERT_SHARED_MEMORY ? STYLE_WARNING : STYLE_GOOD,
                     change->known ? str_of(conversion_class_name(conversion->kind)) : (Str){0});
    add_bytes(&table, STYLE_PLAIN, (Figure){(int64_t)conversion->scratch_bytes, change->known},
              conversion->estimated);
  }
  print_section(out, "Conversions", &table, survey->moves.conversions.count);
}

static void add_access(Table *table, const KernelLayouts *layouts, const SharedAccess *access) {
  const BankSimulation *simulation = access->simulation;
  begin_row(table, layouts, access->op, access->in_loop, access->registers);
  table_text(table, STYLE_PLAIN, name_text(layouts, access->registers));
  table_text(table, STYLE_PLAIN, name_text(layouts, access->shared));
  table_figure(table, STYLE_PLAIN, simulation ? simulation->triton_conflicts : (Figure){0});
  if (!simulation) {
    table_text_or_na(table, STYLE_PLAIN, (Str){0});
    return;
  }
  Str how = simulation->kind == MOVE_PLAIN
                ? arena_printf(layouts->arena, "%u bits%s", simulation->vector_bits,
                               simulation->is_misaligned ? ", misaligned" : "")
                : str_of(simulation->instruction);
  Style style = access_has_conflicts(access) ? STYLE_BAD
                : simulation->ways > 1       ? STYLE_PLAIN
                                             : STYLE_GOOD;
  table_printf(table, style, "%s (%s%s)", conflicts_text(layouts->arena, simulation->ways).ptr,
               how.ptr, access->may_transpose ? ", unless the load transposes" : "");
}

// Once for the buffers that are used alike.
static void print_proposals(Term *out, const LayoutSurvey *survey) {
  KernelLayouts *layouts = survey->layouts;
  KeyTable done = key_table(layouts->arena, survey->moves.accesses.count);
  VEC_EACH (const SharedAccess, access, &survey->moves.accesses) {
    uint32_t count = done.count;
    if (!access_has_conflicts(access) || key_add(&done, (uintptr_t)access->traffic) < count)
      continue;
    const MlirOp *ops = layouts->module->ops.items;
    Str buffer = arena_printf(
        layouts->arena, "%.*s on %s (TTGIR line %u)", STR_ARG(laid_name(layouts, access->shared)),
        laid_shape_text(layouts->arena, access->shared, true).ptr, ops[access->op].line);
    LayoutAdvice advice = access_advice(layouts, access);
    if (access->buffer.dictator != NO_INDEX)
      term_printf(out, STYLE_PLAIN,
                  "  Nothing is proposed for %s: %.*s uses it too, and takes only some layouts.\n",
                  buffer.ptr, STR_ARG(ops[access->buffer.dictator].name));
    else if (advice.count)
      term_printf(out, STYLE_PLAIN, "  In place of %s, for its loads and stores together:\n",
                  buffer.ptr);
    else
      term_printf(out, STYLE_PLAIN, "  No swizzle or padding does better than %s.\n", buffer.ptr);
    print_advice(out, layouts->arena, &advice, 4, DETAIL_INDENT);
  }
}

static void print_accesses(Term *out, const LayoutSurvey *survey) {
  const KernelLayouts *layouts = survey->layouts;
  Table table = {.arena = layouts->arena, .indent = 2};
  table_heading(&table, "LINE\t>TTGIR\tOP\tTENSOR\tREGISTERS\tSHARED\t>TRITON\tSIMULATED");
  VEC_EACH (const SharedAccess, access, &survey->moves.accesses)
    add_access(&table, layouts, access);
  print_section(out, "Shared-memory loads and stores", &table, survey->moves.accesses.count);
  if (!survey->moves.accesses.count)
    return;
  term_printf(
      out, STYLE_DIM,
      "  TRITON is its bank_conflicts: extra passes of plain accesses on 32 banks. SIMULATED "
      "assumes %s\n  with %u banks",
      layouts->banks.name, layouts->banks.banks);
  if (layouts->banks.narrow_banks)
    term_printf(out, STYLE_DIM, " (%u for stores and narrow loads)", layouts->banks.narrow_banks);
  term_printf(out, STYLE_DIM,
              ", the instruction or width shown, and buffers that start at bank 0.\n");
  print_proposals(out, survey);
}

static void print_memory_by_line(Term *out, const LayoutSurvey *survey) {
  const KernelLayouts *layouts = survey->layouts;
  SharedLines lines = shared_memory_by_line(layouts->arena, &survey->memory);
  Table table = {.arena = layouts->arena, .indent = 2};
  table_heading(&table, "LINE\t>BYTES\t>AT PEAK\tSOURCE");
  VEC_EACH (const SharedLine, line, &lines) {
    table_row(&table);
    table_text(&table, STYLE_PLACE, place_in_table(layouts->view, line->source));
    table_figure(&table, STYLE_PLAIN, (Figure){(int64_t)line->bytes, !line->has_unknown});
    table_figure(&table, line->bytes_at_peak ? STYLE_BOLD : STYLE_DIM,
                 (Figure){(int64_t)line->bytes_at_peak, !line->has_unknown});
    table_text_or_na(&table, STYLE_PLAIN,
                     view_python_line(layouts->view, source_user_frame(line->source)));
  }
  term_newline(out);
  table_print(&table, out);
}

static void print_memory(Term *out, const LayoutSurvey *survey) {
  const KernelLayouts *layouts = survey->layouts;
  Figure total = view_kernel(layouts->view)->shared_bytes;
  term_printf(out, STYLE_BOLD, "\nShared memory:");
  if (total.known)
    term_printf(out, STYLE_PLAIN, " Triton allocated %" PRId64 " bytes%s", total.value,
                survey->memory.buffers.count ? ";" : "\n");
  if (!survey->memory.buffers.count) {
    term_printf(out, STYLE_PLAIN, "%s", total.known ? "" : " no buffers\n");
    return;
  }
  term_printf(out, STYLE_PLAIN, " an estimated %" PRIu64 " bytes are live at the peak%s\n",
              survey->memory.peak_bytes,
              survey->memory.has_unknown ? ", without those of unknown size" : "");
  Table table = {.arena = layouts->arena, .indent = 2};
  table_heading(&table, "LINE\t>TTGIR\tOP\tTENSOR\t>BYTES\tKIND");
  VEC_EACH (const SharedBuffer, buffer, &survey->memory.buffers) {
    begin_row(&table, layouts, buffer->op, false, buffer->laid);
    add_bytes(&table, buffer->at_peak ? STYLE_BOLD : STYLE_PLAIN, buffer->bytes, buffer->estimated);
    table_printf(&table, STYLE_PLAIN, "%s%s", buffer->is_scratch ? "scratch" : "allocation",
                 buffer->at_peak ? ", live at the peak" : "");
  }
  table_print(&table, out);
  print_memory_by_line(out, survey);
}

void print_layout_survey(Term *out, const LayoutSurvey *survey) {
  const Kernel *kernel = view_kernel(survey->layouts->view);
  term_text(out, STYLE_BOLD, kernel->name);
  term_printf(
      out, STYLE_DIM, "  %.*s  %.*s\n", STR_ARG(kernel->target.arch),
      STR_ARG(kernel->hash.len ? str_head(kernel->hash, KERNEL_SHORT_HASH) : kernel->origin));
  print_uses(out, survey);
  print_conversions(out, survey);
  print_thread_moves(out, survey);
  print_accesses(out, survey);
  print_memory(out, survey);
}
