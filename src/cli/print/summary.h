// What bare `irlens PATH` prints.
#pragma once

#include "cli/cli.h"

typedef enum { SUGGEST_REPORT, REPORT_FOLLOWS } SummaryEnd;

// The suggested commands name the Cli's operands. Returns the exit status.
int print_summary(Cli *cli, const Model *model, SummaryEnd end);
