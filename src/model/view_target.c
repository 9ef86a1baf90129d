#include "model/view_target.h"

#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"
#include "ir/typed.h"
#include "model/reproducer.h"

// RUN lines are at the top of a test.
enum { RUN_LINES_WITHIN = 4096 };
// Intel's matrix units need warps of 16, which the compiler then gives the whole kernel.
enum { MATRIX_WARP_SIZE = 16 };

Str module_run_line(const MlirModule *module, Str pass) {
  for (Str rest = str_head(module->text, RUN_LINES_WITHIN), line; str_next_line(&rest, &line);)
    if (str_starts(line, S("// RUN:")) && str_contains(line, pass))
      return line;
  return (Str){0};
}

Str module_attribute(const MlirModule *module, Str name) {
  Str value = {0};
  for (OpId op = 0; module && !value.len && op < module->ops.count; op = module->ops.items[op].end)
    value = mlir_op_attr(module, op, name);
  return value;
}

typedef struct {
  Vendor vendor;
  ReleaseSigns release;
  bool has_layouts;
} Signs;

static void note_name(Signs *signs, Str name) {
  DialectName split = dialect_split(name);
  release_note_sign(&signs->release, name);
  signs->has_layouts |= str_eq(split.dialect, S("ttg"));
  if (str_eq(split.dialect, S("ttig")))
    signs->vendor = VENDOR_INTEL;
  else if (!signs->vendor && (str_eq(split.dialect, S("amdg")) || str_starts(name, S("ttg.amd_")) ||
                              str_eq(name, S("tt.pointer_range"))))
    signs->vendor = VENDOR_AMD;
}

// The names of ops, attributes and types count. Comments, paths, symbols and variables do not.
static Signs signs_of(const MlirModule *module) {
  Signs signs = {0};
  bool has_python = false, has_names = false;
  VEC_EACH (const MlirOp, op, &module->ops)
    note_name(&signs, op->name);
  MlirLexer lexer = mlir_lexer(module->text);
  for (MlirToken before = {0}, token; (token = mlir_next(&lexer)).kind != TOK_END; before = token) {
    bool is_string = token.kind == TOK_STRING;
    if (token.kind == TOK_IDENT || token.kind == TOK_ATTR || token.kind == TOK_TYPE)
      note_name(&signs, str_drop(token.text, token.kind != TOK_IDENT));
    else if (is_string && mlir_is_punct(mlir_peek(lexer), '='))
      note_name(&signs, str_drop(str_head(token.text, token.text.len - 1), 1));
    has_python |= is_string && str_ends(token.text, S(".py\""));
    has_names |= is_string && mlir_is_punct(before, '(') && mlir_is_punct(mlir_peek(lexer), '(');
  }
  if (has_python && !has_names)
    release_note_sign(&signs.release, S(SIGN_OF_NAMELESS_VALUES));
  return signs;
}

// A lit test is the input of the passes on its RUN line, as a crash reproducer is of its pipeline.
static TargetClaim claim_of_ir(KernelView *view, const MlirModule *module) {
  Arena *arena = view_arena(view);
  TargetClaim claim = {.num_warps = mlir_attr_int(module_attribute(module, S("ttg.num-warps"))),
                       .warp_size =
                           mlir_attr_int(module_attribute(module, S("ttg.threads-per-warp")))};
  if (!module || view_kernel(view)->metadata.path)
    return claim;
  claim.warp_size = figure_or(claim.warp_size, reproducer_read(arena, module->text).warp_size);
  Str amd = module_run_line(module, S("tritonamdgpu-"));
  Vendor named = amd.ptr                                             ? VENDOR_AMD
                 : module_run_line(module, S("tritonintelgpu-")).ptr ? VENDOR_INTEL
                                                                     : VENDOR_UNKNOWN;
  Vendor recorded = view_kernel(view)->target.vendor;
  size_t arch = str_find(amd, S("=gfx"));
  if (named && (!recorded || recorded == named))
    claim.gpu = arch == STR_NONE ? (Gpu){named} : gpu_parse(arena, str_drop(amd, arch + 1));
  return claim;
}

