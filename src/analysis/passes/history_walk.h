// Inside history_of: a walk from one state of the IR to the next, which carries each op along.
#pragma once

#include "analysis/passes/history.h"

// One state of the IR, and the op behind each of its lines.
typedef struct {
  Arena arena;
  SnapshotId snapshot;
  const DiffText *text;
  Str with_metadata; // if `text` leaves out metadata that tells its sources
  const SourceMap *sources;
  uint32_t *ops;     // for each line on which one begins, its history; else NO_INDEX
  uint32_t line_ops; // its place in History.texts, once it has one
} State;

typedef struct {
  Arena *arena;
  Arena scratch; // for one step
  Arena line_arena;
  const PassLog *log;
  Warnings *warnings;
  HistoryOptions options;
  const DiffText *goal; // it stops at the first state that means the same; may be NULL
  // A dump of one LLVM function numbers its metadata afresh and leaves out the definitions. Where
  // a log has such dumps, all its LLVM IR is compared without metadata.
  bool ignores_metadata;
  History *history;
  SourceMap *sources; // holds each distinct source once
  State states[2];    // an arena must not move, so the two take turns
  State *now, *next;
} Walk;

static inline bool walk_is_at_goal(const Walk *walk) {
  return walk->goal && walk->now->text && walk->now->text->meaning == walk->goal->meaning;
}

// Moves on to a snapshot, and lays what differs at the door of `pass`.
void walk_advance(Walk *walk, SnapshotId snapshot, uint32_t pass);
// Moves to the state before a pass, and then to that after it. `ir` is its `whole` or its `focus`.
void walk_pass(Walk *walk, uint32_t pass, Transition ir);

// To move on without comparing: load a state, fill in `next->ops`, and enter it. Loading is false
// if the snapshot cannot be read. The ops that are still missing on entry were created by `pass`.
bool walk_load_next(Walk *walk, SnapshotId snapshot);
void walk_enter_next(Walk *walk, uint32_t pass);

// Follows the run of passes on single functions that begins with pass `first`, one function at a
// time, where that is better than following the whole module. Returns the pass after the run, or
// `first`.
uint32_t walk_stretch(Walk *walk, uint32_t first);
