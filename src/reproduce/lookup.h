// Finds the definition that a name in a kernel's Python stands for, in whichever file it is.
#pragma once

#include "reproduce/definitions.h"

// Of helpers that call helpers, and of names that modules pass on.
enum { LOOKUP_MAX_DEPTH = 100 };

// Follows imports to a definition or to a trusted import. It takes from *dotted the names that
// led there, and leaves the attributes.
Found lookup_name(Definitions *all, const PythonModule *module, Str *dotted);
// In the files that the IR names: for `from x import *`, and where the imports are not at hand.
Found lookup_in_located(Definitions *all, Str name);
// `info` is what `irlens run` recorded of it.
Found lookup_recorded_function(Definitions *all, const Json *info);
// Whether a script may import a module, and need not copy from it.
bool lookup_is_trusted(Str module);
// Read once, at first use.
const PythonModule *lookup_module(Definitions *all, Str path);
// The dotted path of `name` in `module`.
Str lookup_submodule(Arena *arena, Str module, Str name);

// Whether the hook recorded how the kernel was hashed.
static inline bool lookup_has_hashing(const Definitions *all) {
  return json_get(all->metadata, "src_hash_order");
}
