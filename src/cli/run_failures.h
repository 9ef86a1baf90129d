// What `irlens run` says of compiles that did not finish.
#pragma once

#include "cli/cli.h"

// Takes the warnings of `model`, a capture, and names the pass that each failed compile was in.
void run_print_failures(Cli *cli, Model *model);
