// Undoes what terminals, launchers and CI systems add to compiler output.
#pragma once

#include "base/arena.h"

// Removes a byte order mark, the CR of CRLF, colour codes, and timestamps and process tags at
// the start of a line. Works in place, keeps every line, and returns the new length.
size_t text_clean(char *text, size_t length);
Str text_clean_copy(Arena *arena, Str text);
