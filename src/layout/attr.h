// Triton's layout attributes, such as `#ttg.blocked<{...}>`, in each spelling since Triton 3.1.
// An attribute is a recipe: it becomes a Layout once it is given a shape.
//
//   Layout layout;
//   const LayoutAttr *attr = layout_attr_parse(arena, module, type->encoding, NULL);
//   if (attr && layout_of_type(arena, attr, type, rules, &layout, NULL))
//     run = layout_contiguity(&layout, layout_order(&layout).axes[0]);
#pragma once

#include "base/figure.h"
#include "ir/mlir_type.h"
#include "layout/layout.h"
#include "target/release.h"

typedef struct LayoutAttr LayoutAttr;

typedef struct {
  Str message;
  Str at; // the part of the attribute's text that is at fault; the zero Str if it is the shape
} LayoutError;

// In all of these `module`, which resolves aliases, and `error` may be NULL.

// NULL on error. The result points into `text` and the module's.
const LayoutAttr *layout_attr_parse(Arena *arena, const MlirModule *module, Str text,
                                    LayoutError *error);
// Whether `text` begins with the name of a layout family, whatever follows.
bool layout_attr_is_known(const MlirModule *module, Str text);

// Reads the rank, the shape and the element of `tensor`. The layout holds every element.
bool layout_build(Arena *arena, const LayoutAttr *attr, const MlirType *tensor, Layout *layout,
                  LayoutError *error);
// The same for any type, as one release builds it. That of a memdesc covers one buffer.
bool layout_of_type(Arena *arena, const LayoutAttr *attr, const MlirType *type, const Rules *rules,
                    Layout *layout, LayoutError *error);
// What that builds for: a memdesc's allocated shape without the axis that counts buffers,
// and for a descriptor the smallest buffer that it can fill.
MlirType layout_attr_tile(const LayoutAttr *attr, const MlirType *type);

// As the Triton that reads this spelling prints it: fields in order, defaults left out, aliases
// written out.
Str layout_attr_text(Arena *arena, const LayoutAttr *attr);
// In the newest spelling and without the dialect, such as "swizzled_shared".
const char *layout_attr_family(const LayoutAttr *attr);
// Whether a family by that name is how a matrix unit leaves its result.
bool layout_family_is_dot_result(Str family);
Storage layout_attr_storage(const LayoutAttr *attr);
// Of a slice, a dot operand or a partitioned layout; otherwise NULL.
const LayoutAttr *layout_attr_parent(const LayoutAttr *attr);
// A field by Triton's name for it, such as "kWidth", or item `index` of a list such as
// "sizePerThread". `index` is 0 for a number or a flag. Unknown where it is not written.
Figure layout_attr_number(const LayoutAttr *attr, const char *field, unsigned index);
