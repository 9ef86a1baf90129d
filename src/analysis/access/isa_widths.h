// The widths of the instructions that each access of the Python became.
#pragma once

#include "analysis/access/access.h"
#include "model/view.h"

typedef struct {
  U32Vec widths; // distinct, in bits
  bool has_swap; // a compare-and-swap
} IsaSite;

// Zero if no instruction has the access's source.
IsaSite isa_site(KernelView *view, const Access *access);
// Whether AMD's scalar unit loads this access. It also loads the kernel's arguments, under any
// source, so this only confirms the width of the element.
bool isa_has_scalar_load(KernelView *view, const Access *access);
