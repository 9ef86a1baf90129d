#include "tritonparse/procedures.h"

#include "analysis/launch/units.h"
#include "ir/typed.h"
#include "model/view_target.h"
#include "tritonparse/filecheck.h"

typedef struct {
  Str name, message;
  StrVec directives;
  const Json *attributes; // what the viewer shows beside a match, and where each comes from
} Procedure;

struct Procedures {
  VEC(Procedure) all;
};

// The pass splits the loop's dot into 1, 2 or 4, each between two changes of wave priority. With
// more than one, the two halves of the warps are set apart by a barrier that only one half takes.
static const struct {
  const char *name, *message, *script;
} ping_pongs[] = {
    {"BlockPingpong_Small", "Ping-pong schedule with one dot cluster",
     "CHECK-NOT: .cond_barrier\nCHECK: rocdl.s.setprio 1\nCHECK: tt.dot\nCHECK: rocdl.s.setprio 0"},
    {"BlockPingpong_Medium", "Ping-pong schedule with two dot clusters",
     "CHECK: .cond_barrier\nCHECK: rocdl.s.setprio\nCHECK-COUNT-2: tt.dot\nCHECK-NOT: tt.dot\n"
     "CHECK: scf.yield"},
    {"BlockPingpong_Large", "Ping-pong schedule with four dot clusters",
     "CHECK: .cond_barrier\nCHECK: rocdl.s.setprio\nCHECK-COUNT-4: tt.dot\nCHECK: scf.yield"},
};

// clang-format off
#define TYPED(key, label, type, group) \
  "{\"key\":\"" key "\",\"label\":\"" label "\",\"type\":\"" type "\",\"group\":\"" group "\"}"
#define SHOWN(key, label, group) TYPED(key, label, "number", group)
static const char ping_pong_attributes[] = "{\"\":["
    SHOWN("num_warps", "Warps", "parameters") ","
    SHOWN("num_stages", "Stages", "parameters") ","
    SHOWN("num_pp_clusters", "Clusters", "parameters") ","
    SHOWN("cond_barrier_count", "Conditional barriers", "counters") ","
    SHOWN("setprio_count", "Priority changes", "counters") ","
    SHOWN("dot_count", "Dots", "counters") ","
    SHOWN("tile_m", "M", "tile_info") ","
    SHOWN("tile_n", "N", "tile_info") ","
    SHOWN("tile_k", "K", "tile_info") ","
    SHOWN("tile_size_bits", "Tile bits", "tile_info") ","
    TYPED("input_dtype", "Input type", "string", "tile_info") ","
    TYPED("output_dtype", "Output type", "string", "tile_info") "]}";
// clang-format on

const Procedures *procedures_default(Arena *arena) {
  Procedures *procedures = ARENA_NEW(arena, Procedures, 1);
  const Json *attributes = json_parse(arena, str_of(ping_pong_attributes)).root->first;
  for (size_t i = 0; i < COUNT_OF(ping_pongs); i++)
    VEC_PUSH(arena, &procedures->all,
             (Procedure){str_of(ping_pongs[i].name), str_of(ping_pongs[i].message),
                         filecheck_directives(arena, str_of(ping_pongs[i].script)), attributes});
  return procedures;
}

static Str read_procedure(Arena *arena, const Json *json, Procedure *procedure) {
  *procedure = (Procedure){
      json_text(arena, json_get(json, "name")), json_text(arena, json_get(json, "message")),
      filecheck_directives(arena, json_text(arena, json_get(json, "pattern_checks"))),
      json_get(json, "display_attributes")};
  if (!procedure->name.len || !procedure->directives.count)
    return S("each procedure needs a \"name\", and CHECK lines in \"pattern_checks\"");
  VEC_EACH (const Str, line, &procedure->directives) {
    Str fault = filecheck_fault(arena, *line);
    if (fault.ptr)
      return arena_printf(arena, "%.*s: '%.*s': %s", STR_ARG(procedure->name), STR_ARG(*line),
                          fault.ptr);
  }
  return (Str){0};
}

const Procedures *procedures_parse(Arena *arena, Str text, Str *error) {
  JsonResult json = json_parse(arena, text);
  const Json *list = json_get(json.root, "procedures");
  if (!list || list->kind != JSON_ARRAY) {
    *error = json.error ? str_of(json.error) : S("it holds no list of \"procedures\"");
    return NULL;
  }
  Procedures *procedures = ARENA_NEW(arena, Procedures, 1);
  JSON_EACH (item, list) {
    Procedure procedure;
    *error = read_procedure(arena, item, &procedure);
    if (error->ptr)
      return NULL;
    VEC_PUSH(arena, &procedures->all, procedure);
  }
  return procedures;
}

// What an attribute's key, `extract_field` or `compute_rule` can name.
typedef struct {
  const char *name;
  Figure number;
  Str text;
} Fact;

enum { FACT_COUNT = 13 };

// By the end of its name, since AMD's dialect has had two.
static Figure count_ops(const MlirModule *module, Str ending) {
  Figure count = figure_of(0);
  VEC_EACH (const MlirOp, op, &module->ops)
    count.value += str_ends(op->name, ending);
  return count;
}

static U32Vec dots_of(Arena *arena, const MlirModule *module) {
  U32Vec dots = {0};
  for (OpId op = 0; module && op < module->ops.count; op++)
    if (mlir_role(module, op) == ROLE_DOT && module->ops.items[op].results.count)
      VEC_PUSH(arena, &dots, op);
  return dots;
}

