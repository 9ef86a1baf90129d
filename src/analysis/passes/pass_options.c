#include "analysis/passes/pass_options.h"

#include "model/view_target.h"

// What an option's value can follow from.
typedef enum {
  TARGET,
  ARCH,
  WARPS,
  WARP_SIZE,
  CTAS,
  STAGES,
  KPACK,
  MATRIX_SIZE,
  PTX_VERSION,
  EMULATES_TF32,
  HOISTS_CONVERSIONS,
  IS_REPEAT,
  USES_ASYNC_COPY,
  USES_PINGPONG,
  ALWAYS,
  SETTING_COUNT,
} Setting;

// Those that Triton's backends set by the kernel, or to other than their default.
static const struct {
  const char *pass, *name;
  Setting setting;
  const char *since; // a pass that came in the same release as the option; may be NULL
} options[] = {
    {"convert-triton-to-tritongpu", "target", TARGET},
    {"convert-triton-to-tritongpu", "num-warps", WARPS},
    {"convert-triton-to-tritongpu", "threads-per-warp", WARP_SIZE},
    {"convert-triton-to-tritongpu", "num-ctas", CTAS},
    {"tritongpu-F32DotTC", "emu-tf32", EMULATES_TF32},
    {"tritongpu-optimize-dot-operands", "hoist-layout-conversion", HOISTS_CONVERSIONS},
    {"nvgpu-warp-specialization", "num-stages", STAGES},
    {"tritongpu-assign-latencies", "num-stages", STAGES},
    {"tritongpu-automatic-warp-specialization", "num-stages", STAGES},
    {"tritongpu-pipeline", "num-stages", STAGES},
    {"tritongpu-hoist-tmem-alloc", "hoist-out-of-if", IS_REPEAT},
    {"triton-nvidia-gpu-fence-insertion", "compute-capability", ARCH},
    {"triton-nvidia-gpu-proxy-fence-insertion", "compute-capability", ARCH},
    {"allocate-shared-memory-nv", "compute-capability", ARCH},
    {"allocate-shared-memory-nv", "ptx-version", PTX_VERSION},
    {"convert-triton-gpu-to-llvm", "compute-capability", ARCH},
    {"convert-triton-gpu-to-llvm", "ptx-version", PTX_VERSION},
    {"tritonamdgpu-accelerate-matmul", "arch-generation-name", ARCH},
    {"tritonamdgpu-accelerate-matmul", "matrix-instruction-size", MATRIX_SIZE},
    {"tritonamdgpu-accelerate-matmul", "kPack", KPACK},
    {"tritonamdgpu-optimize-dot-operands", "arch-generation-name", ARCH},
    {"tritonamdgpu-stream-pipeline", "num_stages", STAGES},
    {"tritonamdgpu-schedule-loops", "num_stages", STAGES},
    {"tritonamdgpu-pipeline", "use_async_copy", USES_ASYNC_COPY},
    {"tritonamdgpu-pipeline", "use_pingpong", USES_PINGPONG},
    {"tritonamdgpu-coalesce-async-copy", "arch-generation-name", ARCH},
    {"tritonamdgpu-block-pingpong", "num-stages", STAGES},
    {"tritonamdgpu-convert-buffer-ops", "arch-generation-name", ARCH},
    {"tritonamdgpu-update-async-wait-count", "arch-generation-name", ARCH},
    {"optimize-amd-lds-usage", "target-arch", ARCH},
    {"convert-warp-pipeline", "arch", ARCH},
    {"convert-triton-amdgpu-to-llvm", "arch", ARCH},
    {"convert-triton-amdgpu-to-llvm", "ftz", ALWAYS},
    {"triton-amdgpu-convert-warp-specialize-to-llvm", "arch", ARCH},
    {"convert-builtin-func-to-llvm", "arch", ARCH, "triton-amdgpu-convert-warp-specialize-to-llvm"},
    {"convert-builtin-func-to-llvm", "ftz", ALWAYS},
};

// MLIR pads its list where an option prints nothing.
static Str single_spaced(Arena *arena, Str text) {
  Buf words = {0};
  for (Str word; str_next(&text, ' ', &word);)
    if (word.len)
      buf_item(&words, " ", "%.*s", STR_ARG(word));
  return buf_finish(&words, arena);
}

static Str of_module(const MlirModule *module, Str name) {
  Str value = str_trim(module_attribute(module, name));
  return str_eat(&value, S("\"")) ? str_before(value, '"') : str_before(value, ' ');
}

