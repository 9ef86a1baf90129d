#include "model/messages/reader.h"

// One fault tends to bring others, and the first few show where to look.
enum { MAX_ERRORS = 4 };

void message_reader_open(MessageReader *r, Arena *arena, const PythonFinder *python) {
  *r = (MessageReader){arena, .traceback = {arena, python, &r->messages.failures},
                       .quoted_spot = NO_INDEX};
}

static void add_error(MessageReader *r, Str error) {
  StrVec *errors = &r->failure.errors;
  if (r->failure.is_vague)
    errors->count = 0;
  r->failure.is_vague = false;
  if (errors->count < MAX_ERRORS && !str_is_any(error, errors->items, errors->count))
    VEC_PUSH(r->arena, errors, error);
}

static void blame(MessageReader *r, const Diagnostic *error) {
  r->failure.phase = PHASE_PASSES;
  if (!r->failure.spots.count)
    r->failure.spots = error->spots;
  add_error(r, error->message);
}

// The errors that were heard join the failure, and the rest become diagnostics.
static void sort_heard(MessageReader *r, bool errors_are_fatal) {
  const Heard *last_doubtful = NULL;
  Spots kernel_spots = r->failure.spots;
  r->failure.spots = (Spots){0};
  VEC_EACH (const Heard, heard, &r->heard) {
    bool is_error = heard->diagnostic.level == MESSAGE_ERROR;
    if (is_error && !heard->is_sure)
      last_doubtful = heard;
    else if (is_error && errors_are_fatal)
      blame(r, &heard->diagnostic);
    else if (heard->is_sure)
      VEC_PUSH(r->arena, &r->messages.diagnostics, heard->diagnostic);
  }
  if (last_doubtful && r->failure.phase == PHASE_PASSES && r->failure.is_vague)
    blame(r, &last_doubtful->diagnostic);
  if (!r->failure.spots.count)
    r->failure.spots = kernel_spots;
  r->heard.count = 0;
  r->quoted_spot = NO_INDEX;
}

static void end_failure(MessageReader *r, bool compile_went_on) {
  Phase phase = r->failure.phase;
  sort_heard(r, phase ? phase == PHASE_PASSES : !compile_went_on);
  if (r->failure.phase && !r->is_rejected)
    VEC_PUSH(r->arena, &r->messages.failures, r->failure);
  r->failure = (Failure){0};
  r->is_rejected = false;
  r->pipeline = (Str){0};
}

// `words` stand for the error until something says more.
static void conclude(MessageReader *r, Phase phase, Str words) {
  if (r->failure.phase != phase && (r->failure.phase || phase == PHASE_PTXAS))
    end_failure(r, true);
  r->failure.phase = phase;
  if (!r->failure.errors.count) {
    VEC_PUSH(r->arena, &r->failure.errors, line_keep(r->arena, words));
    r->failure.is_vague = true;
  }
}

static void hear(MessageReader *r, const DiagnosticLine *line, bool is_sure) {
  // The pass manager's verdict comes last, so an error after it is another compile's.
  if (line->level == MESSAGE_ERROR && (r->failure.pass.len || r->failure.phase == PHASE_PTXAS))
    end_failure(r, false);
  Heard heard = {{line->level, line_keep(r->arena, line->message)}, is_sure};
  line_add_spots(r->arena, line->place, &heard.diagnostic.spots);
  VEC_PUSH(r->arena, &r->heard, heard);
  r->quoted_spot = heard.diagnostic.spots.count ? 0 : NO_INDEX;
}

static void read_note(MessageReader *r, const DiagnosticLine *line) {
  Str pass = str_after(line->message, S("Pipeline failed while executing "));
  if (pass.len) {
    conclude(r, PHASE_PASSES, S("a pass failed"));
    pass = str_before(str_after(pass, S("`")), '`');
    r->failure.pass = arena_str(r->arena, line_pass_flag(r->pipeline, pass));
  } else if (r->heard.count && str_eq(line->message, S("called from"))) {
    Spots *spots = &VEC_LAST(&r->heard)->diagnostic.spots;
    uint32_t count = spots->count;
    line_add_spots(r->arena, line->place, spots);
    r->quoted_spot = spots->count > count ? count : NO_INDEX;
  } else if (r->heard.count && str_starts(line->message, S("see current operation"))) {
    VEC_LAST(&r->heard)->is_sure = true;
  }
}

static void read_diagnostic(MessageReader *r, const DiagnosticLine *line) {
  static const Str verdicts[] = {S_INIT("Failures have been detected while processing"),
                                 S_INIT("A failure has been detected while processing"),
                                 S_INIT("A signal was caught while processing")};
  r->quoted_spot = NO_INDEX;
  r->lines_after_diagnostic = 0;
  if (line->level == MESSAGE_NOTE) {
    read_note(r, line);
  } else if (str_starts_any(line->message, verdicts, COUNT_OF(verdicts))) {
    if (r->failure.pass.len)
      end_failure(r, false);
    conclude(r, PHASE_PASSES, str_before(line->message, ':'));
    if (!r->failure.spots.count)
      line_add_spots(r->arena, line->place, &r->failure.spots);
  } else {
    bool is_placed_remark = line->place.len && line->level != MESSAGE_ERROR;
    hear(r, line, r->is_compiler_output || is_placed_remark || line_sounds_like_mlir(line));
  }
}

