#include "model/log/splice.h"

// Follows the dumps of one syntax.
typedef struct {
  PassLog *log;
  Arena *scratch;
  DiffSyntax syntax;
  bool guessing; // reading ahead, for want of an earlier dump
  uint32_t time;
  // The rest begins anew with each whole dump.
  const Dump *whole;  // the last, or NULL
  SnapshotId current; // NO_INDEX until it is asked for
  bool whole_is_guess;
  Node *root;      // its node; made only when a part of it is replaced
  Nodes loose;     // in the log's arena, since snapshots share them
  bool lost_track; // a dump had no place in the module
  uint32_t guessed_functions;
  Nodes nodes;
  Map by_identity, by_key; // to the only living one of `nodes`; AMBIGUOUS if there are several
} Splicer;

#define AMBIGUOUS (NO_INDEX - 1)

// Nested modules often share a name, or have none. Their first function tells them apart, by its
// symbol alone, which lasts when `func.func` becomes `llvm.func`.
static Str identity_of(Arena *arena, const Unit *unit) {
  const Unit *function = unit_first_function(unit);
  if (function == unit && !unit->symbol.len)
    return arena_printf(arena, "%s %u", unit->key.ptr, unit->hint);
  if (!function || function == unit)
    return unit->key;
  return arena_printf(arena, "%s %.*s", unit->key.ptr, STR_ARG(function->symbol));
}

static uint32_t look_up(const Splicer *s, const Map *map, Str name) {
  uint32_t index = map_get(map, name);
  return index < AMBIGUOUS && s->nodes.items[index]->is_dead ? NO_INDEX : index;
}

// Of the last of `nodes`.
static void remember(Splicer *s, Map *map, Str name) {
  uint32_t index = look_up(s, map, name) == NO_INDEX ? s->nodes.count - 1 : AMBIGUOUS;
  *map_at(s->scratch, map, name) = index;
}

static Node *add_nodes(Splicer *s, const Dump *dump, bool is_guess) {
  Node *nodes = ARENA_NEW(s->log->arena, Node, dump->units.count);
  for (uint32_t i = 0; i < dump->units.count; i++) {
    const Unit *unit = &dump->units.items[i];
    nodes[i] = (Node){dump, unit, .is_guess = is_guess};
    s->guessed_functions += is_guess && unit->is_function;
    if (!i && dump->is_whole)
      continue;
    VEC_PUSH(s->scratch, &s->nodes, &nodes[i]);
    remember(s, &s->by_identity, identity_of(s->scratch, unit));
    remember(s, &s->by_key, unit->key);
  }
  return nodes;
}

// Marks a node and all that is now inside it. Returns whether any of that was spliced in.
// NOLINTNEXTLINE(misc-no-recursion): a successor is nested less deeply in its dump, or as deeply
static bool retire(Splicer *s, Node *first, unsigned depth) {
  bool is_spliced = false;
  for (Node *node = first; node < first + first->unit->size;) {
    if (!node->successor) {
      s->guessed_functions -= node->is_guess && node->unit->is_function;
      node++->is_dead = true;
      continue;
    }
    Node *last = node;
    while (last->successor)
      last = last->successor;
    if (depth < MLIR_MAX_NESTING)
      retire(s, last, depth + 1);
    is_spliced = true;
    node += node->unit->size;
  }
  return is_spliced;
}

static SnapshotId current_state(Splicer *s) {
  if (s->current == NO_INDEX && (s->root || s->loose.count))
    s->current = snapshot_add(s->log, (Snapshot){s->syntax, NULL, s->root, s->loose, s->time});
  return s->current;
}

static SnapshotId without_metadata(PassLog *log, SnapshotId id) {
  Snapshot snapshot = log->snapshots.items[id];
  snapshot.code_only = true;
  return snapshot_add(log, snapshot);
}

static Sighting see_whole(Splicer *s, const Dump *dump) {
  Transition whole = {current_state(s), dump->snapshot};
  Sighting seen = {whole, whole, .is_partial = s->lost_track || s->guessed_functions};
  if (s->whole_is_guess && !s->root)
    seen.whole.before = seen.focus.before = NO_INDEX;
  // A function's dump numbers its metadata afresh, and leaves out the definitions.
  else if (s->syntax == DIFF_LLVM && s->root && !s->guessing)
    seen.focus =
        (Transition){without_metadata(s->log, whole.before), without_metadata(s->log, whole.after)};
  *s = (Splicer){s->log,
                 s->scratch,
                 s->syntax,
                 s->guessing,
                 s->time,
                 .whole = dump,
                 .current = whole.after,
                 .whole_is_guess = s->guessing};
  return seen;
}

