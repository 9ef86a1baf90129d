#include "support.h"

#include "io/json_writer.h"

static Str rewritten(const char *text) {
  JsonResult json = json_parse(test_arena(), str_of(text));
  assert_non_null(json.root);
  Buf out = {0};
  json_copy(&(JsonWriter){.out = &out}, NULL, json.root);
  return buf_finish(&out, test_arena());
}

static void a_container_knows_its_text(void **state) {
  (void)state;
  const Json *root =
      json_parse(test_arena(), S("{\"a\": [ 1, \"]\" ] , \"b\": { }, \"c\": {\"}\": [[]]} }")).root;
  assert_str(json_get(root, "a")->raw, "[ 1, \"]\" ]");
  assert_str(json_get(root, "b")->raw, "{ }");
  assert_str(json_get(root, "c")->raw, "{\"}\": [[]]}");
}

static void what_is_written_is_always_json(void **state) {
  (void)state;
  assert_str(rewritten("{\"a\": NaN, \"b\": [-Infinity, 1.5]}"), "{\"a\":null,\"b\":[null,1.5]}");
  Buf out = {0};
  json_string(&(JsonWriter){.out = &out}, NULL, S("\"\\\n\x01\xff"));
  Str object = arena_printf(test_arena(), "{\"k\":%s}", buf_finish(&out, test_arena()).ptr);
  const Json *root = json_parse(test_arena(), object).root;
  assert_str(json_text(test_arena(), json_get(root, "k")), "\"\\\n\x01\xef\xbf\xbd");
}

static void broken_text_gives_a_reason(void **state) {
  (void)state;
  static const char *const texts[] = {
      "{\"a\": \"cut", "{\"a\": [1, 2}",   "{\"a\": nope}", "{", "[]",
      "{\"a\": [{}",   "{\"a\": [[{}],{}", "{\"a\": {]}"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    JsonResult json = json_parse(test_arena(), str_of(texts[i]));
    assert_null(json.root);
    assert_non_null(json.error);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_container_knows_its_text),
                                     cmocka_unit_test(what_is_written_is_always_json),
                                     cmocka_unit_test(broken_text_gives_a_reason)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
