// What the commands that read logs have in common.
#pragma once

#include "cli/cli.h"
#include "model/log/pipeline.h"

// Reads the operands and --input. NULL after printing an error, which for inputs that hold no log
// names the likely cause.
const PassLog *cli_load_log(Cli *cli);
// The pipelines that --kernel names, or all. None after printing an error.
U32Vec cli_select_pipelines(Cli *cli, const PassLog *log);