// Returns the snapshot of the unit as it was; NO_INDEX if that was a guess.
static SnapshotId take_out(Splicer *s, Node *old) {
  bool is_dump = !retire(s, old, 0) && old->unit == old->dump->units.items;
  if (old->is_guess)
    return NO_INDEX;
  return is_dump ? old->dump->snapshot
                 : snapshot_add(s->log, (Snapshot){s->syntax, .node = old, .time = s->time});
}

static Sighting see_part(Splicer *s, const Dump *dump) {
  SnapshotId before = s->guessing ? NO_INDEX : current_state(s);
  if (s->whole && !s->root)
    s->root = add_nodes(s, s->whole, s->whole_is_guess);
  uint32_t found = look_up(s, &s->by_identity, identity_of(s->scratch, dump->units.items));
  if (found >= AMBIGUOUS)
    found = look_up(s, &s->by_key, dump->units.items->key);
  if (found == AMBIGUOUS) {
    s->lost_track = true;
    return (Sighting){{before, before}, {NO_INDEX, dump->snapshot}};
  }

  Node *old = found == NO_INDEX ? NULL : s->nodes.items[found];
  Transition focus = {old ? take_out(s, old) : NO_INDEX, dump->snapshot};
  Node *node = add_nodes(s, dump, s->guessing);
  if (old) {
    old->successor = node;
    old->replaced_at = ++s->time;
  } else if (!s->whole || (s->guessing && s->syntax == DIFF_MLIR)) {
    // A borrowed module lacks the functions that were erased before it, as by the inliner.
    VEC_PUSH(s->log->arena, &s->loose, node);
  } else if (!s->guessing) {
    s->lost_track = true;
  }
  s->current = NO_INDEX;
  Transition whole = {focus.before == NO_INDEX ? NO_INDEX : before,
                      s->guessing ? NO_INDEX : current_state(s)};
  return (Sighting){whole, focus};
}

static Sighting see(Splicer *s, const Dump *dump) {
  return dump->is_whole ? see_whole(s, dump) : see_part(s, dump);
}

// Functions that come before any module borrow the first one, each in its earliest form.
static void read_ahead(Splicer *s, Dumps dumps, U32Vec order) {
  uint32_t at = 0;
  while (at < order.count && !(dumps.items[order.items[at]]->is_whole &&
                               dumps.items[order.items[at]]->header.syntax == s->syntax))
    at++;
  s->guessing = true;
  for (at = at < order.count ? at + 1 : 0; at--;) {
    const Dump *dump = dumps.items[order.items[at]];
    if (dump->header.syntax == s->syntax && dump->units.count && !dump_is_loop(dump))
      see(s, dump);
  }
  s->guessing = false;
}

// A loop's blocks cannot be put back into their function, because its values have been renumbered.
// They are compared with the dump next to them, and the next function dump holds their changes.
static Sighting see_loop(const Dump *dump, const Dump *last_loop) {
  bool is_same = last_loop && str_eq(last_loop->header.symbol, dump->header.symbol);
  Transition ir = {is_same ? last_loop->snapshot : NO_INDEX, dump->snapshot};
  return (Sighting){ir, ir};
}

Sighting *splice_dumps(Arena *scratch, PassLog *log, Dumps dumps, U32Vec order) {
  Splicer splicers[DIFF_MACHINE + 1];
  for (DiffSyntax syntax = 0; syntax < COUNT_OF(splicers); syntax++) {
    splicers[syntax] = (Splicer){log, scratch, syntax, .current = NO_INDEX};
    read_ahead(&splicers[syntax], dumps, order);
  }
  Sighting *sightings = ARENA_NEW(scratch, Sighting, dumps.count);
  const Dump *last_loop = NULL; // since the last function
  bool follows_cut = false;
  VEC_EACH (const uint32_t, at, &order) {
    const Dump *dump = dumps.items[*at];
    Sighting seen = {{NO_INDEX, NO_INDEX}, {NO_INDEX, NO_INDEX}};
    if (dump_is_loop(dump)) {
      seen = see_loop(dump, last_loop);
      last_loop = dump;
    } else if (dump->units.count) {
      seen = see(&splicers[dump->header.syntax], dump);
      seen.is_shared = last_loop != NULL;
      last_loop = NULL;
    }
    seen.is_shared |= follows_cut; // what a lost dump would have shown turns up in the next
    follows_cut = dump->is_cut;
    sightings[*at] = seen;
  }
  return sightings;
}
