#include "model/kernel.h"

// `target` is the driver's GPU. The option `arch` is what was compiled, which TRITON_OVERRIDE_ARCH
// can make another. Intel's `arch` is an object that describes the device.
static Gpu read_target(Arena *arena, const Json *metadata) {
  const Json *target = json_get(metadata, "target");
  Str backend = json_text(arena, json_get(target, "backend"));
  const Json *arch = json_get(target, "arch");
  Gpu compiled = gpu_parse(arena, json_text(arena, json_get(metadata, "arch")));
  if (compiled.arch.len)
    return compiled;
  if (arch && arch->kind == JSON_OBJECT)
    arch = json_get(arch, "arch");
  Str name = arch && arch->kind != JSON_NULL ? json_display(arena, arch) : (Str){0};
  Gpu known = gpu_parse(arena, arena_printf(arena, "%.*s:%.*s", STR_ARG(backend), STR_ARG(name)));
  return known.vendor ? known : (Gpu){.arch = arena_str(arena, name)};
}

static Str copy_text(Arena *arena, const Json *object, const char *key) {
  return arena_str(arena, json_text(arena, json_get(object, key)));
}

void kernel_read_metadata(Arena *arena, Kernel *kernel, const Json *metadata) {
  kernel->name = copy_text(arena, metadata, "name");
  kernel->hash = copy_text(arena, metadata, "hash");
  kernel->triton_version = copy_text(arena, metadata, "triton_version");
  kernel->target = read_target(arena, metadata);
  kernel->num_warps = json_integer(json_get(metadata, "num_warps"));
  kernel->num_stages = json_integer(json_get(metadata, "num_stages"));
  kernel->num_ctas = json_integer(json_get(metadata, "num_ctas"));
  kernel->warp_size = figure_or(json_integer(json_get(metadata, "threads_per_warp")),
                                json_integer(json_get(metadata, "warp_size")));
  kernel->shared_bytes = json_integer(json_get(metadata, "shared"));
}

void kernel_merge(Kernel *kernel, const Kernel *other) {
  kernel->name = str_or(kernel->name, other->name);
  kernel->hash = str_or(kernel->hash, other->hash);
  kernel->triton_version = str_or(kernel->triton_version, other->triton_version);
  kernel->origin = str_or(kernel->origin, other->origin);
  kernel->target = gpu_or(kernel->target, other->target);
  kernel->num_warps = figure_or(kernel->num_warps, other->num_warps);
  kernel->num_stages = figure_or(kernel->num_stages, other->num_stages);
  kernel->num_ctas = figure_or(kernel->num_ctas, other->num_ctas);
  kernel->warp_size = figure_or(kernel->warp_size, other->warp_size);
  kernel->shared_bytes = figure_or(kernel->shared_bytes, other->shared_bytes);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    if (!kernel_has(kernel, stage))
      kernel->stages[stage] = other->stages[stage];
  // A trace's metadata is the cache's and more.
  if (!kernel->metadata.path || (other->metadata.record && !kernel->metadata.record))
    kernel->metadata = other->metadata;
  // The process that launches a kernel knows more of it than a worker that compiles it.
  if (other->provenance.length > kernel->provenance.length)
    kernel->provenance = other->provenance;
  if (!kernel->python.code.path)
    kernel->python = other->python;
}

const KernelEvents *kernel_events(const Kernel *kernel) {
  const KernelEvents *raw = &kernel->raw, *parsed = &kernel->parsed;
  if (raw->launches.count != parsed->launches.count)
    return raw->launches.count > parsed->launches.count ? raw : parsed;
  return raw->compiles.count >= parsed->compiles.count ? raw : parsed;
}

Figure kernel_launches(const Kernel *kernel) {
  return (Figure){kernel_events(kernel)->launches.count, kernel->launches_traced};
}

LaunchRole kernel_launch_role(const Kernel *kernel, uint32_t launch) {
  bool is_call = !kernel_events(kernel)->launches.items[launch].is_benchmark;
  return kernel->roles ? kernel->roles[launch] : (LaunchRole){is_call, is_call};
}

StrVec kernel_stage_names(Arena *arena, const Kernel *kernel) {
  StrVec names = {0};
  for (Stage stage = 0; stage_is_text(stage); stage++)
    if (kernel_has(kernel, stage))
      VEC_PUSH(arena, &names, str_of(stage_info(stage)->name));
  return names;
}
