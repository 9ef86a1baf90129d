#include "analysis/counts/profile.h"

static void take_resources(Profile *profile, const Figure *resources) {
  for (Resource r = 0; r < RESOURCE_COUNT; r++)
    profile->resources[r] = figure_or(profile->resources[r], resources[r]);
}

static void read_binary(KernelView *view, Profile *profile, Stage stage, Resource expected) {
  if (profile->resources[expected].known || !view_text(view, stage).ptr)
    return;
  GpuBinary binary = gpu_binary_read(view_arena(view), view_text(view, stage));
  take_resources(profile, binary.resources);
  if (!profile->resources[expected].known)
    view_warn(view, stage, 0, "it is cut off or damaged, and gives no register count");
}

// Arrays that live on the stack by design, such as printf's arguments or the tables of sin and
// cos, are declared as `.local .align 4 .b8 __local_depot0[28];`.
static int64_t declared_stack_bytes(Str ptx) {
  int64_t total = 0;
  AsmReader reader = asm_reader(ISA_PTX, ptx);
  for (AsmStatement statement; asm_next(&reader, &statement);) {
    uint32_t bytes;
    Str size = str_after(statement.operands, S("["));
    if (statement.kind == ASM_DIRECTIVE && str_eq(statement.name, S(".local")) &&
        str_take_u32(&size, &bytes))
      total += ((int64_t)bytes + 7) / 8 * 8;
  }
  return total;
}

static Figure spills_of(KernelView *view, const Figure *resources) {
  Figure stack = resources[RESOURCE_STACK_BYTES];
  if (resources[RESOURCE_VGPR_SPILLS].known)
    return figure_of(resources[RESOURCE_VGPR_SPILLS].value + resources[RESOURCE_SGPR_SPILLS].value);
  if (stack.value)
    stack.value = MAX(stack.value - declared_stack_bytes(view_text(view, STAGE_PTX)), 0);
  return stack;
}

static const void *find_profile(KernelView *view, Stage stage) {
  (void)stage;
  const Kernel *kernel = view_kernel(view);
  target_warn_if_unknown(kernel->target, release_parse(kernel->triton_version),
                         view_warnings(view));
  Profile *profile = ARENA_NEW(view_arena(view), Profile, 1);
  const StageCounts **counts = profile->counts;
  for (Stage each = 0; each < STAGE_COUNT; each++)
    counts[each] = op_classes(each).count ? count_stage(view, each) : NULL;
  profile->isa = counts[STAGE_AMDGCN] ? counts[STAGE_AMDGCN]
                 : counts[STAGE_PTX]  ? counts[STAGE_PTX]
                                      : counts[STAGE_SASS];
  if (kernel->target.vendor == VENDOR_AMD)
    profile->buffer_stage = counts[STAGE_TTGIR] ? counts[STAGE_TTGIR] : counts[STAGE_AMDGCN];

  const Figure *resources = profile->resources;
  profile->resources[RESOURCE_SHARED_BYTES] = kernel->shared_bytes;
  if (counts[STAGE_AMDGCN])
    take_resources(profile, counts[STAGE_AMDGCN]->resources);
  read_binary(view, profile, STAGE_HSACO, RESOURCE_VGPRS);
  read_binary(view, profile, STAGE_CUBIN, RESOURCE_REGISTERS);
  profile->registers = figure_or(resources[RESOURCE_REGISTERS], resources[RESOURCE_VGPRS]);
  profile->spills = spills_of(view, resources);
  return profile;
}

const Profile *profile_of(KernelView *view) {
  return view_fact(view, find_profile, STAGE_COUNT);
}

bool resource_applies(Resource resource, Vendor vendor) {
  return resource == RESOURCE_SHARED_BYTES ||
         vendor == (resource < RESOURCE_VGPRS ? VENDOR_NVIDIA : VENDOR_AMD);
}
