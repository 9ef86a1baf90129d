// Findings on the terminal.
#pragma once

#include "analysis/check/check.h"
#include "analysis/findings/ranking.h"
#include "cli/cli.h"

// What a command is to judge: the kernels that --kernel names, of which there may be none, and all
// else that the model holds.
typedef struct {
  KernelSet set;
  const PassLog *log; // NULL if the model has none
  Intake intake;
  LineQuery line;       // the zero query for all
  bool is_for_programs; // as JSON
} Given;

// Call it before anything but loading has warned.
Given cli_given(Cli *cli, const Model *model);
// Keeps the kernels that have code from the line. Those that record no lines become gaps.
void given_keep_line(Given *given, LineQuery line);
Ranking cli_rank_findings(const Given *given);

// One line for each. `model` may be NULL if no gap has an index.
void print_gaps(Cli *cli, const Model *model, const Gaps *gaps, uint32_t limit);
// The first `limit` each of the findings, the diagnostics and the gaps.
void print_finding_list(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit);
// The same as the opening section of a summary, with its heading. Prints nothing if no kernel could
// be judged and the compiler said nothing.
void print_findings(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit);

typedef struct {
  uint32_t defects; // also of the compiler's messages, and of what was not judged
  uint32_t causes;  // of each finding
  bool gives_reasons;
} Brevity;

// The first defects, then the three changes that save most.
void print_best_changes(Cli *cli, const Model *model, const Ranking *ranking, Brevity brevity);

// check_print.c: `file:line: message` for each violation, and the verdict on stderr.
void print_check(Cli *cli, const Check *check);
