// Compares layouts with what the compiler answered: a sample that the project keeps, and the full
// sets where they are beside it. IRLENS_LAYOUT_DATA names another folder of such files.
#include "io/file.h"
#include "io/json_writer.h"
#include "io/lines.h"
#include "layout/advice.h"
#include "layout/attr.h"
#include "layout/convert.h"
#include "layout/text.h"
#include "support.h"

#include <stdlib.h>

typedef struct {
  Arena *arena;
  const Json *json;
  MlirType tensor;
} Row;

// Our answer where it differs from the row's, or else the zero Str.
typedef Str Check(const Row *row);

static Str text_of(const Row *row, const char *key) {
  return json_text(row->arena, json_get(row->json, key));
}

static const Rules *rules_of(const Row *row) {
  return release_rules(release_parse(text_of(row, "triton")));
}

static Layout layout_of(const Row *row, const char *key) {
  Layout layout;
  LayoutError error;
  const LayoutAttr *attr = layout_attr_parse(row->arena, NULL, text_of(row, key), &error);
  if (!attr || !layout_of_type(row->arena, attr, &row->tensor, rules_of(row), &layout, &error))
    fail_msg("%s: %.*s", error.message.ptr, STR_ARG(row->json->raw));
  return layout;
}

static Str check_vector(const Row *row) {
  Str written = text_of(row, "layout");
  Layout layout = layout_of(row, "layout");
  Buf buf = {0};
  JsonWriter json = {.out = &buf};
  json_begin_object(&json, NULL);
  for (Input input = 0; input < INPUT_COUNT; input++) {
    // Triton does not tell the blocks of tensor memory.
    if (!layout_has_input(&layout, input) ||
        (input == INPUT_BLOCK && layout.storage == IN_TENSOR_MEMORY))
      continue;
    Matrix bases = layout_bases(&layout, input);
    json_begin_array(&json, input_name(input));
    MATRIX_EACH (basis, &bases) {
      json_begin_array(&json, NULL);
      for (unsigned axis = 0; axis < layout.rank; axis++)
        json_int(&json, NULL, (int64_t)layout_coordinate(&layout, *basis, axis));
      json_end_array(&json);
    }
    json_end_array(&json);
  }
  json_end_object(&json);
  Str bases = buf_finish(&buf, row->arena);
  if (!str_eq(bases, json_get(row->json, "bases")->raw))
    return bases;
  Str printed = layout_attr_text(row->arena, layout_attr_parse(row->arena, NULL, written, NULL));
  return str_eq(printed, written) ? (Str){0} : printed;
}

static Str check_text(const Row *row) {
  Layout layout = layout_of(row, "layout");
  Buf buf = {0};
  layout_text(&buf, &layout, str_eq(text_of(row, "view"), S("hw")) ? VIEW_HARDWARE : VIEW_TENSOR);
  Str text = buf_finish(&buf, row->arena);
  return str_eq(text, text_of(row, "text")) ? (Str){0} : text;
}

static Str check_number(const Row *row, const char *key, uint64_t ours) {
  Figure theirs = json_integer(json_get(row->json, key));
  if (!theirs.known || (uint64_t)theirs.value == ours)
    return (Str){0};
  return arena_printf(row->arena, "%s is %llu", key, (unsigned long long)ours);
}

static Str check_conflicts(const Row *row) {
  Layout registers = layout_of(row, "register_layout"), shared = layout_of(row, "shared_layout");
  Transfer transfer = {&registers, &shared, mlir_element_bits(row->tensor.element)};
  BankModel model = gpu_banks((Gpu){0});
  BankSimulation simulation = banks_simulate(&transfer, &model, MOVE_PLAIN);
  int64_t conflicts = simulation.triton_conflicts.value;
  // Triton's shortcut is exact for whole words and 32 lanes.
  if (simulation.vector_bits >= 32 && layout_size(&registers, INPUT_LANE) == 32 &&
      simulation.ways != conflicts + 1)
    return arena_printf(row->arena, "the simulation takes %u passes", simulation.ways);

  LayoutAdvice advice =
      advise_shared_layout(row->arena, &transfer, 1, &model, (BufferUse){0}, release_rules(0));
  const Proposal *swizzle = &advice.items[advice.items[0].layout.pad_count > 0];
  transfer.shared = &swizzle->layout;
  // With 64 lanes, Triton also counts lanes that the hardware serves in different waves.
  bool is_real = layout_size(&registers, INPUT_LANE) == 32 ? conflicts : simulation.ways > 1;
  if (is_real &&
      (!swizzle->attr.len ||
       (swizzle->ways >= simulation.ways &&
        banks_simulate(&transfer, &model, MOVE_PLAIN).triton_conflicts.value >= conflicts)))
    return S("no swizzle has fewer conflicts");
  return check_number(row, "bank_conflicts", (uint64_t)conflicts);
}

