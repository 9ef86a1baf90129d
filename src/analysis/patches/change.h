// A fix with its place in the user's Python. python/irlens_hook/patching/ turns it into an edit.
#pragma once

#include "analysis/explain/cause/fix.h"
#include "base/map.h"
#include "ir/source.h"

typedef enum {
  EDITS_DEFINITION, // of the kernel
  EDITS_CAUSE,      // the line that makes the value at fault
  EDITS_ACCESSES,   // each of the finding's places
  EDITS_LAUNCHES,   // each line that launched the kernel
} EditSite;

// How a kind of fix becomes an edit.
typedef struct {
  const char *name; // of the Python function
  EditSite site;
  bool is_guarded;  // a test at each launch takes the place of the fix's promise
  bool is_proved;   // it refuses any code whose results the fix could change
  bool edits_calls; // of the helper that holds its line, in the kernel that asked for it
} Editor;

// NULL for a change that only a person can make.
const Editor *editor_of(FixKind kind);

typedef struct {
  Fix fix;
  Frame place;
  uint32_t kernel; // whose finding asked for it
  bool is_checked; // assumptions about parameters, which a test at each launch replaces
} Change;

const Editor *change_editor(const Change *change);

typedef VEC(Change) Changes;

// Adds those that it lacks, and says whether there were any.
bool changes_add(Arena *arena, Changes *changes, Changes more);
// The least safe of them.
Safety changes_safety(Changes changes);
// Phrases as those of fixes_text, one for each kind of change.
StrVec changes_in_words(Arena *arena, Changes changes);
// What they take on trust; empty if nothing.
Str changes_promise(Arena *arena, Changes changes);
