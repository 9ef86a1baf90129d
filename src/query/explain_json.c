#include "query/explain_json.h"

#include "query/source_json.h"

static void write_fixes(JsonWriter *json, Fixes fixes) {
  Arena scratch = {0};
  json_string_or_null(json, "fix", fixes_text(&scratch, fixes));
  json_string_or_null(json, "promise", fixes_promise(&scratch, fixes));
  arena_free(&scratch);
  JSON_OBJECTS (json, "fixes", const Fix, fix, &fixes) {
    json_cstring(json, "kind", fix_name(fix->kind));
    json_string_or_null(json, "value", fix->value);
    json_figure(json, "amount", (Figure){fix->amount, fix_has_amount(fix->kind)});
    json_cstring(json, "safety", safety_name(fix_safety(fix->kind)));
    json_cstring(json, "joint", fix == fixes.items ? NULL : joint_name(fix->joint));
  }
}

static void write_cause(JsonWriter *json, const Cause *cause) {
  json_cstring(json, "cause", cause->name);
  json_string_or_null(json, "value", cause->value);
  json_source(json, "source", cause->source);
  json_string(json, "why", cause->why);
  write_fixes(json, cause->fixes);
  json_string_or_null(json, "observed", cause->observed);
  json_figure(json, "limit_bits", cause->limit_bits);
  json_figure(json, "fixed_bits", cause->fixed_bits);
  JSON_OBJECTS (json, "chain", const CauseStep, step, &cause->chain) {
    json_string(json, "value", step->value);
    json_string(json, "fact", step->fact);
    json_source(json, "source", step->source);
  }
}

void json_causes(JsonWriter *json, const char *key, const CauseVec *causes) {
  JSON_OBJECTS (json, key, const Cause, cause, causes)
    write_cause(json, cause);
}

static void write_facts(JsonWriter *json, const ExplainedAccess *access) {
  const AxisInfo *info = &access->address;
  for (Fact fact = 0; fact < FACT_COUNT; fact++) {
    if (json_null_if(json, fact_name(fact), !info->rank))
      continue;
    json_begin_array(json, fact_name(fact));
    for (uint32_t dim = 0; dim < info->rank; dim++)
      json_int(json, NULL, info->dims[dim].of[fact]);
    json_end_array(json);
  }
  json_figure(json, "fastest_dim", (Figure){access->dim, info->rank > 0});
}

static void write_op(JsonWriter *json, const Explanation *explanation,
                     const ExplainedAccess *explained) {
  const Access *access = explained->access;
  const MlirOp *op = explanation_op(explanation, access);
  json_cstring(json, "kind", access_kind_name(access->kind));
  json_string(json, "op", op->name);
  json_cstring(json, "stage", stage_info(explanation_stage(explanation))->name);
  json_int(json, "ir_line", op->line);
  json_cstring(json, "address", address_form_name(access->form));
  json_string_or_null(json, "element", access->tile.element);
  json_begin_array(json, "shape");
  for (uint32_t dim = 0; dim < access->tile.rank; dim++)
    json_int(json, NULL, access->tile.shape[dim]);
  json_end_array(json);
  json_int(json, "loop_depth", access->loop_depth);
  json_int(json, "copies", explained->copies);
}

static void write_width(JsonWriter *json, const ExplainedAccess *access) {
  static const char *const origins[] = {
      [WIDTH_FROM_TTIR] = "ttir", [WIDTH_FROM_TTGIR] = "ttgir", [WIDTH_FROM_ISA] = "isa"};
  json_figure(json, "vector_bits", access->bits);
  json_bool(json, "estimated", access->origin != WIDTH_FROM_ISA);
  json_cstring(json, "width_from", origins[access->origin]);
  json_figure(json, "lowered_bits", access->lowered_bits);
  json_int(json, "full_bits", access->full_bits);
  json_figure(json, "fixed_bits", access->fixed_bits);
  json_bool(json, "narrow", access_is_narrow(access));
  json_bool(json, "loops_on_cas", access->loops_on_cas);
  json_string_or_null(json, "note", access->note);
}

static void write_evidence(JsonWriter *json, Testimonies testimonies) {
  JSON_OBJECTS (json, "evidence", const Testimony, testimony, &testimonies) {
    json_string(json, "channel", testimony->channel);
    json_string(json, "message", testimony->message);
    json_string(json, "position", testimony->position);
  }
}

static void write_verdicts(JsonWriter *json, const ExplainedAccess *access) {
  json_truth(json, "buffer_op", access->buffer_op);
  json_causes(json, "buffer_causes", &access->buffer_causes);
  json_cstring(json, "block_io", access->block_io);
  json_causes(json, "block_io_causes", &access->block_io_causes);
}

static void write_unknown_ops(JsonWriter *json, const Explanation *explanation) {
  JSON_OBJECTS (json, "unknown_ops", const Access, access, &explanation->unknown_ops) {
    json_site_fields(json, explanation->subject.view, access->source);
    json_string(json, "op", explanation_op(explanation, access)->name);
    json_int(json, "ir_line", explanation_op(explanation, access)->line);
  }
}

void json_explanation(JsonWriter *json, const Explanation *explanation, const Evidence *evidence) {
  const Subject *subject = &explanation->subject;
  json_begin_object(json, NULL);
  json_string(json, "name", view_kernel(subject->view)->name);
  json_string_or_null(json, "hash", view_kernel(subject->view)->hash);
  json_cstring(json, "vendor", vendor_name(subject->target->gpu.vendor));
  json_string_or_null(json, "target", subject->target->gpu.arch);
  json_int(json, "num_warps", subject->target->num_warps);
  json_string(json, "triton_version", release_text(subject->arena, subject->target->release));
  json_strings(json, "assumed", target_assumptions(subject->arena, subject->target));
  json_string_or_null(json, "flaw", explanation_damage(explanation));
  json_int(json, "unknown_widths", explanation->unknown_widths);
  JSON_OBJECTS (json, "accesses", const ExplainedAccess, access, &explanation->accesses) {
    json_site_fields(json, subject->view, access->access->source);
    write_op(json, explanation, access);
    write_width(json, access);
    write_facts(json, access);
    json_causes(json, "causes", &access->causes);
    write_verdicts(json, access);
    write_evidence(json, evidence_on(evidence, subject->view, access->access));
  }
  write_unknown_ops(json, explanation);
  json_end_object(json);
}

void json_explanations(JsonWriter *json, void (*produce)(void *context, Sink sink), void *context) {
  json_begin_array(json, "kernels");
  produce(context, (Sink){json_item, json});
  json_end_array(json);
}

void json_explanation_item(Buf *out, const Explanation *explanation, const Evidence *evidence) {
  json_explanation(&(JsonWriter){.out = out}, explanation, evidence);
}