// MLIR follows a diagnostic with the line that it is about, and a caret.
static bool read_quote(MessageReader *r, Str line) {
  if (r->quoted_spot == NO_INDEX || !line.len) // a message may end in a line break of its own
    return false;
  if (++r->lines_after_diagnostic == 1) {
    r->quote.len = 0;
    buf_add(&r->quote, line);
    return false;
  }
  bool is_caret = line_is_caret(line);
  if (is_caret) {
    Heard *last = VEC_LAST(&r->heard);
    last->diagnostic.spots.items[r->quoted_spot].text = line_keep(r->arena, buf_str(&r->quote));
    last->is_sure = true;
  }
  r->quoted_spot = NO_INDEX;
  return is_caret;
}

static bool read_ptxas(MessageReader *r, Str line) {
  static const Str verdicts[] = {S_INIT("PTXAS error: "),
                                 S_INIT("Internal Triton PTX codegen error"),
                                 S_INIT("`ptxas` failed with error code")};
  uint32_t ptx_line;
  Str error = line_ptxas_error(line, &ptx_line);
  if (!error.len && !str_contains_any(line, verdicts, COUNT_OF(verdicts)))
    return false;
  if (!error.len && r->failure.phase)
    end_failure(r, false);
  conclude(r, PHASE_PTXAS, S("ptxas failed"));
  r->is_rejected |= str_contains(line, S("Autotuning failed with"));
  r->failure.ptx_line = r->failure.ptx_line ? r->failure.ptx_line : ptx_line;
  if (error.len && (r->failure.is_vague || !str_starts(error, S("Ptx assembly aborted"))))
    add_error(r, line_keep(r->arena, error));
  return true;
}

static bool read_crash(MessageReader *r, Str line) {
  static const Str makers[] = {S_INIT("llvm"), S_INIT("LLVM"), S_INIT("mlir"), S_INIT("triton"),
                               S_INIT("UNREACHABLE")};
  bool is_compilers = r->is_mid_compile || r->is_compiler_output;
  bool is_crash =
      line_is_crash(line) && (is_compilers || str_contains_any(line, makers, COUNT_OF(makers)));
  if (!is_crash && !(is_compilers && line_is_fatal_signal(line)))
    return false;
  bool has_cause =
      is_crash && !str_contains(line, S("PLEASE submit")) && !str_contains(line, S("Stack dump:"));
  if (has_cause)
    hear(r, &(DiagnosticLine){MESSAGE_ERROR, .message = line}, true);
  conclude(r, PHASE_PASSES, is_crash ? S("the compiler crashed") : line);
  return true;
}

// Between an error and the verdict, Triton prints the module and the pipeline.
static void read_reproducer(MessageReader *r, Str line) {
  line = str_trim_left(line);
  if (str_eat(&line, S("tt.func public @")))
    r->failure.kernel = arena_str(r->arena, str_take_while(&line, char_is_word));
  else if (str_eat(&line, S("pipeline: \"")))
    r->pipeline = arena_str(r->arena, line);
}

// Nearly all of a large input is ops and debug records.
static bool is_bulk(Str line) {
  line = str_trim_left(line);
  if (!str_eat(&line, S("[")))
    return str_starts(line, S("%")) || str_starts(line, S("#loc"));
  Str channel = str_before(line, ']');
  return str_starts(str_drop(line, channel.len), S("]:")) && str_contains(channel, S("-")) &&
         char_is_lower(channel.ptr[0]);
}

void message_reader_take(MessageReader *r, Str line) {
  DiagnosticLine diagnostic;
  if (read_quote(r, line) || (r->traceback.state == BETWEEN_EXCERPTS && is_bulk(line)) ||
      traceback_take(&r->traceback, line) || read_ptxas(r, line))
    return;
  if (line_is_diagnostic(line, &diagnostic)) {
    read_diagnostic(r, &diagnostic);
  } else if (str_ends(line, S("RuntimeError: PassManager::run failed"))) {
    conclude(r, PHASE_PASSES, S("PassManager::run failed"));
    end_failure(r, false);
  } else if (!read_crash(r, line) && !r->failure.pass.len) {
    read_reproducer(r, line);
  }
}

void message_reader_settle(MessageReader *r, bool compile_went_on) {
  traceback_finish(&r->traceback);
  end_failure(r, compile_went_on);
  buf_free(&r->quote);
}

Messages message_reader_skim(Arena *arena, Str text, bool is_compiler_output) {
  MessageReader reader;
  message_reader_open(&reader, arena, NULL);
  reader.is_compiler_output = is_compiler_output;
  for (Str line; !reader.messages.failures.count && str_next_line(&text, &line);)
    message_reader_take(&reader, str_trim_right(line));
  message_reader_settle(&reader, false);
  return reader.messages;
}
