// Turns changes into edits, with python/irlens_hook/patching/. It works on copies of the files.
#pragma once

#include "fix/workshop.h"

typedef struct {
  Str recorded;       // its path in the capture
  Str original, copy; // the file as the patcher read it, and with the edits
  U32Vec origins;     // of each line of the copy, from 1
  PatchedFile file;   // without its texts
} EditedFile;

typedef struct {
  Changes changes;
  // The patcher fills in the rest.
  Str refusal; // why they cannot be made; else empty
  Str diff;
  bool is_guarded;  // an option is set only for the constants that were recorded
  bool is_outdated; // a file has changed since the capture
  VEC(EditedFile) files;
  Str json; // for a ReplayJob
} Edit;

typedef VEC(Edit *) Edits;

// Chooses the root of the diffs for all the remedies that may be tried.
void patcher_choose_root(Workshop *shop, Complaints complaints);
void patcher_run(Workshop *shop, Edits edits);
// The line of the user's file that a line of a copy stands for. It takes the Edit untyped, to serve
// standing_relocate.
Frame edit_origin(const void *edit, Frame frame);
