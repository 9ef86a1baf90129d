#include "cli/compile_options.h"

bool cli_compile_target(Cli *cli, Gpu *gpu) {
  Str text = cli_text(cli, "target");
  if (!text.ptr)
    return true;
  *gpu = gpu_parse(&cli->arena, text);
  bool is_gpu = gpu_is_well_formed(*gpu) && gpu->vendor != VENDOR_INTEL;
  if (is_gpu)
    target_warn_if_unknown(*gpu, 0, &cli->warnings);
  return is_gpu ||
         !cli_usage_error(cli, "--target is an NVIDIA or AMD GPU, such as sm90 or gfx942, not '%s'",
                          text.ptr);
}

const char *cli_python(Cli *cli) {
  const char *python = cli_flag(cli, "python") ? cli_text(cli, "python").ptr : "python3";
  int error = child_find(&cli->arena, python).error;
  if (error)
    cli_fail(cli, "cannot run %s: %s. Name a Python that has Triton with --python", python,
             strerror(error));
  return error ? NULL : python;
}

void cli_share_fate(Cli *cli, int signal) {
  if (!signal)
    return;
  cli_finish(cli, STATUS_UNUSABLE);
  child_share_fate(signal);
}

const Patches *cli_find_patches(Cli *cli, KernelSet set) {
  const char *python = cli_python(cli);
  if (!python)
    return NULL;
  ticker_stop(&cli->ticker);
  Patches *patches = ARENA_NEW(&cli->arena, Patches, 1);
  Halt halt = fix_kernels(set, python, cli_flag(cli, "allow-promises"), patches);
  cli_share_fate(cli, halt.signal);
  if (halt.error.len)
    cli_fail(cli, "%s", halt.error.ptr);
  return halt.error.len ? NULL : patches;
}
