#include "model/messages/captured.h"

#include "model/messages/reader.h"

bool captured_failure_read(Arena *arena, Str text, Failure *failure) {
  static const Str interruptions[] = {S_INIT("KeyboardInterrupt"), S_INIT("SystemExit")};
  Str first = str_before(str_trim(text), '\n');
  if (!first.len || str_starts_any(first, interruptions, COUNT_OF(interruptions)))
    return false;
  Failures failures = message_reader_skim(arena, text, true).failures;
  *failure = failures.count ? failures.items[0] : (Failure){0};
  DiagnosticLine diagnostic;
  if (line_is_diagnostic(first, &diagnostic))
    failure->phase = PHASE_FRONT_END;
  if (!failure->errors.count)
    VEC_PUSH(arena, &failure->errors, line_keep(arena, first));
  return true;
}
