// Layouts as a picture: a grid with one cell for each element.
#pragma once

#include "base/buf.h"
#include "layout/banks.h"

// A tensor with more elements than 2 to this power is refused.
enum { SVG_MAX_ELEMENT_BITS = 16 };

// A grid is painted by register, lane or warp, or by the bank of an offset, which is "bank".
const char *paint_name(Input paint);

typedef struct {
  Str title, caption;
  const Layout *layout;
  // Shared memory is always painted by bank, and tensor memory by the warp that reaches its row.
  Input paint;
  unsigned element_bits, banks; // of shared memory, as in Transfer and BankModel
  const BankSimulation *wave;   // optional: outlines its worst wave in shared memory
} SvgPanel;

// The panels, which have one shape, stand side by side. Axes before the last two stack downwards.
void layout_svg(Buf *out, const SvgPanel *panels, unsigned count);
