#include "model/python_check.h"

const Outline *python_check(Arena *arena, Str path, FoundPython found, const CompiledFrom *ir,
                            Warnings *warnings) {
  const Outline *outline =
      python_outline(arena, path, python_text(arena, found.text, 1), found.is_copy);
  if (found.is_copy || !found.text.ptr)
    return outline;
  uint32_t line = ir->module ? python_misfit(arena, outline, ir) : 0;
  if (line) {
    warn_harmless(
        warnings,
        "%.*s:%u: this file has changed since %.*s was compiled, so its lines are not shown",
        STR_ARG(path), line, STR_ARG(ir->kernel));
    return python_outline(arena, path, (PythonText){0}, false);
  }
  // Triton's cache stays valid through edits outside a kernel, so the time alone proves nothing.
  if (found.is_in_place && !found.is_older && !source_is_library(path))
    warn_harmless(
        warnings,
        "%.*s was saved after the compile. Its lines are shown because they still fit the IR",
        STR_ARG(path));
  return outline;
}

Str python_quote(const PythonFinder *finder, const Outline *outline, uint32_t line) {
  return finder->whole_files ? python_line(&outline->text, line)
                             : outline_kernel_line(outline, line);
}
