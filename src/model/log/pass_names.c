#include "model/log/pass_names.h"

#include "base/alloc.h"

#include <strings.h>

static const struct {
  const char *name, *argument;
} llvm_passes[] = {
    {"ADCEPass", "adce"},
    {"AggressiveInstCombinePass", "aggressive-instcombine"},
    {"AlignmentFromAssumptionsPass", "alignment-from-assumptions"},
    {"AlwaysInlinerPass", "always-inline"},
    {"Annotation2MetadataPass", "annotation2metadata"},
    {"AnnotationRemarksPass", "annotation-remarks"},
    {"ArgumentPromotionPass", "argpromotion"},
    {"BDCEPass", "bdce"},
    {"CallSiteSplittingPass", "callsite-splitting"},
    {"CalledValuePropagationPass", "called-value-propagation"},
    {"ConstantMergePass", "constmerge"},
    {"ConstraintEliminationPass", "constraint-elimination"},
    {"CorrelatedValuePropagationPass", "correlated-propagation"},
    {"DCEPass", "dce"},
    {"DSEPass", "dse"},
    {"DeadArgumentEliminationPass", "deadargelim"},
    {"DivRemPairsPass", "div-rem-pairs"},
    {"EarlyCSEPass", "early-cse"},
    {"EliminateAvailableExternallyPass", "elim-avail-extern"},
    {"Float2IntPass", "float2int"},
    {"ForceFunctionAttrsPass", "forceattrs"},
    {"GVNPass", "gvn"},
    {"GlobalDCEPass", "globaldce"},
    {"GlobalOptPass", "globalopt"},
    {"IPSCCPPass", "ipsccp"},
    {"IndVarSimplifyPass", "indvars"},
    {"InferAddressSpacesPass", "infer-address-spaces"},
    {"InferAlignmentPass", "infer-alignment"},
    {"InferFunctionAttrsPass", "inferattrs"},
    {"InlinerPass", "inline"},
    {"InstCombinePass", "instcombine"},
    {"InstSimplifyPass", "instsimplify"},
    {"JumpThreadingPass", "jump-threading"},
    {"LCSSAPass", "lcssa"},
    {"LICMPass", "licm"},
    {"LoopDeletionPass", "loop-deletion"},
    {"LoopDistributePass", "loop-distribute"},
    {"LoopFullUnrollPass", "loop-unroll-full"},
    {"LoopIdiomRecognizePass", "loop-idiom"},
    {"LoopInstSimplifyPass", "loop-instsimplify"},
    {"LoopLoadEliminationPass", "loop-load-elim"},
    {"LoopRotatePass", "loop-rotate"},
    {"LoopSimplifyCFGPass", "loop-simplifycfg"},
    {"LoopSimplifyPass", "loop-simplify"},
    {"LoopSinkPass", "loop-sink"},
    {"LoopUnrollPass", "loop-unroll"},
    {"LoopVectorizePass", "loop-vectorize"},
    {"LowerConstantIntrinsicsPass", "lower-constant-intrinsics"},
    {"LowerExpectIntrinsicPass", "lower-expect"},
    {"MemCpyOptPass", "memcpyopt"},
    {"MergedLoadStoreMotionPass", "mldst-motion"},
    {"PostOrderFunctionAttrsPass", "function-attrs"},
    {"PromotePass", "mem2reg"},
    {"ReassociatePass", "reassociate"},
    {"ReversePostOrderFunctionAttrsPass", "rpo-function-attrs"},
    {"SCCPPass", "sccp"},
    {"SLPVectorizerPass", "slp-vectorizer"},
    {"SROAPass", "sroa"},
    {"SimpleLoopUnswitchPass", "simple-loop-unswitch"},
    {"SimplifyCFGPass", "simplifycfg"},
    {"SpeculativeExecutionPass", "speculative-execution"},
    {"TailCallElimPass", "tailcallelim"},
    {"VectorCombinePass", "vector-combine"},
    {"VerifierPass", "verify"},
};

Str llvm_pass_argument(Str name) {
  for (size_t i = 0; i < COUNT_OF(llvm_passes); i++)
    if (str_eq(name, str_of(llvm_passes[i].name)))
      return str_of(llvm_passes[i].argument);
  return (Str){0};
}

// Every compiler has its own flavours, such as `triton-loop-aware-cse` and
// `iree-flow-canonicalize`, so the end of the flag decides. `canonicalize-pointers` is no cleanup.
static const char *const cleanup_endings[] = {
    "canonicalize",
    "canonicalizer",
    "cse",
    "dce",
    "sccp",
    "dead-values",
    "instcombine",
    "instsimplify",
    "simplifycfg",
    "reconcile-unrealized-casts",
    "dead-mi-elimination",
};

bool pass_name_is_cleanup(Str argument_or_name) {
  Str name = argument_or_name;
  str_eat_end(&name, S("Pass"));
  for (size_t i = 0; i < COUNT_OF(cleanup_endings); i++) {
    size_t length = strlen(cleanup_endings[i]);
    if (name.len >= length && strncasecmp(str_end(name) - length, cleanup_endings[i], length) == 0)
      return true;
  }
  return false;
}

bool pass_name_is_inliner(Str argument_or_name) {
  return str_eq(argument_or_name, S("inline")) || str_eq(argument_or_name, S("gluon-inline")) ||
         str_eq(argument_or_name, S("Inliner"));
}
