// "findings": those of all the page's kernels.
#include "query/route_findings.h"

#include "analysis/patches/complaint.h"
#include "query/findings_json.h"

#include <math.h>

typedef struct {
  Intake intake;
  RankOptions options;
  Memo *own_memo; // may be NULL
} State;

static void *prepare(const Page *page, Arena *arena, Warnings *warnings) {
  KernelSet set = route_kernels(&(Request){page, arena, warnings});
  State *state = ARENA_NEW(arena, State, 1);
  state->intake = intake_of(set, page->log, page->wanted);
  // Findings point into the log, which a server's memo outlives.
  state->own_memo = !page->memo || (page->served && page->log) ? memo_for(page->model) : NULL;
  state->options =
      (RankOptions){&state->intake, page->log, state->own_memo ? state->own_memo : page->memo,
                    measure_kernels(set)};
  return state;
}

static void release(void *state) {
  memo_free(((State *)state)->own_memo);
}

static void keep(const Request *request) {
  findings_keep(request->view, page_rank_options(request->page));
}

void json_page_findings(JsonWriter *json, const Model *model, const Ranking *ranking) {
  json_findings(json, model, ranking);
  json_begin_array(json, "patch_safeties");
  VEC_EACH (const RankedFinding, ranked, &ranking->findings)
    json_cstring(json, NULL,
                 safety_name(ranked->kernel == NO_INDEX
                                 ? SAFETY_REWRITE
                                 : finding_patch_safety(&ranked->finding,
                                                        &model->kernels.items[ranked->kernel])));
  json_end_array(json);
}

// The two sides of a comparison are no one run, so their savings must not be added up.
static KernelSet later_kernels(const Request *request) {
  KernelSet set = route_kernels(request);
  U32Vec earlier = request->page->earlier, later = {0};
  uint32_t passed = 0;
  VEC_EACH (const uint32_t, kernel, &set.kernels)
    if (passed < earlier.count && earlier.items[passed] == *kernel)
      passed++;
    else
      VEC_PUSH(request->arena, &later, *kernel);
  set.kernels = later;
  return set;
}

static void fields(const Request *request, JsonWriter *json) {
  Ranking ranking = findings_rank(later_kernels(request), page_rank_options(request->page));
  json_page_findings(json, request->page->model, &ranking);
  json_begin_array(json, "variant_ids");
  VEC_EACH (const RankedFinding, ranked, &ranking.findings)
    json_indices(json, NULL, &ranked->merged);
  json_end_array(json);
}

const Route route_findings = {
    .name = "findings", .prepare = prepare, .release = release, .keep = keep, .fields = fields};

RankOptions page_rank_options(const Page *page) {
  return ((const State *)route_state(page, &route_findings))->options;
}

const Intake *page_intake(const Page *page) {
  return page_rank_options(page).intake;
}

const Measurements *page_measurements(const Page *page) {
  return page_rank_options(page).measurements;
}

bool page_has_times(const Request *request) {
  const Page *page = request->page;
  const Ranking *const *each = findings_of_each(route_kernels(request), page_rank_options(page));
  bool has_times = page_measurements(page)->is_joined;
  for (uint32_t i = 0; i < page->kernels.count; i++)
    has_times |= !isnan(each[i]->times.items[0].each_us);
  return has_times;
}
