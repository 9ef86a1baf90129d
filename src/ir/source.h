// Places in the user's program, and the map from a stage's lines to them.
#pragma once

#include "base/map.h"

enum { NO_COLUMN = -1 };
// Frames past this are dropped from the middle of a source. Real call chains stay under 20.
enum { SOURCE_MAX_FRAMES = 64 };

typedef struct {
  Str file;
  uint32_t line; // from 1
  int32_t column;
} Frame;

// A call chain, innermost frame first; empty where unknown. A fused location is its parts'
// chains, one after the other.
typedef struct {
  const Frame *frames;
  uint32_t count;
} Source;

// Collects frames. It ignores those with no file or with line 0, which compilers use for "none".
typedef struct {
  Frame frames[SOURCE_MAX_FRAMES];
  uint32_t count;
} SourceBuilder;

void source_add(SourceBuilder *builder, Frame frame);
static inline Source source_of(const SourceBuilder *builder) {
  return (Source){builder->frames, builder->count};
}
// Copies the frames and their file names.
Source source_copy(Arena *arena, Source source);
bool source_eq(Source a, Source b);

// Whether a file is part of Triton's language library or TorchInductor's helpers.
bool source_is_library(Str file);
// The frame to show a user: the innermost one outside the library. NULL for an empty source.
const Frame *source_user_frame(Source source);

// "kernel.py:12", without the folder; the zero Str for NULL.
Str frame_place(Arena *arena, const Frame *frame);
// Reads "FILE:LINE" or "FILE:LINE:COLUMN".
bool frame_parse(Str text, Frame *frame);

// One Python line, as the user names it: `file` is a path or its last components, or empty for any.
typedef struct {
  Str file;
  uint32_t line;
} LineQuery;

// Reads the same, since editors add a column, or "LINE" alone.
bool line_query_parse(Str text, LineQuery *query);
bool line_query_names_file(LineQuery query, Str file);
// Whether any frame is on that line.
bool line_query_matches(LineQuery query, Source source);
// The same, but the zero query admits every source.
static inline bool line_query_admits(LineQuery query, Source source) {
  return !query.line || line_query_matches(query, source);
}

typedef struct {
  uint32_t source; // index into SourceMap.sources
  bool is_code;    // an op or instruction begins on this line
  uint16_t drift;  // how far past its true line the PTX, and so the cubin, places it
} MappedLine;

// The source of each line of one stage.
typedef struct {
  Arena *arena;
  VEC(Source) sources; // distinct; sources[0] is empty
  MappedLine *lines;   // lines[0] is line 1
  uint32_t line_count;
  Interner files;
  Interner keys;
} SourceMap;

// A map for `text` in which no line has a source yet.
SourceMap *source_map_new(Arena *arena, Str text);
// The index of `source` in `sources`, where it is copied if new.
uint32_t source_map_intern(SourceMap *map, Source source);
// Ignores a line that the text does not have.
void source_map_set(SourceMap *map, uint32_t line, MappedLine mapped);
// 0 for a line that the text does not have.
uint32_t source_map_index(const SourceMap *map, uint32_t line);
Source source_map_at(const SourceMap *map, uint32_t line);
