// The commands that a summary suggests.
#pragma once

#include "analysis/cost/run_time.h"
#include "cli/cli.h"

typedef struct {
  bool applies;
  const char *command, *options, *purpose;
} NextStep;

// Each on the Cli's operands, with its purpose as a comment, so that a whole line can be pasted.
void print_next_steps(Cli *cli, const NextStep *steps, size_t count);
// " -k 1a2b3c4d", or "" for a model's only kernel.
const char *kernel_choice(Cli *cli, const Model *model, const Kernel *kernel);
// The same for the first of a run's rows that has an estimate.
const char *heaviest_choice(Cli *cli, const Model *model, const RunTimes *run);
