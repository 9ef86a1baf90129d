// A kernel's compile options, as keyword arguments.
//
// Triton's metadata holds them among its results, and each release has others. So the script gets
// all that may be one, and asks the Triton that runs it which are.
#pragma once

#include "base/buf.h"
#include "reproduce/definitions.h"

// One on each line. Those named in `taken` are left out.
void write_options(Definitions *all, Buf *out, const Interner *taken);
