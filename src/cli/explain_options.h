// The options that say how a kernel is compiled, for `explain`, `findings` and `check`.
#pragma once

#include "cli/cli.h"

// Rows of a command's table.
// clang-format off
#define EXPLAIN_OPTIONS \
  {"target", NULL, "T", "the GPU, such as sm90, gfx942 or xpu (default: the kernel's)"}, \
  {"num-warps", NULL, "N", "warps in a program (default: the kernel's, else 4)"}, \
  {"triton-version", NULL, "V", "whose rules apply, such as 3.4 (default: the kernel's)"}
// clang-format on

// Sets `cli->asked`, for the models that are loaded afterwards.
void cli_explain_options(Cli *cli);
