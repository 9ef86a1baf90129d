#include "analysis/compare/growth.h"
#include "query/compare_json.h"

static void write_side(JsonWriter *json, const KernelDiff *diff, const Growth *growth,
                       const LineGrowth *line, Side side) {
  const Frame *frame = line->frames[side].line ? &line->frames[side] : NULL;
  json_begin_object(json, side == BEFORE ? "before" : "after");
  json_string_or_null(json, "file", line->frames[side].file);
  json_figure(json, "line", (Figure){line->frames[side].line, frame != NULL});
  json_string_or_null(json, "text", view_python_line(diff->views[side], frame));
  json_figure(json, "registers",
              (Figure){line->counts[side][MEASURE_REGISTERS], growth->has_registers});
  json_begin_object(json, "code");
  VEC_EACH (const Stage, stage, &growth->stages)
    json_int(json, stage_info(*stage)->name, line->counts[side][*stage]);
  json_end_object(json);
  json_end_object(json);
}

void json_growth(JsonWriter *json, const KernelDiff *diff) {
  Growth growth = diff->differs ? growth_of(diff) : (Growth){0};
  if (json_null_if(json, "growth", diff->differs && !growth.stages.count))
    return;
  JSON_OBJECTS (json, "growth", const LineGrowth, line, &growth.lines)
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      write_side(json, diff, &growth, line, side);
}
