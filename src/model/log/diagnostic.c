#include "model/log/log_lines.h"
#include "model/log/message_lines.h"
#include "model/log/pipeline_build.h"

// A verifier's note prints the whole op, and Triton follows an error with all of the IR.
enum { MAX_LINES = 24, MAX_LINE_BYTES = 1000 };

static bool is_error(Str line) {
  return str_starts(line, S("error: ")) || str_contains(line, S(": error: "));
}

static bool begins_ir(Str line) {
  return str_starts(line, S("module ")) || str_starts(line, S("\"builtin.module\"(")) ||
         (str_starts(line, S("#")) && str_ends(str_before(line, '='), S(" ")));
}

// It quotes the lines that called the kernel, which are no business of a report's.
static bool begins_traceback(Str line) {
  return str_contains(line, S("Traceback (most recent call last)")) ||
         str_starts(str_trim_left(line), S("File \""));
}

// MLIR quotes a line of Python, which is indented unless it begins the function.
static bool is_other_output(Str line) {
  DiagnosticLine diagnostic;
  return dump_line_intrudes(DIFF_MLIR, line) && !is_error(line) && !line_is_crash(line) &&
         !line_is_diagnostic(line, &diagnostic) && !str_starts(line, S("def "));
}

Str diagnostic_in(Arena *arena, const LogGap *gap, bool crashes_only, Warnings *warnings) {
  LogLines lines = {.blob = &gap->text, .warnings = warnings, .prefix = gap->prefix};
  Buf text = {0};
  unsigned count = 0;
  for (const LogLine *line; count < MAX_LINES && (line = log_lines_next(&lines));) {
    if (!count && !line_is_crash(line->text) && (crashes_only || !is_error(line->text)))
      continue;
    if (count && (begins_ir(line->text) || begins_traceback(line->text)))
      break;
    if (is_other_output(line->text))
      continue;
    buf_printf(&text, "%.*s%s\n", STR_ARG(str_head(line->text, MAX_LINE_BYTES)),
               line->text.len > MAX_LINE_BYTES ? "..." : "");
    count++;
  }
  log_lines_free(&lines);
  return str_trim(buf_finish(&text, arena));
}
