#include "query/layout_survey_json.h"

#include "analysis/layouts/copies.h"
#include "query/layout_json.h"
#include "query/source_json.h"

static void write_lines(JsonWriter *json, const LayoutSurvey *survey, const LayoutUse *use) {
  UseSummary summary = layout_use_summary(survey->layouts, use);
  json_begin_object(json, "ops");
  for (uint32_t i = 0; i < summary.op_names.count; i++) {
    json_key(json, summary.op_names.items[i]);
    json_int(json, NULL, summary.op_counts.items[i]);
  }
  json_end_object(json);
  JSON_OBJECTS (json, "lines", const Frame, frame, &summary.lines) {
    json_string(json, "file", frame->file);
    json_int(json, "line", frame->line);
  }
}

void json_layout_use_fields(JsonWriter *json, const LayoutSurvey *survey, uint32_t id) {
  const LayoutUse *use = &survey->uses.list.items[id];
  const LaidType *laid = use->laid;
  json_int(json, "id", id);
  json_string(json, "name", laid_name(survey->layouts, laid));
  json_string(json, "layout", laid_attr_text(survey->layouts, laid));
  json_cstring(json, "family", laid->attr ? layout_attr_family(laid->attr) : NULL);
  json_string(json, "tensor", laid_shape_text(survey->layouts->arena, laid, true));
  json_strings(json, "element_types", use->elements);
  if (laid->layout) {
    json_layout_fields(json, survey->layouts->arena, laid->layout);
  } else {
    json_null(json, "bases");
    json_string(json, "error", laid->error);
  }
  if (survey->layouts->view)
    write_lines(json, survey, use);
}

// `laid` may be NULL.
static void write_op(JsonWriter *json, const LayoutSurvey *survey, OpId id, const LaidType *laid) {
  const KernelLayouts *layouts = survey->layouts;
  json_string(json, "op", layouts->module->ops.items[id].name);
  json_int(json, "stage_line", layouts->module->ops.items[id].line);
  json_site_fields(json, layouts->view, laid_op_source(layouts, id));
  json_string_or_null(json, "tensor",
                      laid ? laid_shape_text(layouts->arena, laid, false) : (Str){0});
}

static void write_access(JsonWriter *json, const LayoutSurvey *survey, const SharedAccess *access) {
  KernelLayouts *layouts = survey->layouts;
  write_op(json, survey, access->op, access->registers);
  json_cstring(json, "kind", access->is_store ? "store" : "load");
  json_bool(json, "in_loop", access->in_loop);
  json_index(json, "register_layout", layout_use_of(&survey->uses, access->registers));
  json_index(json, "shared_layout", layout_use_of(&survey->uses, access->shared));
  json_figure(json, "bank_conflicts",
              access->simulation ? access->simulation->triton_conflicts : (Figure){0});
  if (json_begin_object_if(json, "simulation", access->simulation)) {
    json_simulation_fields(json, layouts->arena, access->simulation, &layouts->banks);
    json_int(json, "element_bits", access->registers->element_bits);
    json_bool(json, "may_transpose", access->may_transpose);
    json_end_object(json);
  }
  LayoutAdvice advice =
      access_has_conflicts(access) ? access_advice(layouts, access) : (LayoutAdvice){0};
  json_advice_field(json, &advice);
}

static void write_conversion(JsonWriter *json, const LayoutSurvey *survey,
                             const LayoutChange *change) {
  write_op(json, survey, change->op, change->from);
  json_bool(json, "in_loop", change->in_loop);
  json_index(json, "from", layout_use_of(&survey->uses, change->from));
  json_index(json, "to", layout_use_of(&survey->uses, change->to));
  if (change->known) {
    json_conversion_fields(json, &change->conversion);
  } else {
    json_null(json, "class");
    json_null(json, "scratch_bytes");
  }
}

static void write_copy(JsonWriter *json, const LayoutSurvey *survey, const AsyncCopy *copy) {
  write_op(json, survey, copy->op, copy->addresses);
  json_bool(json, "in_loop", copy->in_loop);
  json_index(json, "shared_layout", layout_use_of(&survey->uses, copy->shared));
  json_figure(json, "shared_bits", (Figure){copy->shared_bits, copy->shared_bits > 0});
  json_shared_moves(json, "stores", &copy->stores);
}

