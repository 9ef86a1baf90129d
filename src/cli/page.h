// The web page, for the commands that write or serve it.
#pragma once

#include "cli/cli.h"
#include "query/route.h"

// From the operands, --kernel and --input; it has no model yet.
Page cli_page_options(Cli *cli);
// The same, with the kernels chosen from a model. False after printing an error.
bool cli_page(Cli *cli, const Model *model, Page *page);
// False, after printing an error, if --input names a file that cannot be read.
bool cli_check_start_ir(Cli *cli);
// Writes a report to `path`, or to standard output for "-", and returns the exit status.
int cli_write_report(Cli *cli, Page *page, const char *path);
