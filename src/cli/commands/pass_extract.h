// `irlens passes --extract`.
#pragma once

#include "analysis/passes/timeline.h"
#include "cli/cli.h"

// Writes the IR after each entry, or with --before the IR that it started from. Returns the exit
// status.
int extract_passes(Cli *cli, const PassLog *log, Timelines timelines);
