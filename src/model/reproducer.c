#include "model/reproducer.h"

#include "base/chars.h"

static bool is_value_char(char c) {
  return char_is_dashed(c) || c == ':';
}

static void read_count(Figure *count, Str value) {
  int64_t number;
  if (!count->known && str_to_i64(value, &number) && number > 0)
    *count = figure_of(number);
}

static void read_option(Arena *arena, TargetClaim *options, Str name, Str value) {
  static const Str target_names[] = {S_INIT("target"), S_INIT("arch"), S_INIT("gfx-arch"),
                                     S_INIT("target-arch"), S_INIT("arch-generation-name")};
  if (str_eq(name, S("num-warps")))
    read_count(&options->num_warps, value);
  else if (str_eq(name, S("num-ctas")))
    read_count(&options->num_ctas, value);
  else if (str_eq(name, S("threads-per-warp")))
    read_count(&options->warp_size, value);
  else if (!options->gpu.arch.len && str_is_any(name, target_names, COUNT_OF(target_names)))
    options->gpu = gpu_or(options->gpu, gpu_parse(arena, value));
  else if (!options->gpu.arch.len && str_eq(name, S("compute-capability")))
    options->gpu =
        gpu_or(options->gpu, gpu_parse(arena, arena_printf(arena, "sm%.*s", STR_ARG(value))));
}

// pipeline: "builtin.module(pass{name=value name=value}, pass)"
TargetClaim reproducer_read(Arena *arena, Str text) {
  Str resource = str_after(text, S("mlir_reproducer:"));
  Str pipeline = str_before(str_after(resource, S("pipeline: \"")), '"');
  TargetClaim options = {0};
  while (pipeline.len) {
    Str name = str_take_while(&pipeline, char_is_dashed);
    if (str_eat(&pipeline, S("=")))
      read_option(arena, &options, name, str_take_while(&pipeline, is_value_char));
    else
      pipeline = str_drop(pipeline, 1);
  }
  return options;
}
