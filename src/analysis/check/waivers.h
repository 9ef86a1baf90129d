// What the user lets off: by `--ignore`, in a file of settings, or with a comment in the Python.
#pragma once

#include "analysis/findings/exemptions.h"
#include "model/view.h"

// Takes FILE:N, a kind or a cause, a kernel's name or a glob, or KERNEL:KIND. `kernels` is a glob
// that it holds for, and may be empty. False if `text` is none of those.
bool waivers_add(Arena *arena, Exemptions *waivers, Str text, Str kernels, Frame written);
bool glob_matches(Arena *arena, Str glob, Str name);

// Those that hold for a kernel of this name, in `arena`.
Exemptions waivers_for(Arena *arena, const Exemptions *waivers, Str name);
// The same, with each `# irlens: ignore[KIND, ...]` in the kernel and its helpers. One holds for
// its statement, and on a `def` for that function.
Exemptions waivers_of_kernel(Arena *arena, const Exemptions *waivers, KernelView *view);

// Of a list that may repeat a waiver, one for each that was never used.
Exemptions waivers_unused(Arena *arena, const Exemptions *all);
