// Follows every op through a pipeline: the pass that created it, those that changed it, and the
// one that erased it. An op is the same op for as long as the diff pairs it with one of its name,
// so one that a pass rebuilds with a new layout has changed, and has not been replaced.
#pragma once

#include "analysis/passes/op_change.h"
#include "analysis/passes/shelf.h"
#include "model/view.h"

// Besides an index into the pipeline's passes, and NO_INDEX for "never": it happened between two
// dumps, in a pass that the log does not show.
#define PASS_UNSEEN (NO_INDEX - 1)

typedef struct {
  uint32_t pass;
  OpChanges changes;
  StrVec text;    // the op afterwards, in the pieces of a ShownRow
  Str definition; // of the first alias that it gained, such as its new layout; may be empty
} OpEvent;

typedef struct {
  Str name;
  uint32_t created_by; // NO_INDEX if the first dump holds it
  uint32_t erased_by;  // NO_INDEX if it lasts for as long as the log shows its language
  bool is_told;        // see HistoryOptions.only; else the rest may be empty
  Str text;            // as it first appeared
  Source source;
  VEC(OpEvent) events;
  // What replaced it: the op that its users now use or that took its place; else the new ops with
  // its location.
  Str replacement;    // "amdg.buffer_load", or "16 llvm.load and 8 llvm.add"; empty if nothing did
  uint32_t successor; // if that is one op; else NO_INDEX
} OpHistory;

// For each line of one text, from line 1, the op that it belongs to, or NO_INDEX.
typedef U32Vec LineOps;

typedef struct {
  const Pipeline *pipeline;
  VEC(OpHistory) ops; // in order of appearance
  // With `map_lines`: for each pass, its `focus` texts as indices into `texts`, or NO_INDEX.
  VEC(LineOps) texts;
  uint32_t (*pass_texts)[SIDE_COUNT];
} History;

typedef struct {
  // Only the ops whose name holds this are told of in full. A lowering makes tens of thousands of
  // others, and quoting them takes longer than following them.
  Str only;
  bool map_lines;
  uint32_t max_quoted_ops; // no text is kept of IR with more ops than this; 0 for no limit
  Shelf *shelf;            // may be NULL
} HistoryOptions;

History *history_of(Arena *arena, const PassLog *log, uint32_t pipeline, HistoryOptions options,
                    Warnings *warnings);

// The op on a line, counted from 1, of one side of a pass's `focus`; or NO_INDEX.
uint32_t history_op_at(const History *history, uint32_t pass, Side side, uint32_t line);

// The history of one of a kernel's MLIR stages, up to the pass that finished that stage. No op is
// told of in full.
typedef struct {
  const History *history; // NULL if no pipeline of the log shows the stage
  const uint32_t *ops;    // for each OpId of the stage's module, its history or NO_INDEX
} StageHistory;

// In the view's arena.
StageHistory history_of_stage(const PassLog *log, KernelView *view, Stage stage,
                              Warnings *warnings);

// The pass_label of such a pass; empty for NO_INDEX and PASS_UNSEEN.
Str history_pass_label(const History *history, uint32_t pass);
