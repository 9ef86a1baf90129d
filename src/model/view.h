// One kernel, open for reading. Each part is loaded and parsed when first asked for, into the
// view's arena. A view serves one thread; several views of one model may be open at once.
#pragma once

#include "ir/mlir.h"
#include "ir/source.h"
#include "model/launch.h"
#include "model/model.h"

typedef struct KernelView KernelView;

KernelView *view_open(Arena *arena, const Model *model, const Kernel *kernel, Warnings *warnings);

const Kernel *view_kernel(const KernelView *view);
Arena *view_arena(const KernelView *view);
const Model *view_model(const KernelView *view);
Warnings *view_warnings(const KernelView *view);
// Warns of something at a line of a stage, naming the file that holds it.
void view_warn(KernelView *view, Stage stage, uint32_t line, const char *message);

// The zero Str where the kernel lacks the stage, or it cannot be read.
Str view_text(KernelView *view, Stage stage);
// NULL unless the stage is there and is MLIR.
const MlirModule *view_module(KernelView *view, Stage stage);
// NULL unless the stage is there and is text.
const SourceMap *view_map(KernelView *view, Stage stage);
// NULL without metadata.
const Json *view_metadata(KernelView *view);

// A report may ask about each of thousands of kernels, so this reads a few launches, evenly spread.
typedef VEC(Launch) Launches;
const Launches *view_launch_sample(KernelView *view);

// A fact is worked out once for each stage, when it is first asked for, and kept under the function
// that finds it. One that is about no stage in particular takes STAGE_COUNT.
typedef const void *FactFinder(KernelView *view, Stage stage);
const void *view_fact(KernelView *view, FactFinder *find, Stage stage);

// Where the kernel's function is defined; `file` is empty if nothing says.
Frame view_definition(KernelView *view);
// Every file that a location names, the kernel's own first.
const Interner *view_files(KernelView *view);
// The text of a frame's line without its indent, or the zero Str. `frame` may be NULL. There is
// more in view_python.h.
Str view_python_line(KernelView *view, const Frame *frame);
