#include "cli/run_failures.h"

void run_print_failures(Cli *cli, Model *model) {
  warnings_merge(&cli->warnings, &model->warnings);
}