static Str check_conversion(const Row *row) {
  Layout from = layout_of(row, "src"), to = layout_of(row, "dst");
  unsigned bits = mlir_element_bits(row->tensor.element);
  BankModel any = gpu_banks((Gpu){0}), sm90 = gpu_banks((Gpu){VENDOR_NVIDIA, S("sm90")});
  Conversion generic = convert_classify(&from, &to, bits, &any, rules_of(row));
  Conversion nvidia = convert_classify(&from, &to, bits, &sm90, rules_of(row));
  Str kind = str_of(conversion_class_name(generic.kind));
  if (json_get(row->json, "class") && !str_eq(kind, text_of(row, "class")))
    return kind;
  Str wrong = check_number(row, "scratch_bytes", generic.scratch_bytes);
  return wrong.ptr ? wrong : check_number(row, "scratch_bytes_sm90", nvidia.scratch_bytes);
}

// Returns how many rows it read.
static unsigned check_file(const char *path, Check *check) {
  Warnings warnings = {0};
  Arena arena = {0};
  Stream *stream = stream_open(path, &warnings);
  assert_non_null(stream);
  unsigned rows = 0, wrong = 0;
  for (Line line; lines_next(stream, &line); rows++) {
    arena_reset(&arena);
    Row row = {.arena = &arena, .json = json_parse(&arena, line.text).root};
    assert_non_null(row.json);
    row.tensor = mlir_parse_type(NULL, text_of(&row, "tensor"));
    Str ours = check(&row);
    if (ours.ptr && wrong++ < 3)
      print_error("%.*s\nwe say %.*s\n", STR_ARG(str_head(line.text, 800)),
                  STR_ARG(str_head(ours, 800)));
  }
  stream_close(stream);
  arena_free(&arena);
  warnings_free(&warnings);
  print_message("%s: %u of %u rows agree\n", path, rows - wrong, rows);
  assert_int_equal(wrong, 0);
  return rows;
}

// Every file in the folders whose name begins with `kind`.
static void check_all(const char *kind, Check *check) {
  const char *folders[] = {"tests/fixtures/layouts", "../shared/layouts",
                           getenv("IRLENS_LAYOUT_DATA")};
  unsigned rows = 0;
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    StrVec names = {0};
    if (folders[i] && folder_list(test_arena(), folders[i], &names))
      VEC_EACH (Str, name, &names)
        if (str_starts(*name, str_of(kind)))
          rows += check_file(path_join(test_arena(), str_of(folders[i]), *name).ptr, check);
  }
  if (!rows)
    skip();
}

static void bases_and_spelling(void **state) {
  (void)state;
  check_all("vectors", check_vector);
}

static void intel_bases_and_spelling(void **state) {
  (void)state;
  check_all("dpas", check_vector);
}

static void printed_views(void **state) {
  (void)state;
  check_all("printed", check_text);
}

static void bank_conflicts_and_advice(void **state) {
  (void)state;
  check_all("conflicts", check_conflicts);
}

static void conversion_class_and_scratch(void **state) {
  (void)state;
  check_all("conversions", check_conversion);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bases_and_spelling),
      cmocka_unit_test(intel_bases_and_spelling),
      cmocka_unit_test(printed_views),
      cmocka_unit_test(bank_conflicts_and_advice),
      cmocka_unit_test(conversion_class_and_scratch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
