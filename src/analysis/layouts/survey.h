// All that irlens works out about one kernel's layouts.
#pragma once

#include "analysis/layouts/memory.h"
#include "analysis/layouts/uses.h"

typedef struct {
  KernelLayouts *layouts;
  LayoutUses uses;
  Moves moves;
  SharedMemory memory;
} LayoutSurvey;

static inline LayoutSurvey survey_layouts(KernelView *view) {
  LayoutSurvey survey = {.layouts = kernel_layouts(view)};
  survey.uses = layout_uses(survey.layouts);
  survey.moves = moves_of(view);
  survey.memory = shared_memory_of(survey.layouts);
  return survey;
}
