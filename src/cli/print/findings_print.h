// Findings on the terminal.
#pragma once

#include "analysis/findings/ranking.h"
#include "cli/cli.h"

// Reads the model's pass logs, if it has any, for the passes at fault.
Ranking cli_rank_findings(Cli *cli, const Model *model, U32Vec kernels, ExplainOptions options);
// The first `limit` findings.
void print_finding_list(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit);
// The same as the opening section of a summary, with its heading. Prints nothing if no kernel could
// be judged.
void print_findings(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit);
