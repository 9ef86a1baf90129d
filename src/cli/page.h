// The web page, for the commands that write or serve it.
#pragma once

#include "cli/cli.h"
#include "query/route.h"

// From the operands, --kernel and --input. `model` may be NULL.
Page cli_page(Cli *cli, const Model *model);
// To `path`, or to standard output for "-". False after printing an error.
bool cli_write_report(Cli *cli, Page *page, const char *path);