static Str of_metadata(KernelView *view, const char *key) {
  const Json *value = view ? json_get(view_metadata(view), key) : NULL;
  return value && value->kind == JSON_NUMBER ? value->raw : (Str){0};
}

// ".version 8.7" is 87.
static Str ptx_version(Arena *arena, KernelView *view) {
  Str rest = view ? str_after(view_text(view, STAGE_PTX), S("\n.version ")) : (Str){0};
  uint32_t major, minor;
  return str_take_u32(&rest, &major) && str_eat(&rest, S(".")) && str_take_u32(&rest, &minor)
             ? arena_printf(arena, "%u%u", major, minor)
             : (Str){0};
}

static Str truth(bool holds) {
  return holds ? S("true") : S("false");
}

static bool has_run(const Pipeline *pipeline, Str argument, const Pass *end) {
  for (const Pass *pass = pipeline->passes.items; pass < end; pass++)
    if (str_eq(pass->argument, argument))
      return true;
  return false;
}

static const MlirModule *module_at(Arena *arena, const PassLog *log, SnapshotId snapshot,
                                   Warnings *warnings) {
  return snapshot_is_mlir(log, snapshot)
             ? mlir_parse(arena, snapshot_load(arena, log, snapshot, warnings))
             : NULL;
}

// The zero Str for each that is unknown.
static const Str *infer(Arena *arena, const PassLog *log, const Pipeline *pipeline,
                        const Pass *pass, Warnings *warnings) {
  const Kernel *kernel = pipeline_kernel(log, pipeline);
  KernelView *view = kernel ? view_open(arena, log->model, kernel, warnings) : NULL;
  const MlirModule *module = module_at(arena, log, pass->whole.before, warnings);
  if (!of_module(module, S("ttg.target")).len && snapshot_is_mlir(log, pass->whole.after))
    module = module_at(arena, log, pass->whole.after, warnings);
  Str *values = ARENA_NEW(arena, Str, SETTING_COUNT);
  values[TARGET] = of_module(module, S("ttg.target"));
  values[ARCH] = str_after(values[TARGET], S(":"));
  values[WARPS] = of_module(module, S("ttg.num-warps"));
  values[WARP_SIZE] = of_module(module, S("ttg.threads-per-warp"));
  values[CTAS] = of_module(module, S("ttg.num-ctas"));
  values[STAGES] = of_metadata(view, "num_stages");
  values[KPACK] = of_metadata(view, "kpack");
  values[MATRIX_SIZE] = of_metadata(view, "matrix_instr_nonkdim");
  values[PTX_VERSION] = ptx_version(arena, view);
  values[ALWAYS] = truth(true);
  Gpu gpu = gpu_parse(arena, values[TARGET]);
  if (gpu.arch.len && gpu.vendor != VENDOR_INTEL) {
    values[EMULATES_TF32] = truth(architecture_of(gpu)->emulates_tf32);
    values[HOISTS_CONVERSIONS] = truth(architecture_of(gpu)->hoists_dot_conversions);
  }
  values[IS_REPEAT] = truth(has_run(pipeline, pass->argument, pass));
  // These two settings each add a pass as well.
  const Pass *last = VEC_LAST(&pipeline->passes);
  values[USES_ASYNC_COPY] = truth(has_run(pipeline, S("tritonamdgpu-coalesce-async-copy"), last));
  values[USES_PINGPONG] = truth(has_run(pipeline, S("tritonamdgpu-block-pingpong"), last));
  return values;
}

PassOptions pass_options_of(Arena *arena, const PassLog *log, const Pipeline *pipeline,
                            uint32_t index, Warnings *warnings) {
  const Pass *pass = &pipeline->passes.items[index];
  VEC_EACH (const Pass, other, &pipeline->passes)
    if (other->options.len)
      return (PassOptions){single_spaced(arena, pass->options)};
  PassOptions result = {.is_inferred = true};
  const Str *values = NULL;
  Buf text = {0};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    if (!str_eq(pass->argument, str_of(options[i].pass)) ||
        (options[i].since && !has_run(pipeline, str_of(options[i].since), pass)))
      continue;
    values = values ? values : infer(arena, log, pipeline, pass, warnings);
    if (values[options[i].setting].len)
      buf_item(&text, " ", "%s=%.*s", options[i].name, STR_ARG(values[options[i].setting]));
    else
      VEC_PUSH(arena, &result.unknown, str_of(options[i].name));
  }
  result.text = buf_finish(&text, arena);
  return result;
}
