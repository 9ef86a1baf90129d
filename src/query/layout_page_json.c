#include "query/layout_page_json.h"

#include "query/layout_survey_json.h"

// The page computes with 32-bit integers, and keeps a pixel for each element.
enum { MAX_DRAWN_PLACE_BITS = 30, MAX_DRAWN_ELEMENT_BITS = 20 };

static void write_matrix(JsonWriter *json, const char *key, const Matrix *matrix) {
  json_begin_array(json, key);
  MATRIX_EACH (column, matrix)
    json_int(json, NULL, (int64_t)*column);
  json_end_array(json);
}

static void write_grid(JsonWriter *json, const KernelLayouts *layouts, const LaidType *laid) {
  const Layout *layout = laid->layout;
  if (!json_begin_object_if(json, "grid",
                            layout && layout->bases.count <= MAX_DRAWN_PLACE_BITS &&
                                layout_element_bits(layout) <= MAX_DRAWN_ELEMENT_BITS))
    return;
  Matrix inverse = layout_invert(layout), copies = matrix_kernel(&layout->bases);
  write_matrix(json, "places", &inverse);
  write_matrix(json, "copies", &copies);
  json_int(json, "element_bits", MAX(laid->element_bits, 8));
  json_int(json, "banks", layouts->banks.banks);
  json_end_object(json);
}

void json_layout_index_fields(JsonWriter *json, const LayoutSurvey *survey) {
  JSON_OBJECTS_BY_INDEX (json, "layouts", id, survey->uses.list.count) {
    json_layout_use_fields(json, survey, id);
    write_grid(json, survey->layouts, survey->uses.list.items[id].laid);
  }
  JSON_OBJECTS_BY_INDEX (json, "types", i, survey->uses.types.count) {
    const LaidType *laid = survey->uses.types.items[i];
    json_string(json, "tensor", laid_shape_text(survey->layouts->arena, laid, false));
    json_string(json, "encoding", laid->type.encoding);
    json_string(json, "rest", laid->type.extra);
    json_int(json, "layout", layout_use_of(&survey->uses, laid));
  }
}

void json_module_layouts(JsonWriter *json, const char *key, const MlirModule *module) {
  // Most dumps of a pipeline are of TTIR or of the LLVM dialect, and need no look at their types.
  if (!module ||
      !(str_contains(module->text, S("#ttg.")) || str_contains(module->text, S("#triton_gpu."))))
    return;
  Arena arena = {0};
  LayoutSurvey survey = {.layouts = module_layouts(&arena, module)};
  survey.uses = layout_uses(survey.layouts);
  json_begin_object(json, key);
  json_layout_index_fields(json, &survey);
  json_end_object(json);
  arena_free(&arena);
}
