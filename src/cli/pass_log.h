// What the commands that read logs have in common.
#pragma once

#include "cli/cli.h"
#include "model/log/pipeline.h"

// Reads the operands and --input. Inputs that hold no log are an error, which names the likely
// cause.
const PassLog *cli_load_log(Cli *cli);
// The pipelines that --kernel names, or all. To find none is an error.
U32Vec cli_select_pipelines(Cli *cli, const PassLog *log);
