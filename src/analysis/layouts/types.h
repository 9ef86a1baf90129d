// The types in one kernel's TTGIR that carry a layout. Each is built once, however often it is
// used.
#pragma once

#include "layout/advice.h"
#include "layout/attr.h"
#include "layout/convert.h"
#include "model/view_target.h"

typedef struct {
  uint32_t index;         // in order of first use
  MlirType type;          // as written
  const LayoutAttr *attr; // NULL if it could not be read
  const Layout *layout;   // NULL if it could not be built; then see `error`
  Str error;
  unsigned element_bits; // as Transfer takes them; 0 if unknown
} LaidType;

// Everything is in the view's arena.
typedef struct {
  KernelView *view;
  Arena *arena;
  const MlirModule *module; // NULL without TTGIR; the analyses then find nothing
  BankModel banks;

  const Rules *rules;
  bool follows_known_rules; // its compiler sizes scratch buffers as convert.h does
  VEC(LaidType *) types;
  Map by_key;
} KernelLayouts;

// Kept on the view.
KernelLayouts *kernel_layouts(KernelView *view);
// For IR outside a kernel, which it leaves as it is. Without a view, it answers nothing about
// sources.
KernelLayouts *module_layouts(Arena *arena, const MlirModule *shared);

// These give NULL for a type that has no layout.
const LaidType *laid_type(KernelLayouts *layouts, const MlirType *type);
const LaidType *laid_value(KernelLayouts *layouts, ValueId value);
const LaidType *laid_operand(KernelLayouts *layouts, OpId op, uint32_t index);

// NULL unless `laid`, which may be NULL, has a layout in that storage and a known element.
const Layout *laid_in(const LaidType *laid, Storage storage);

Source laid_op_source(const KernelLayouts *layouts, OpId op);
// Such as "128x64xf16". For a memdesc, with `of_buffer`, the shape that its layout covers.
Str laid_shape_text(Arena *arena, const LaidType *laid, bool of_buffer);
// An alias such as "#blocked1", or else a short form such as "slice 1 of #blocked1".
Str laid_name(const KernelLayouts *layouts, const LaidType *laid);
// The attribute with its aliases written out.
Str laid_attr_text(const KernelLayouts *layouts, const LaidType *laid);
