// What bare `irlens PATH` prints.
#pragma once

#include "cli/cli.h"

enum { MAX_KERNELS_SHOWN = 25 };

typedef enum { SUGGEST_REPORT, REPORT_FOLLOWS } SummaryEnd;

// The suggested commands name the Cli's operands. False if there is nothing to show.
bool print_summary(Cli *cli, const Model *model, SummaryEnd end);