static TargetClaim claim_of_record(KernelView *view) {
  const Kernel *kernel = view_kernel(view);
  return (TargetClaim){kernel->target, release_parse(kernel->triton_version), kernel->num_warps,
                       kernel->num_ctas, kernel->warp_size};
}

static TargetClaim claim_of_signs(const MlirModule *module, const TargetClaim *surer) {
  Gpu gpu = gpu_or(surer[FROM_OPTION].gpu, gpu_or(surer[FROM_IR].gpu, surer[FROM_RECORD].gpu));
  TargetClaim claim = {0};
  if (module && (!gpu.vendor || !(surer[FROM_OPTION].release || surer[FROM_RECORD].release))) {
    Signs signs = signs_of(module);
    if (module_run_line(module, S("gfx-arch=")).ptr)
      release_note_sign(&signs.release, S("gfx-arch"));
    claim = (TargetClaim){{signs.vendor}, release_likeliest(signs.release)};
  }
  for (OpId op = 0;
       module && gpu_or(gpu, claim.gpu).vendor == VENDOR_INTEL && op < module->ops.count; op++)
    if (mlir_role(module, op) == ROLE_DOT && dot_suits_matrix_units(typed_op(module, op)->dot))
      claim.warp_size = figure_of(MATRIX_WARP_SIZE);
  return claim;
}

static const Target *resolve(KernelView *view, TargetClaim asked, const MlirModule *module) {
  TargetClaim claims[FROM_DEFAULT] = {asked, claim_of_ir(view, module), claim_of_record(view)};
  if (claims_conflict((TargetClaim){asked.gpu}, claims[FROM_RECORD]))
    claims[FROM_RECORD].warp_size = claims[FROM_IR].warp_size = (Figure){0};
  claims[FROM_SIGNS] = claim_of_signs(module, claims);
  Target *target = ARENA_NEW(view_arena(view), Target, 1);
  *target = target_resolve(claims, view_warnings(view));
  return target;
}

static const void *find_target(KernelView *view, Stage stage) {
  const MlirModule *module = NULL;
  const Stage latest_first[] = {stage, STAGE_TTIR, STAGE_MLIR};
  for (size_t i = 0; !module && i < COUNT_OF(latest_first); i++)
    module = view_module(view, latest_first[i]);
  TargetClaim asked = view_model(view)->asked;
  if (!claims_conflict(asked, claim_of_record(view)))
    return resolve(view, asked, module);
  if (!view_module(view, STAGE_TTIR))
    warn_harmless(view_warnings(view),
                  "%.*s: already compiled for other options, which apply instead",
                  STR_ARG(view_kernel(view)->origin));
  return resolve(view, (TargetClaim){0}, module);
}

const Target *view_target(KernelView *view) {
  return view_fact(view, find_target, STAGE_TTGIR);
}

static const void *find_other_target(KernelView *view, Stage stage) {
  TargetClaim asked = view_model(view)->asked;
  const MlirModule *module =
      claims_conflict(asked, claim_of_record(view)) ? view_module(view, stage) : NULL;
  return module ? resolve(view, asked, module) : NULL;
}

const Target *view_other_target(KernelView *view) {
  return view_fact(view, find_other_target, STAGE_TTIR);
}

// Gluon has no TTIR, and its first IR already holds layouts.
static const void *find_gluon(KernelView *view, Stage stage) {
  const Kernel *kernel = view_kernel(view);
  const MlirModule *first = kernel_has(kernel, STAGE_TTIR) ? NULL : view_module(view, stage);
  bool is_gluon = (kernel_has(kernel, STAGE_GLIR) && !kernel_has(kernel, STAGE_TTIR)) ||
                  (first && signs_of(first).has_layouts);
  return is_gluon ? kernel : NULL;
}

bool view_is_gluon(KernelView *view) {
  return view_fact(view, find_gluon, STAGE_SOURCE) != NULL;
}
