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
      "{\"a\": \"cut",    "{\"a\": [1, 2}", "{\"a\": nope}",         "{", "[]", "{\"a\": [{}",
      "{\"a\": [[{}],{}", "{\"a\": {]}",    "{\"a\": [[\"b\": 1]]]}"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    JsonResult json = json_parse(test_arena(), str_of(texts[i]));
    assert_null(json.root);
    assert_non_null(json.error);
  }
}

// A record with a few of its tokens replaced, and padding that looks like more of it.
static Str damaged_record(Arena *arena, uint64_t *seed) {
  static const char tokens[] = "{}[]:,kst";
  char shape[] = "{k:[[k,k],[s,t]],s:[k,[t]],k:{s:{k:k,k:[]},k:[{s:[k]},t]},k:[k]}";
  for (uint64_t edits = test_random(seed) % 5; edits; edits--) {
    size_t at = 1 + test_random(seed) % (sizeof shape - 2);
    shape[at] = tokens[test_random(seed) % (sizeof tokens - 1)];
  }
  Buf text = {0};
  for (const char *token = shape; *token; token++)
    buf_printf(&text, *token == 't' ? "true" : char_is_alpha(*token) ? "\"%c\"" : "%c", *token);
  size_t length = text.len;
  for (size_t i = 0; i < JSON_PADDING; i++)
    buf_add_char(&text, ',');
  return str_head(buf_finish(&text, arena), length);
}

static void damaged_text_is_refused_or_read_as_it_stands(void **state) {
  (void)state;
  static const char *const skipped[] = {"\"s\"", NULL};
  Arena arena = {0};
  uint64_t seed = 1;
  unsigned accepted = 0;
  for (unsigned round = 0; round < 50000; round++, arena_reset(&arena)) {
    Str text = damaged_record(&arena, &seed);
    const Json *part = json_parse_padded(&arena, text, skipped).root;
    const Json *whole = json_parse_padded(&arena, text, NULL).root;
    assert_true(!part || str_starts(text, part->raw));
    if (!whole)
      continue;
    accepted++;
    Buf out = {0};
    json_copy(&(JsonWriter){.out = &out}, NULL, whole);
    assert_string_equal(buf_finish(&out, &arena).ptr, arena_str(&arena, whole->raw).ptr);
    assert_true(part && str_eq(part->raw, whole->raw));
  }
  assert_in_range(accepted, 10000, 20000);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_container_knows_its_text),
      cmocka_unit_test(what_is_written_is_always_json),
      cmocka_unit_test(broken_text_gives_a_reason),
      cmocka_unit_test(damaged_text_is_refused_or_read_as_it_stands)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
