// Layouts on the terminal.
#pragma once

#include "analysis/layouts/question.h"
#include "analysis/layouts/survey.h"
#include "cli/cli.h"
#include "cli/layout_input.h"

// layout_print.c

// The layout in words, then whatever was asked of it. `with_bases` also lists those.
void print_layout_answer(Term *out, Arena *arena, const Answer *answer, bool with_bases);
// Such as "no conflicts" or "4-way conflicts".
Str conflicts_text(Arena *arena, unsigned ways);
// Such as "32 x 128 bits, no conflicts".
Str moves_text(Arena *arena, const BankSimulation *moves);
// A line for each proposal, the best first, after `indent` spaces and a label so wide.
void print_advice(Term *out, Arena *arena, const LayoutAdvice *advice, int indent, int label_width);

// layout_survey.c
void print_layout_survey(Term *out, const LayoutSurvey *survey);

// layout_kernels.c: `irlens layout PATH...`. Returns the exit status.
int print_kernel_layouts(Cli *cli);

// layout_drawing.c. Returns an exit status, which is STATUS_OK unless it has printed an error.
int layout_draw(Buf *svg, const LayoutInput *input, const Answer *answers);
