#include "model/log/splice.h"

typedef struct {
  DumpIndex *index;
  Arena *scratch;
  DumpLanguage language;
  uint32_t time;
  uint32_t whole;     // the last whole dump, or NO_INDEX
  uint32_t root;      // its node; made only when a part of it is replaced
  SnapshotId current; // NO_INDEX until it is asked for
  bool guessing;      // reading ahead, for want of an earlier dump
  bool whole_is_guess;
  bool lost_track; // a dump had no place in the module
  uint32_t guessed_functions;
  uint32_t first_loose;
  Map latest;         // from a unit's identity to its node
  Map first_with_key; // to the only node that has the key; AMBIGUOUS if there are several
} Splicer;

#define AMBIGUOUS (NO_INDEX - 1)

static SnapshotId add_snapshot(DumpIndex *index, Snapshot snapshot) {
  VEC_PUSH(index->arena, &index->snapshots, snapshot);
  return index->snapshots.count - 1;
}

SnapshotId snapshot_of_dump(DumpIndex *index, uint32_t dump) {
  const Dump *seen = &index->dumps.items[dump];
  Str hash = {(const char *)&seen->hash, sizeof seen->hash};
  SnapshotId id = map_get(&index->snapshot_by_hash, hash);
  if (id == NO_INDEX) {
    id = add_snapshot(index, (Snapshot){.language = seen->header.language, .dump = dump});
    *map_at(index->arena, &index->snapshot_by_hash, arena_str(index->arena, hash)) = id;
  }
  return id;
}

static const Unit *unit_of(const Splicer *s, uint32_t node) {
  return &s->index->units.items[s->index->nodes.items[node].unit];
}

static uint32_t subtree_size(const Splicer *s, uint32_t node) {
  return unit_of(s, node)->after - s->index->nodes.items[node].unit;
}

static Str key_of(const Splicer *s, uint32_t unit) {
  return s->index->keys.texts.items[s->index->units.items[unit].key];
}

// Nested modules often share a name, or have none. Their first function tells them apart, by its
// symbol alone, which lasts when `func.func` becomes `llvm.func`.
static Str identity_of(const Splicer *s, uint32_t unit) {
  uint32_t function = unit_first_function(s->index, unit);
  if (function == unit && s->index->units.items[unit].is_nameless)
    return arena_printf(s->scratch, "%s %u", key_of(s, unit).ptr, s->index->units.items[unit].hint);
  if (function == NO_INDEX || function == unit)
    return key_of(s, unit);
  return arena_printf(s->scratch, "%s %.*s", key_of(s, unit).ptr,
                      STR_ARG(unit_symbol(s->index, function)));
}

static void remember(Splicer *s, Map *map, Str name, uint32_t node) {
  uint32_t *known = map_at(s->scratch, map, name);
  bool is_free =
      *known == NO_INDEX || (*known != AMBIGUOUS && s->index->nodes.items[*known].is_dead);
  *known = is_free ? node : AMBIGUOUS;
}

static uint32_t add_nodes(Splicer *s, uint32_t dump, bool is_guess) {
  DumpIndex *index = s->index;
  IdRange units = index->dumps.items[dump].units;
  uint32_t first = index->nodes.count;
  for (uint32_t unit = units.first; unit < units.first + units.count; unit++) {
    VEC_PUSH(index->arena, &index->nodes, (Node){unit, NO_INDEX, NO_INDEX, .is_guess = is_guess});
    s->guessed_functions += is_guess && index->units.items[unit].is_function;
    if (unit == units.first && index->dumps.items[dump].is_whole)
      continue;
    remember(s, &s->latest, identity_of(s, unit), index->nodes.count - 1);
    remember(s, &s->first_with_key, key_of(s, unit), index->nodes.count - 1);
  }
  return first;
}

// Marks a node and all that is now inside it. Returns whether any of that was spliced in.
// NOLINTNEXTLINE(misc-no-recursion): a successor is nested less deeply in its dump, or as deeply
static bool retire(Splicer *s, uint32_t first, unsigned depth) {
  Node *nodes = s->index->nodes.items;
  bool is_spliced = false;
  for (uint32_t node = first; node < first + subtree_size(s, first);) {
    if (nodes[node].successor == NO_INDEX) {
      s->guessed_functions -= nodes[node].is_guess && unit_of(s, node)->is_function;
      nodes[node++].is_dead = true;
      continue;
    }
    uint32_t last = node;
    while (nodes[last].successor != NO_INDEX)
      last = nodes[last].successor;
    if (depth < MLIR_MAX_NESTING)
      retire(s, last, depth + 1);
    is_spliced = true;
    node += subtree_size(s, node);
  }
  return is_spliced;
}

// NO_INDEX if the module has no such unit.
static uint32_t find_node(const Splicer *s, uint32_t unit) {
  uint32_t node = map_get(&s->latest, identity_of(s, unit));
  if (node >= AMBIGUOUS || s->index->nodes.items[node].is_dead)
    node = map_get(&s->first_with_key, key_of(s, unit));
  return node < AMBIGUOUS && s->index->nodes.items[node].is_dead ? NO_INDEX : node;
}

