// Finds the Python files that locations name. It reads nothing but regular files that end in
// ".py", because the input chooses these paths and a report embeds what they hold.
#pragma once

#include "base/warnings.h"

enum { PYTHON_MAX_BYTES = 16 << 20 };

// The zero PythonFinder looks only where a location says.
typedef struct {
  bool disabled; // no Python is read, not even a trace's
  StrVec copies; // folders that hold each file as its whole path and ".txt", like a capture's
  StrVec roots;
  StrVec paths;     // the Python files under the roots
  U32Vec same_name; // for each, the one before it with the same base name
  Map last_by_name;
} PythonFinder;

// Lists the Python files under `root`. False, with errno set, if it cannot be read.
bool python_add_root(Arena *arena, PythonFinder *finder, Str root);

// The text of a copy of `path`, else of the file under the roots whose path ends most like it, else
// of `path` itself. The zero Str if there is none.
Str python_read(Arena *arena, const PythonFinder *finder, Str path, Warnings *warnings);

// A file's text, or the part of it that a trace holds.
typedef struct {
  uint32_t first_line;
  Str text; // the zero Str if it was not found
  StrVec lines;
} PythonText;

PythonText python_text(Arena *arena, Str text, uint32_t first_line);
// The zero Str for a line outside the text.
Str python_line(const PythonText *python, uint32_t line);
// The names of the parameters of the first `def` at or after `line`.
StrVec python_parameters(Arena *arena, const PythonText *python, uint32_t line);