// The dots of the first block that changes priority. Those of the loop's peeled last
// turn, and of other loops, are no clusters.
static Figure count_clusters(const MlirModule *module, U32Vec dots) {
  VEC_EACH (const MlirOp, op, &module->ops) {
    if (!str_ends(op->name, S(".s.setprio")))
      continue;
    int64_t count = 0;
    VEC_EACH (const uint32_t, dot, &dots)
      count += module->ops.items[*dot].block == op->block;
    return (Figure){count, count > 0};
  }
  return (Figure){0};
}

// The tile is the TTIR's, because the ping-pong pass splits it.
static void gather_facts(KernelView *view, Fact facts[FACT_COUNT]) {
  const MlirModule *ttir = view_module(view, STAGE_TTIR), *ttgir = view_module(view, STAGE_TTGIR);
  U32Vec dots = dots_of(view_arena(view), ttgir), whole = dots_of(view_arena(view), ttir);
  Dot dot = whole.count ? *typed_op(ttir, whole.items[0])->dot : (Dot){0};
  MlirType result = whole.count ? mlir_result_type(ttir, whole.items[0], 0) : (MlirType){0};
  Figure m = {dot.m, dot.k > 0}, n = {dot.n, dot.k > 0}, k = {dot.k, dot.k > 0};
  double bits =
      (double)m.value * (double)n.value * (double)k.value * mlir_element_bits(dot.element);
  Figure clusters = count_clusters(ttgir, dots);
  const Fact all[FACT_COUNT] = {
      {"num_warps", view_requested_warps(view)},
      {"num_stages", view_kernel(view)->num_stages},
      {"dot_count", figure_of(dots.count)},
      {"pp_clusters", clusters},
      {"num_pp_clusters", clusters},
      {"setprio_count", count_ops(ttgir, S(".s.setprio"))},
      {"cond_barrier_count", count_ops(ttgir, S(".cond_barrier"))},
      {"tile_m", m},
      {"tile_n", n},
      {"tile_k", k},
      {"tile_size_bits", bits > 0 ? figure_near(bits) : (Figure){0}},
      {"input_dtype", .text = dot.element},
      {"output_dtype", .text = result.element},
  };
  memcpy(facts, all, sizeof all);
}

static Fact extract(Arena *arena, const Json *attribute, Str ttgir, const Fact facts[FACT_COUNT]) {
  Str rule = json_text(arena, json_get(attribute, "extract_rule"));
  Str pattern = json_text(arena, json_get(attribute, "extract_pattern"));
  Fact fact = {0};
  if (str_eq(rule, S("count")) && pattern.len) {
    for (fact.number.known = true; (ttgir = str_after(ttgir, pattern)).ptr;)
      fact.number.value++;
  } else if (str_eq(rule, S("regex")) && pattern.len) {
    Figure group = figure_or(json_integer(json_get(attribute, "extract_group")), figure_of(1));
    fact.text = regex_group(arena, pattern, (uint32_t)group.value, ttgir);
    fact.number.known = str_eq(json_text(arena, json_get(attribute, "type")), S("number")) &&
                        str_to_i64(fact.text, &fact.number.value);
  } else {
    const Json *name = json_get(attribute, rule.len ? "extract_field" : "compute_rule");
    for (size_t i = 0; i < FACT_COUNT; i++)
      if (str_eq(json_text(arena, name ? name : json_get(attribute, "key")), str_of(facts[i].name)))
        fact = facts[i];
  }
  return fact;
}

static void write_attributes(JsonWriter *json, KernelView *view, const Procedure *procedure,
                             const Fact facts[FACT_COUNT]) {
  Arena *arena = view_arena(view);
  json_begin_object(json, "attributes");
  JSON_EACH (attribute, procedure->attributes) {
    Fact fact = extract(arena, attribute, view_text(view, STAGE_TTGIR), facts);
    if (!fact.number.known && !fact.text.len)
      continue;
    json_key(json, json_text(arena, json_get(attribute, "key")));
    if (fact.number.known)
      json_figure(json, NULL, fact.number);
    else
      json_string(json, NULL, fact.text);
  }
  json_end_object(json);
  if (procedure->attributes)
    json_copy(json, "display_attributes", procedure->attributes);
  else
    json_raw(json, "display_attributes", S("[]"));
}

static void write_check(JsonWriter *json, KernelView *view, const Procedure *procedure,
                        const Fact facts[FACT_COUNT]) {
  Arena *arena = view_arena(view);
  const MlirModule *module = view_module(view, STAGE_TTGIR);
  Str failed = filecheck_run(arena, &procedure->directives, module->text);
  json_key(json, procedure->name);
  json_begin_object(json, NULL);
  json_string(json, "procedure_name", procedure->name);
  json_bool(json, "detected", !failed.ptr);
  json_string(
      json, "check_pattern",
      str_between(procedure->directives.items->ptr, str_end(*VEC_LAST(&procedure->directives))));
  json_strings(json, "match_details", procedure->directives);
  json_string_or_null(json, "error_message",
                      failed.ptr ? arena_printf(arena, "does not hold: %.*s", STR_ARG(failed))
                                 : failed);
  json_string(json, "message", procedure->message);
  json_string_or_null(json, "module_attributes",
                      module->ops.count ? module->ops.items->attributes : (Str){0});
  write_attributes(json, view, procedure, facts);
  json_cstring(json, "detection_method", "filecheck");
  json_end_object(json);
}

void json_procedure_checks(JsonWriter *json, const Procedures *procedures, KernelView *view) {
  Fact facts[FACT_COUNT];
  gather_facts(view, facts);
  json_begin_object(json, "procedure_checks");
  VEC_EACH (const Procedure, procedure, &procedures->all)
    write_check(json, view, procedure, facts);
  json_end_object(json);
}
