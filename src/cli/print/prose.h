// Labelled sentences for the terminal:
//
//   why  the mask compares against `count`, which is not known to be a
//        multiple of 4
#pragma once

#include "cli/term/term.h"

// Wraps to the terminal's width, never inside `code`. `tail`, which may be empty, follows the text
// in its own style. Ends the line.
void prose_print(Term *term, const char *label, Style style, Str text, Style tail_style, Str tail);
// The same for text with no label, when the line so far is `margin` columns long.
void prose_fill(Term *term, size_t margin, Style style, Str text);
// As prose_print, without a tail. It prints nothing if `text` is empty.
void prose_field(Term *term, const char *label, Style style, Str text);
