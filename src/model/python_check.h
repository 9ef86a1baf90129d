// Decides whether a Python file that was found may be quoted for some IR.
#pragma once

#include "model/python.h"
#include "python/fit.h"

// The file's outline, or after a warning an empty one if it is not what was compiled. Without
// a module in `ir`, nothing is compared.
const Outline *python_check(Arena *arena, Str path, FoundPython found, const CompiledFrom *ir,
                            Warnings *warnings);
// The line with its indent; the zero Str if it may not be shown.
Str python_quote(const PythonFinder *finder, const Outline *outline, uint32_t line);
