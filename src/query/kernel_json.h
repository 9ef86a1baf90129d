// A kernel's figures as JSON: KernelSummary and KernelDetail in web/src/data/kernel.ts.
// Each function writes fields of the object being written.
#pragma once

#include "analysis/counts/profile.h"
#include "analysis/launch/measured.h"
#include "io/json_writer.h"
#include "model/memo.h"

typedef enum {
  KERNEL_SUMMARY, // for the page's table
  KERNEL_COUNTS,  // and "counts"
  KERNEL_DETAIL,  // and op classes, lines that stayed global, loops and dots
} KernelDepth;

void json_kernel_fields(JsonWriter *json, KernelView *view, uint32_t id, KernelDepth depth);
// The field "kernels", with the times of measured_json.h if there is a profile. `times` may be
// NULL. So may `memo`, which must serve only one depth.
void json_kernels(JsonWriter *json, KernelSet set, Memo *memo, const Measurements *times,
                  KernelDepth depth);
// Puts in the memo what json_kernels needs of one kernel.
void json_kernels_keep(KernelView *view, Memo *memo, KernelDepth depth);
