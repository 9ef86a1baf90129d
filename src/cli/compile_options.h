// --target, --python and --allow-promises, for the commands that compile.
#pragma once

#include "cli/cli.h"
#include "fix/fixer.h"

// Rows of a command's table.
#define PYTHON_OPTION                                                                              \
  { "python", NULL, "P", "the Python whose Triton compiles (default: python3)" }
#define PROMISES_OPTION                                                                            \
  { "allow-promises", NULL, NULL, "also take patches that are right only for some inputs" }

// Leaves `*gpu` alone if the option is absent. False after printing an error.
bool cli_compile_target(Cli *cli, Gpu *gpu);
// NULL after printing an error.
const char *cli_python(Cli *cli);
// Does not return if the user interrupts it. NULL after printing an error.
const Patches *cli_find_patches(Cli *cli, KernelSet set);
// Unless `signal` is 0, ends the program as that would have.
void cli_share_fate(Cli *cli, int signal);
