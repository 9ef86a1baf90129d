#include "cli/compile_options.h"

Gpu cli_compile_target(Cli *cli) {
  Str text = cli_text(cli, "target");
  Gpu gpu = gpu_parse(&cli->arena, text);
  if (text.ptr && (!gpu_is_well_formed(gpu) || gpu.vendor == VENDOR_INTEL))
    cli_usage_error(cli, "--target is an NVIDIA or AMD GPU, such as sm90 or gfx942, not '%s'",
                    text.ptr);
  target_warn_if_unknown(gpu, 0, &cli->warnings);
  return gpu;
}

const char *cli_python(Cli *cli) {
  const char *python = cli_flag(cli, "python") ? cli_text(cli, "python").ptr : "python3";
  int error = child_find(&cli->arena, python).error;
  if (error)
    cli_fail(cli, "cannot run %s: %s. Name a Python that has Triton with --python", python,
             strerror(error));
  return python;
}

void cli_obey(Cli *cli, Halt halt) {
  if (halt.signal) {
    cli_finish(cli, STATUS_UNUSABLE);
    child_share_fate(halt.signal);
  }
  if (halt.error.len)
    cli_fail(cli, "%s", halt.error.ptr);
}

const Patches *cli_find_patches(Cli *cli, KernelSet set) {
  const char *python = cli_python(cli);
  ticker_stop(&cli->ticker);
  Patches *patches = ARENA_NEW(&cli->arena, Patches, 1);
  cli_obey(cli, fix_kernels(set, python, cli_flag(cli, "allow-promises"), patches));
  return patches;
}
