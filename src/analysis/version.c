#include "analysis/version.h"

TritonVersion version_parse(Str text) {
  uint32_t major, minor;
  if (!str_take_u32(&text, &major) || !str_eat(&text, S(".")) || !str_take_u32(&text, &minor) ||
      !major || major > 99 || minor > 99)
    return TRITON_UNKNOWN;
  return (TritonVersion)(major * 100 + minor);
}

Str version_text(Arena *arena, TritonVersion version) {
  return arena_printf(arena, "%d.%d", (int)version / 100, (int)version % 100);
}

static TritonVersion guess_from_ops(const MlirModule *module) {
  VEC_EACH (const MlirOp, op, &module->ops) {
    if (op->kind == OP_MODULE && str_contains(op->attributes, S("triton_gpu.")))
      return TRITON_3_1;
    if (str_starts(op->name, S("amdgpu.buffer_")))
      return str_contains(module->text, S("\"(#loc")) ? TRITON_3_5 : TRITON_3_4;
  }
  return TRITON_UNKNOWN;
}

TritonVersion version_guess(KernelView *view) {
  for (Stage stage = STAGE_TTGIR; stage >= STAGE_TTIR; stage--) {
    const MlirModule *module = view_module(view, stage);
    TritonVersion version = module ? guess_from_ops(module) : TRITON_UNKNOWN;
    if (version)
      return version;
  }
  return TRITON_3_6;
}
