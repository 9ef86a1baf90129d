// Reads the file of scorecards that `check --write-baseline` writes: see query/baseline_json.h.
#pragma once

#include "analysis/scorecard/scorecard.h"

// Raise it when an older irlens would misjudge by the file. Adding a field needs no change.
enum { BASELINE_VERSION = 1 };

// The word for an access that is a buffer op or block IO, or that could be and is not.
const char *baseline_special_word(Vendor vendor, bool is_special);
// "loads", "stores" or "atomics".
const char *baseline_access_key(AccessKind kind);

// Appends its kernels, whose origin is `path`. Returns an error that follows the path, or the zero
// Str. All is in `arena`.
Str baseline_read(Arena *arena, Str path, Str text, Scorecards *cards);
