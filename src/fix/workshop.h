// What the steps of one `irlens fix` share.
#pragma once

#include "analysis/patches/patch.h"
#include "fix/python.h"
#include "fix/variant.h"

typedef struct {
  Arena *arena;
  KernelSet set;
  Variants variants;
  const char *python;
  Patches *all;   // the result so far
  Str folder;     // temporary
  unsigned steps; // each has a folder in that
  Halt halt;
} Workshop;

static inline Str workshop_next_folder(Workshop *shop) {
  return arena_printf(shop->arena, "%s/%u", shop->folder.ptr, shop->steps++);
}
