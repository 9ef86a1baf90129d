#include "model/stage.h"

#include <strings.h>

static const StageInfo stages[STAGE_COUNT] = {
    [STAGE_SOURCE] = {"source", "Source IR", SYNTAX_MLIR},
    [STAGE_GLIR] = {"glir", "Gluon IR", SYNTAX_MLIR},
    [STAGE_TTIR] = {"ttir", "TTIR", SYNTAX_MLIR},
    [STAGE_TTGIR] = {"ttgir", "TTGIR", SYNTAX_MLIR},
    [STAGE_MLIR] = {"mlir", "MLIR", SYNTAX_MLIR},
    [STAGE_LLIR] = {"llir", "LLVM IR", SYNTAX_LLVM},
    [STAGE_PTX] = {"ptx", "PTX", SYNTAX_ASSEMBLY},
    [STAGE_AMDGCN] = {"amdgcn", "AMDGCN", SYNTAX_ASSEMBLY},
    [STAGE_SASS] = {"sass", "SASS", SYNTAX_ASSEMBLY},
    [STAGE_CUBIN] = {"cubin", "cubin", SYNTAX_BINARY},
    [STAGE_HSACO] = {"hsaco", "hsaco", SYNTAX_BINARY},
};

const StageInfo *stage_info(Stage stage) {
  return &stages[stage];
}

static bool is_named(Str name, const char *wanted) {
  return name.len && name.len == strlen(wanted) && strncasecmp(name.ptr, wanted, name.len) == 0;
}

Stage stage_named(Str name) {
  if (is_named(name, "llvm") || is_named(name, "ll"))
    return STAGE_LLIR;
  if (is_named(name, "gcn"))
    return STAGE_AMDGCN;
  Stage stage = 0;
  while (stage < STAGE_COUNT && !is_named(name, stages[stage].name))
    stage++;
  return stage;
}

const char *vendor_name(Vendor vendor) {
  static const char *const names[] = {NULL, "nvidia", "amd", "intel"};
  return names[vendor];
}

Target target_parse(Arena *arena, Str text) {
  if (str_eat(&text, S("cuda:")) || str_eat(&text, S("sm_")) || str_eat(&text, S("sm"))) {
    Str digits = str_take_while(&text, char_is_digit);
    return digits.len ? (Target){VENDOR_NVIDIA, arena_printf(arena, "sm%.*s", STR_ARG(digits))}
                      : (Target){0};
  }
  if (str_eat(&text, S("hip:")) || str_starts(text, S("gfx")))
    return (Target){VENDOR_AMD, arena_str(arena, str_take_while(&text, char_is_word))};
  if (str_eat(&text, S("xpu")))
    return (Target){VENDOR_INTEL,
                    str_eat(&text, S(":")) && text.len ? arena_str(arena, text) : S("xpu")};
  return (Target){0};
}

Target target_or(Target target, Target other) {
  bool other_says_more = !target.vendor || (target.vendor == other.vendor && !target.arch.len);
  return other_says_more ? other : target;
}
