// A compile that ended in an error. It comes from the intake, as it may have left no kernel.
#include "analysis/findings/collector.h"
#include "analysis/findings/ranking.h"

static Str pass_at_fault(const Failure *failure) {
  return failure->phase == PHASE_FRONT_END ? S("frontend")
         : failure->phase == PHASE_PTXAS   ? S("ptxas")
                                           : failure->pass;
}

static void add_spots(Arena *arena, Finding *finding, Spots spots) {
  for (uint32_t i = spots_user_index(spots); i < spots.count; i++) {
    const Spot *spot = &spots.items[i];
    FindingPlace place = {spots_source(arena, spots, i), spot->text, STAGE_COUNT,
                          .noun = finding->places.count ? "call" : "error", NO_INDEX};
    if (!spot->frame.file.len)
      place.label = arena_printf(arena, "line %u of %.*s", spot->function_line,
                                 STR_ARG(spot->function.len ? spot->function : S("a function")));
    if (!finding->places.count || !source_is_library(spot->frame.file))
      VEC_PUSH(arena, &finding->places, place);
  }
}

RankedFinding finding_of_failure(KernelSet set, const Failure *failure) {
  RankedFinding ranked = {{FINDING_COMPILE_FAILED, S("the compile failed"), .impact = MAX_IMPACT,
                           UNWEIGHED, .pass = pass_at_fault(failure), .pipeline = failure->pipeline,
                           .pass_run = failure->pass_run},
                          NO_INDEX,
                          .variants = failure->count,
                          .name = failure->kernel,
                          .origin = str_of(failure->path)};
  Finding *finding = &ranked.finding;
  VEC_EACH (const Str, error, &failure->errors)
    VEC_PUSH(set.arena, &finding->causes, (Cause){.name = "compile_error", .why = *error});
  add_spots(set.arena, finding, failure->spots);
  if (!finding->places.count)
    VEC_PUSH(set.arena, &finding->places,
             (FindingPlace){.stage = STAGE_COUNT, .noun = "error", .op = NO_INDEX});
  VEC_EACH (const uint32_t, kernel, &set.kernels)
    ranked.kernel = *kernel == failure->stages ? *kernel : ranked.kernel;
  // The IR that the compile got to supplies what the error leaves out.
  if (ranked.kernel != NO_INDEX)
    finding_locate(set, &ranked, failure->ptx_line);
  return ranked;
}

const FindingRule compile_failed_rule = {.is_defect = true, .is_about_kernel = true};
