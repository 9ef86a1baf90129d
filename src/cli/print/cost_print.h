// Where the time goes, on the terminal.
#pragma once

#include "analysis/cost/run_time.h"
#include "cli/cli.h"

// time_table.c: at most `limit` rows. Prints nothing, and returns false, unless one has a time.
// Variants that only the autotuner tried are listed if all rows are of one function. `labels` tell
// variants apart, by kernel; it may be NULL.
bool print_run_times(Cli *cli, const Model *model, const RunTimes *run,
                     const Measurements *measurements, uint32_t limit, const Str *labels);
// Why a variant stands for its autotuner's choice, as a phrase; NULL for PICK_NONE.
const char *pick_text(Pick pick);
// One kernel: how its time comes about, and its lines, accesses and dots. With `every_launch`, for
// each of its launches; else for the heaviest, and a row for each of the others.
void print_kernel_cost(Term *out, KernelView *view, const Measured *measured, bool every_launch);

// What follows the name of a card for which no estimate was ever compared with a measurement.
static inline const char *unchecked_note(const Card *card) {
  return card->is_scaled    ? " (a guess: irlens scales another card's rates to it)"
         : card->is_checked ? ""
                            : " (never checked on one)";
}
