#include "query/dots_json.h"

#include "analysis/cost/dot_text.h"
#include "query/source_json.h"

static void write_flops(JsonWriter *json, const char *key, double flops) {
  bool is_known = flops > 0 && flops < (double)INT64_MAX;
  json_figure(json, key, (Figure){is_known ? (int64_t)flops : 0, is_known});
}

void json_dots(JsonWriter *json, KernelView *view) {
  const CostedDots *dots = dots_of(view);
  if (json_null_if(json, "dots", !dots))
    return;
  JSON_OBJECTS (json, "dots", const CostedDot, dot, dots) {
    json_source(json, "source", dot->source);
    json_int(json, "ir_line", dot->ir_line);
    json_string_or_null(json, "instruction", dot->used.name);
    json_string_or_null(json, "best_instruction", dot->best.name);
    json_string_or_null(json, "why", dot_why(view_arena(view), dot));
    json_begin_array(json, "reasons");
    for (DotReason reason = 0; reason < DOT_REASON_COUNT; reason++)
      if (dot_has_reason(dot, reason))
        json_cstring(json, NULL, dot_reason_key(reason));
    json_end_array(json);
    write_flops(json, "flops", dot->flops);
    write_flops(json, "useful_flops", dot->useful_flops);
  }
}
