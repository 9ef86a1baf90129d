// A layout as triton-tensor-layout prints it.
#pragma once

#include "base/buf.h"
#include "layout/layout.h"

typedef enum { VIEW_TENSOR, VIEW_HARDWARE } TextView;

// A layout with more places than 2 to this power is refused: its text would pass 50 MB.
enum { TEXT_MAX_PLACE_BITS = 22 };

static inline bool layout_text_fits(const Layout *layout) {
  return layout->bases.count <= TEXT_MAX_PLACE_BITS;
}

// The layout must fit. Triton prints neither padding, partitions nor tensor memory: here padding
// shows in the hardware view's offsets, and tensor memory is listed like registers.
void layout_text(Buf *out, const Layout *layout, TextView view);
