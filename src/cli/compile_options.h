// --target, --python and --allow-promises, for the commands that compile.
#pragma once

#include "cli/cli.h"
#include "fix/fixer.h"

// Rows of a command's table.
#define PYTHON_OPTION                                                                              \
  { "python", NULL, "P", "the Python whose Triton compiles (default: python3)" }
#define PROMISES_OPTION                                                                            \
  { "allow-promises", NULL, NULL, "also take patches that are right only for some inputs" }

// The zero Gpu if the option is absent.
Gpu cli_compile_target(Cli *cli);
const char *cli_python(Cli *cli);
const Patches *cli_find_patches(Cli *cli, KernelSet set);
// If work has halted, ends the program: as the signal would have, or with the error.
void cli_obey(Cli *cli, Halt halt);
