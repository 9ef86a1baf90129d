#include "query/diff_json.h"

#include "diff/show.h"
#include "query/layout_page_json.h"

// A report holds a text of up to this many rows whole, and this many rows of a longer one's
// changes.
enum { PAGE_WHOLE_ROWS = 2000, PAGE_MAX_ROWS = 100000, PAGE_CONTEXT = 3 };

typedef struct {
  JsonWriter *json;
  const Diff *diff;
  const SourceMap *maps[SIDE_COUNT];
  Str *places[SIDE_COUNT]; // for each source of a map, once it is needed
  Arena arena, row_arena;
} Writer;

static void write_line(Writer *w, const char *key, const DiffRow *row, Side side,
                       const StrVec *pieces) {
  if (row->line[side] == NO_INDEX)
    return;
  uint32_t number = w->diff->text[side]->lines.items[row->line[side]].number;
  json_begin_object(w->json, key);
  json_int(w->json, "number", number);
  json_strings(w->json, "text", *pieces);
  uint32_t source = source_map_index(w->maps[side], number);
  Str *place = &w->places[side][source];
  if (!place->len)
    *place = frame_place(&w->arena, source_user_frame(w->maps[side]->sources.items[source]));
  if (place->len)
    json_string(w->json, "place", *place);
  json_end_object(w->json);
}

static void write_row(Writer *w, const DiffRow *row) {
  static const char *const kinds[] = {[ROW_SAME] = "same",
                                      [ROW_CHANGED] = "changed",
                                      [ROW_REMOVED] = "removed",
                                      [ROW_ADDED] = "added"};
  ShownRow shown = diff_show_row(&w->row_arena, w->diff, row);
  json_begin_object(w->json, NULL);
  json_cstring(w->json, "kind", kinds[row->kind]);
  if (row->moved)
    json_bool(w->json, "moved", true);
  write_line(w, "before", row, BEFORE, &shown.pieces[BEFORE]);
  write_line(w, "after", row, AFTER, &shown.pieces[AFTER]);
  json_end_object(w->json);
  arena_reset(&w->row_arena);
}

// Returns the first row after those written.
static uint32_t write_hunks(JsonWriter *json, const Diff *diff, DiffJsonOptions options) {
  Writer w = {.json = json, .diff = diff};
  for (Side side = BEFORE; side < SIDE_COUNT && !diff->same && !options.no_rows; side++) {
    w.maps[side] = diff_source_map(&w.arena, diff->text[side]);
    w.places[side] = ARENA_NEW(&w.arena, Str, w.maps[side]->sources.count);
  }
  uint32_t room = options.no_rows ? 0 : options.max_rows ? options.max_rows : UINT32_MAX;
  uint32_t next = 0, written_to = 0;
  json_begin_array(json, "hunks");
  for (IdRange hunk; room && diff_next_hunk(diff, options.context, &next, &hunk);) {
    json_begin_object(json, NULL);
    json_int(json, "skipped", hunk.first - written_to);
    json_begin_array(json, "rows");
    for (written_to = hunk.first; written_to < next && room; room--)
      write_row(&w, &diff->rows.items[written_to++]);
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
  arena_free(&w.row_arena);
  arena_free(&w.arena);
  return written_to;
}

static void write_layouts(JsonWriter *json, const char *key, const MlirModule *module,
                          KeptLayouts *kept) {
  if (!kept) {
    json_module_layouts(json, key, module);
    return;
  }
  if (kept->module != module) {
    Buf text = {0};
    json_module_layouts(&(JsonWriter){.out = &text}, NULL, module);
    *kept = (KeptLayouts){kept->arena, module, buf_finish(&text, kept->arena)};
  }
  if (kept->json.len)
    json_raw(json, key, kept->json);
}

void json_diff_fields(JsonWriter *json, const Diff *diff, DiffJsonOptions options) {
  json_cstring(json, "syntax", diff_syntax_name(diff->text[AFTER]->syntax));
  json_bool(json, "same", diff->same);
  json_bool(json, "locations_differ", diff->locations_differ);
  json_int(json, "added", diff->ops.added);
  json_int(json, "removed", diff->ops.removed);
  json_int(json, "modified", diff->ops.modified);
  json_int(json, "moved", diff->ops.moved);
  uint32_t written_to = write_hunks(json, diff, options);
  json_int(json, "omitted", diff_changes_from(diff, written_to));
  if (options.with_layouts && !diff->same) {
    json_begin_object(json, "layouts");
    write_layouts(json, "before", diff->text[BEFORE]->module, options.kept);
    write_layouts(json, "after", diff->text[AFTER]->module, options.kept);
    json_end_object(json);
  }
}

void json_diff(JsonWriter *json, const char *key, const Diff *diff, DiffJsonOptions options) {
  json_begin_object(json, key);
  json_diff_fields(json, diff, options);
  json_end_object(json);
}

DiffJsonOptions diff_page_options(const Diff *diff) {
  return (DiffJsonOptions){diff->rows.count <= PAGE_WHOLE_ROWS ? DIFF_ALL_CONTEXT : PAGE_CONTEXT,
                           PAGE_MAX_ROWS, .with_layouts = true};
}
