#include "cli/explain_options.h"

enum { MAX_WARPS = 1024 };

void cli_explain_options(Cli *cli) {
  TargetClaim *options = &cli->asked;
  Str target = cli_text(cli, "target"), version = cli_text(cli, "triton-version");
  options->gpu = gpu_parse(&cli->arena, target);
  options->release = release_parse(version);
  options->num_warps = cli_number(cli, "num-warps", 1, MAX_WARPS);
  if (options->num_warps.value & (options->num_warps.value - 1))
    cli_usage_error(cli, "--num-warps takes a power of two");
  if (target.ptr && !options->gpu.vendor)
    cli_usage_error(cli, "'%s' is no target; try sm90, gfx942 or xpu", target.ptr);
  if (version.ptr && options->release < OLDEST_RELEASE)
    cli_usage_error(cli, "--triton-version takes a release from 3.1 on, such as 3.6");
}
