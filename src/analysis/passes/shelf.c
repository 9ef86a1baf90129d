#include "analysis/passes/shelf.h"

// A full shelf takes about five times this. The passes of a typical Triton kernel leave 1 to 3 MB.
enum { MAX_SHELVED_BYTES = 8 << 20 };

struct Shelf {
  Arena *arena;
  const PassLog *log;
  Warnings *warnings;
  Interner snapshots, transitions; // as their bytes
  VEC(const DiffText *) texts;     // in step with `snapshots`
  VEC(const Diff *) diffs;         // in step with `transitions`
};

uint64_t transition_weight(const PassLog *log, Transition ir) {
  return ir.after == ir.before ? 0 : snapshot_weight(log, ir.after);
}

uint64_t pipeline_weight(const PassLog *log, const Pipeline *pipeline) {
  uint64_t weight = snapshot_weight(log, pipeline->passes.items[0].whole.before);
  VEC_EACH (const Pass, pass, &pipeline->passes) {
    weight += transition_weight(log, pass->whole);
    if (pass->focus.after != pass->whole.after)
      weight += transition_weight(log, pass->focus);
    VEC_EACH (const PassStep, step, &pass->steps)
      weight += transition_weight(log, step->ir);
  }
  return weight;
}

bool shelf_fits(const PassLog *log, const Pipeline *pipeline) {
  return pipeline_weight(log, pipeline) <= MAX_SHELVED_BYTES;
}

Shelf *shelf_new(Arena *arena, const PassLog *log, Warnings *warnings) {
  Shelf *shelf = ARENA_NEW(arena, Shelf, 1);
  *shelf = (Shelf){arena, log, warnings};
  return shelf;
}

const DiffText *shelf_text(Shelf *shelf, SnapshotId snapshot) {
  uint32_t index = intern(shelf->arena, &shelf->snapshots, BYTES_OF(snapshot));
  if (index == shelf->texts.count) {
    DiffText *text = snapshot_prepare(shelf->arena, shelf->log, snapshot, shelf->warnings);
    if (text)
      text->sources = diff_source_map(shelf->arena, text);
    VEC_PUSH(shelf->arena, &shelf->texts, text);
  }
  return shelf->texts.items[index];
}

const Diff *shelf_diff(Shelf *shelf, Transition ir) {
  uint32_t index = intern(shelf->arena, &shelf->transitions, BYTES_OF(ir));
  if (index == shelf->diffs.count) {
    const DiffText *before = shelf_text(shelf, ir.before), *after = shelf_text(shelf, ir.after);
    VEC_PUSH(shelf->arena, &shelf->diffs,
             before && after ? diff_compare(shelf->arena, before, after) : NULL);
  }
  return shelf->diffs.items[index];
}