static SnapshotId snapshot_of_node(const Splicer *s, uint32_t node) {
  return add_snapshot(s->index, (Snapshot){s->language, NO_INDEX, node, .time = s->time});
}

static SnapshotId current_state(Splicer *s) {
  if (s->current != NO_INDEX)
    return s->current;
  IdRange loose = {s->first_loose, s->index->loose.count - s->first_loose};
  if (s->whole != NO_INDEX && s->root == NO_INDEX)
    s->current = snapshot_of_dump(s->index, s->whole);
  else if (s->root != NO_INDEX || loose.count)
    s->current = add_snapshot(s->index, (Snapshot){s->language, NO_INDEX, s->root, loose, s->time});
  return s->current;
}

static SnapshotId without_metadata(DumpIndex *index, SnapshotId id) {
  Snapshot snapshot = index->snapshots.items[id];
  snapshot.code_only = true;
  return add_snapshot(index, snapshot);
}

static Sighting see_whole(Splicer *s, uint32_t dump) {
  DumpIndex *index = s->index;
  Transition whole = {current_state(s), snapshot_of_dump(index, dump)};
  Sighting seen = {whole, whole, .is_partial = s->lost_track || s->guessed_functions};
  if (s->whole_is_guess && s->root == NO_INDEX)
    seen.whole.before = seen.focus.before = NO_INDEX;
  // A function's dump numbers its metadata afresh, and leaves out the definitions.
  else if (s->language == LANGUAGE_LLVM && s->root != NO_INDEX && !s->guessing)
    seen.focus =
        (Transition){without_metadata(index, whole.before), without_metadata(index, whole.after)};
  *s = (Splicer){index,    s->scratch,  s->language, s->time,    dump,
                 NO_INDEX, whole.after, s->guessing, s->guessing};
  s->first_loose = index->loose.count;
  return seen;
}

static Sighting see_part(Splicer *s, uint32_t dump) {
  DumpIndex *index = s->index;
  SnapshotId alone = snapshot_of_dump(index, dump);
  Sighting seen = {.whole = {s->guessing ? NO_INDEX : current_state(s)}, {NO_INDEX, alone}};
  if (s->whole != NO_INDEX && s->root == NO_INDEX)
    s->root = add_nodes(s, s->whole, s->whole_is_guess);
  uint32_t old = find_node(s, index->dumps.items[dump].units.first);
  if (old == AMBIGUOUS) {
    s->lost_track = true;
    seen.whole.after = seen.whole.before;
    return seen;
  }

  bool is_known = old != NO_INDEX && !index->nodes.items[old].is_guess;
  if (old != NO_INDEX) {
    const Dump *source = &index->dumps.items[unit_of(s, old)->dump];
    bool is_dump = !retire(s, old, 0) && source->units.first == index->nodes.items[old].unit;
    if (is_known)
      seen.focus.before =
          is_dump ? snapshot_of_dump(index, unit_of(s, old)->dump) : snapshot_of_node(s, old);
  }
  uint32_t node = add_nodes(s, dump, s->guessing);
  if (old != NO_INDEX) {
    index->nodes.items[old].successor = node;
    index->nodes.items[old].replaced_at = ++s->time;
  } else if (s->whole == NO_INDEX || (s->guessing && s->language == LANGUAGE_MLIR)) {
    // A borrowed module lacks the functions that were erased before it, as by the inliner.
    VEC_PUSH(index->arena, &index->loose, node);
  } else if (!s->guessing) {
    s->lost_track = true;
  }
  s->current = NO_INDEX;
  seen.whole.after = s->guessing ? NO_INDEX : current_state(s);
  if (!is_known)
    seen.whole.before = NO_INDEX;
  return seen;
}

static Sighting see(Splicer *s, uint32_t dump) {
  return s->index->dumps.items[dump].is_whole ? see_whole(s, dump) : see_part(s, dump);
}

Sighting *splice_dumps(Arena *scratch, DumpIndex *index, const uint32_t *dumps, uint32_t count) {
  Sighting *sightings = ARENA_NEW(scratch, Sighting, count);
  if (!count)
    return sightings;
  Splicer s = {.index = index,
               .scratch = scratch,
               .language = index->dumps.items[dumps[0]].header.language,
               .whole = NO_INDEX,
               .root = NO_INDEX,
               .current = NO_INDEX,
               .first_loose = index->loose.count};

  // Functions that come before any module borrow the first one, each in its earliest form.
  uint32_t first_whole = 0;
  while (first_whole + 1 < count && !index->dumps.items[dumps[first_whole]].is_whole)
    first_whole++;
  s.guessing = true;
  if (index->dumps.items[dumps[first_whole]].is_whole)
    for (uint32_t i = first_whole + 1; i-- > 0;)
      see(&s, dumps[i]);
  s.guessing = false;

  for (uint32_t i = 0; i < count; i++)
    sightings[i] = see(&s, dumps[i]);
  return sightings;
}