static void write_memory(JsonWriter *json, const LayoutSurvey *survey) {
  KernelView *view = survey->layouts->view;
  bool is_known = kernel_has(view_kernel(view), STAGE_TTGIR) && !survey->memory.has_unknown;
  json_begin_object(json, "shared_memory");
  json_figure(json, "compiler_bytes", view_kernel(view)->shared_bytes);
  json_figure(json, "peak_bytes", (Figure){(int64_t)survey->memory.peak_bytes, is_known});
  JSON_OBJECTS (json, "buffers", const SharedBuffer, buffer, &survey->memory.buffers) {
    write_op(json, survey, buffer->op, buffer->laid);
    json_cstring(json, "kind", buffer->is_scratch ? "scratch" : "allocation");
    json_figure(json, "bytes", buffer->bytes);
    json_bool(json, "estimated", buffer->estimated);
    json_bool(json, "at_peak", buffer->at_peak);
  }
  SharedLines lines = shared_memory_by_line(survey->layouts->arena, &survey->memory);
  JSON_OBJECTS (json, "lines", const SharedLine, line, &lines) {
    json_site_fields(json, view, line->source);
    json_int(json, "buffers", line->buffers);
    json_figure(json, "bytes", (Figure){(int64_t)line->bytes, !line->has_unknown});
    json_figure(json, "bytes_at_peak", (Figure){(int64_t)line->bytes_at_peak, !line->has_unknown});
  }
  json_end_object(json);
}

void json_layout_cost_fields(JsonWriter *json, const LayoutSurvey *survey) {
  JSON_OBJECTS (json, "accesses", const SharedAccess, access, &survey->moves.accesses)
    write_access(json, survey, access);
  JSON_OBJECTS (json, "conversions", const LayoutChange, change, &survey->moves.conversions)
    write_conversion(json, survey, change);
  AsyncCopies copies = async_copies_of(survey->layouts->view);
  JSON_OBJECTS (json, "async_copies", const AsyncCopy, copy, &copies)
    write_copy(json, survey, copy);
  write_memory(json, survey);
}

typedef struct {
  Str layouts, costs; // its items of each list
} KernelItems;

static void write_kernel(void *all, KernelView *view, const Task *task) {
  KernelItems *items = (KernelItems *)all + task->index;
  const Kernel *kernel = view_kernel(view);
  LayoutSurvey survey = survey_layouts(view);
  layout_uses_warn(survey.layouts, &survey.uses);
  Buf text = {0};
  JsonWriter json = {.out = &text};
  for (uint32_t id = 0; id < survey.uses.list.count; id++) {
    json_begin_object(&json, NULL);
    json_int(&json, "kernel_index", (int64_t)task->index);
    json_string(&json, "kernel", kernel->name);
    json_variant_fields(&json, kernel);
    json_layout_use_fields(&json, &survey, id);
    json_end_object(&json);
  }
  items->layouts = buf_finish(&text, task->results);
  json = (JsonWriter){.out = &text};
  json_begin_object(&json, NULL);
  json_string(&json, "name", kernel->name);
  json_variant_fields(&json, kernel);
  json_layout_cost_fields(&json, &survey);
  json_end_object(&json);
  items->costs = buf_finish(&text, task->results);
}

void json_kernel_layouts(JsonWriter *json, KernelSet set) {
  KernelItems *items = ARENA_NEW(set.arena, KernelItems, set.kernels.count);
  kernels_each(set, write_kernel, items);
  json_begin_array(json, "layouts");
  for (uint32_t i = 0; i < set.kernels.count; i++)
    if (items[i].layouts.len)
      json_item(json, items[i].layouts);
  json_end_array(json);
  json_begin_array(json, "kernels");
  for (uint32_t i = 0; i < set.kernels.count; i++)
    json_item(json, items[i].costs);
  json_end_array(json);
}
