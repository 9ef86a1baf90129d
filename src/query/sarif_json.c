#include "query/sarif_json.h"

#include "io/json_writer.h"

static Str uri_of(Arena *arena, Str path) {
  Buf uri = {0};
  buf_add(&uri, str_starts(path, S("/")) ? S("file://") : S(""));
  for (size_t i = 0; i < path.len; i++)
    if (char_is_word(path.ptr[i]) || (path.ptr[i] && strchr("/.-~", path.ptr[i])))
      buf_add_char(&uri, path.ptr[i]);
    else
      buf_printf(&uri, "%%%02X", (unsigned char)path.ptr[i]);
  return buf_finish(&uri, arena);
}

static void write_location(Arena *arena, JsonWriter *json, Frame position) {
  json_begin_object(json, "physicalLocation");
  json_begin_object(json, "artifactLocation");
  json_string(json, "uri", uri_of(arena, position.file));
  json_end_object(json);
  if (position.line) {
    json_begin_object(json, "region");
    json_int(json, "startLine", position.line);
    json_end_object(json);
  }
  json_end_object(json);
}

// In a message, brackets make links and braces make placeholders.
static void write_message(Arena *arena, JsonWriter *json, const char *key, Str text) {
  Buf plain = {0};
  for (size_t i = 0; i < text.len; i++) {
    char c = text.ptr[i];
    if (c == '{' || c == '}')
      buf_add_char(&plain, c);
    else if (c == ']' && i + 1 < text.len && text.ptr[i + 1] == '(')
      buf_add_char(&plain, '\\');
    buf_add_char(&plain, c);
  }
  json_begin_object(json, key);
  json_string(json, "text", buf_finish(&plain, arena));
  json_end_object(json);
}

static void write_result(Arena *arena, JsonWriter *json, const Annotation *annotation,
                         uint32_t rule) {
  static const char *const levels[] = {"note", "warning", "error"};
  json_cstring(json, "ruleId", annotation->rule);
  json_int(json, "ruleIndex", rule);
  json_cstring(json, "level", levels[annotation->level]);
  write_message(arena, json, "message", annotation_text(arena, annotation));
  JSON_OBJECTS_BY_INDEX (json, "locations", i, 1)
    write_location(arena, json, annotation->position);
  JSON_OBJECTS_BY_INDEX (json, "relatedLocations", i, annotation->related.count) {
    json_int(json, "id", i + 1);
    write_location(arena, json, annotation->related.items[i]);
  }
}

static void write_tool(Arena *arena, JsonWriter *json, const StrVec *rules) {
  json_begin_object(json, "tool");
  json_begin_object(json, "driver");
  json_cstring(json, "name", "irlens");
  json_cstring(json, "version", IRLENS_VERSION);
  JSON_OBJECTS (json, "rules", const Str, rule, rules) {
    char *words = (char *)arena_str(arena, *rule).ptr;
    for (char *at = words; *at; at++)
      *at = (char)(*at == '_' ? ' ' : *at);
    json_string(json, "id", *rule);
    write_message(arena, json, "shortDescription", str_of(words));
  }
  json_end_object(json);
  json_end_object(json);
}

// What has no file, such as a waiver on the command line, is no result: GitHub refuses those.
static void write_invocation(Arena *arena, JsonWriter *json, const Annotations *annotations) {
  StrVec notes = {0};
  VEC_APPEND(arena, &notes, &annotations->notes);
  VEC_EACH (const Annotation, annotation, &annotations->list)
    if (!annotation->position.file.len)
      VEC_PUSH(arena, &notes, annotation->message);
  json_bool(json, "executionSuccessful", true);
  JSON_OBJECTS (json, "toolExecutionNotifications", const Str, note, &notes) {
    json_cstring(json, "level", "note");
    write_message(arena, json, "message", *note);
  }
}

static void write_run(Arena *arena, JsonWriter *json, const Annotations *annotations,
                      const char *command) {
  Interner rules = {0};
  VEC(Annotation) results = {0};
  VEC_EACH (const Annotation, annotation, &annotations->list)
    if (annotation->position.file.len) {
      intern(arena, &rules, str_of(annotation->rule));
      VEC_PUSH(arena, &results, *annotation);
    }
  write_tool(arena, json, &rules.texts);
  json_begin_object(json, "automationDetails");
  json_string(json, "id", arena_printf(arena, "irlens-%s/", command));
  json_end_object(json);
  JSON_OBJECTS_BY_INDEX (json, "invocations", i, 1)
    write_invocation(arena, json, annotations);
  JSON_OBJECTS (json, "results", const Annotation, result, &results)
    write_result(arena, json, result, map_get(&rules.ids, str_of(result->rule)));
}

Str sarif_text(Arena *arena, const Annotations *annotations, const char *command) {
  Buf text = {0};
  JsonWriter *json = &(JsonWriter){&text};
  json_begin_object(json, NULL);
  json_cstring(json, "$schema",
               "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
               "sarif-schema-2.1.0.json");
  json_cstring(json, "version", "2.1.0");
  JSON_OBJECTS_BY_INDEX (json, "runs", i, 1)
    write_run(arena, json, annotations, command);
  json_end_object(json);
  buf_add_char(&text, '\n');
  return buf_finish(&text, arena);
}
