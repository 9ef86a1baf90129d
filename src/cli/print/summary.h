// What bare `irlens PATH` prints.
#pragma once

#include "cli/cli.h"

// `paths` is how the suggested commands name the input, quoted for a shell. Returns the exit
// status.
int print_summary(Cli *cli, const Model *model, Str paths);
