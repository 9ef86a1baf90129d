// What each async copy does on its shared side: how wide its stores are, and their bank conflicts.
#pragma once

#include "analysis/layouts/types.h"

typedef struct {
  OpId op;
  bool in_loop;
  const LaidType *addresses, *shared; // either may be NULL
  // Their width is the lesser of what global memory and the buffer allow.
  BankSimulation stores;
  unsigned shared_bits; // what the buffer alone allows; 0 if it sets no limit, or is unknown
} AsyncCopy;

typedef VEC(AsyncCopy) AsyncCopies;

// Kept on the view. In text order. Copies by TMA are not made by threads, and are left out.
AsyncCopies async_copies_of(KernelView *view);
