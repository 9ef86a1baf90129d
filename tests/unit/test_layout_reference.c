// Compares layouts with what the compiler answered: a sample that the project keeps, and the full
// sets where they are beside it. IRLENS_LAYOUT_DATA names another folder of such files.
#include "io/file.h"
#include "io/json_writer.h"
#include "io/lines.h"
#include "layout/attr.h"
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

static Layout layout_of(const Row *row, const char *key) {
  MlirType type = row->tensor;
  type.encoding = text_of(row, key);
  Layout layout;
  LayoutError error;
  if (!layout_of_type(row->arena, NULL, &type, &layout, &error))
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
    if (!layout_has_input(&layout, input))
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

// Returns how many rows it read.
static unsigned check_file(const char *path, Check *check) {
  Warnings warnings = {0};
  Arena arena = {0};
  LineReader reader = {.stream = stream_open(path, &warnings), .warnings = &warnings};
  assert_non_null(reader.stream);
  unsigned rows = 0, wrong = 0;
  for (Line line; lines_next(&reader, &line); rows++) {
    arena_reset(&arena);
    Row row = {.arena = &arena, .json = json_parse(&arena, line.text).root};
    assert_non_null(row.json);
    row.tensor = mlir_parse_type(NULL, text_of(&row, "tensor"));
    Str ours = check(&row);
    if (ours.ptr && wrong++ < 3)
      print_error("%.*s\nwe say %.*s\n", STR_ARG(str_head(line.text, 800)),
                  STR_ARG(str_head(ours, 800)));
  }
  lines_free(&reader);
  stream_close(reader.stream);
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bases_and_spelling),
      cmocka_unit_test(intel_bases_and_spelling),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
