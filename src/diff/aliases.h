// MLIR's aliases and LLVM's metadata and attribute groups, as what they stand for.
#pragma once

#include "base/buf.h"
#include "base/map.h"

typedef enum { ALIAS_NEW, ALIAS_OPEN, ALIAS_DONE } AliasState;

typedef struct {
  Str name;    // with its `#` or `!`
  Str value;   // of a location, without `loc(` and `)`
  Str meaning; // optional: another spelling of the value, to compare in its place
  Str text;    // the whole definition
  uint32_t number;
  bool is_location; // stands for nothing, except inside another location
  bool is_distinct; // differs from every other, even from one with the same value
  // Set by aliases_expand:
  AliasState state;
  uint32_t depth; // while it is open
  Str expansion;  // its value with every alias replaced; a hash of that if it is long
  uint64_t hash;
  uint64_t origin; // of a location: see Place
  uint32_t shown;  // for the builder: its place among the definitions shown, plus one
} Alias;

// Set `arena`, and leave the rest zero.
typedef struct {
  Arena *arena;
  VEC(Alias) all;
  Map by_name;
  Map twins; // how many distinct aliases have had each expansion
} Aliases;

// Replaces an earlier one of the same name. Add them all before the first lookup.
void aliases_add(Aliases *aliases, Alias alias);
// The alias with this name, expanded; NULL if there is none.
Alias *aliases_expand(Aliases *aliases, Str name);

// Hashes of a location, however it is split into aliases. Both are 0 if it names no file.
typedef struct {
  uint64_t whole;
  uint64_t origin; // its first line and column, which inlining keeps
} Place;

Place aliases_place(Aliases *aliases, Str text);

// Takes the text up to the end of the next `#name` or `!name` outside strings.
bool alias_next_mention(Str *rest, Str *name);
// The name that begins at `text`: its sigil, and the characters of a name after it.
Str sigil_name(Str text);
// The string that begins at `text`, with its quotes; all of `text` if it is not closed.
Str quoted_string(Str text);
