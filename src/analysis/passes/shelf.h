// Holds the snapshots of a pipeline once they are prepared, and their diffs once they are made, so
// that several analyses of it read and compare each only once. A shelf serves one thread.
#pragma once

#include "diff/diff.h"
#include "model/log/pipeline.h"

typedef struct Shelf Shelf;

// Roughly how many bytes it adds to those that the transition before it has read.
uint64_t transition_weight(const PassLog *log, Transition ir);
// The same for all of a pipeline.
uint64_t pipeline_weight(const PassLog *log, const Pipeline *pipeline);
// Whether a pipeline is small enough to be held whole, on each thread at once.
bool shelf_fits(const PassLog *log, const Pipeline *pipeline);

Shelf *shelf_new(Arena *arena, const PassLog *log, Warnings *warnings);
// NULL as for snapshot_prepare.
const DiffText *shelf_text(Shelf *shelf, SnapshotId snapshot);
// NULL if either side's text is.
const Diff *shelf_diff(Shelf *shelf, Transition ir);
