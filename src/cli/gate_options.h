// --format and --config, for the commands that report to a pull request.
#pragma once

#include "analysis/check/settings.h"
#include "cli/cli.h"

// Rows of a command's table.
#define GATE_OPTIONS                                                                               \
  {"format", NULL, "FORMAT", "github, markdown or sarif, for a pull request"},                     \
      {"config", NULL, "FILE", "settings (default: the nearest irlens.toml or pyproject.toml)"}, { \
    "no-config", NULL, NULL, "read no file of settings"                                            \
  }

typedef enum { FORMAT_USUAL, FORMAT_GITHUB, FORMAT_MARKDOWN, FORMAT_SARIF } Format;

Format cli_format(Cli *cli);
Settings cli_settings(Cli *cli);
