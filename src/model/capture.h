// The folder that `irlens run` writes, which docs/capture.md lays out. Its traces, stages and logs
// are read like any others; this adds what only a capture has.
//
// The trace has one launch for each config that the autotuner tries, and adds to TritonParse's:
//   compilation
//     metadata.src_signature   each argument's Triton type
//     metadata.src_scope       by file and name, the constants and helpers as they were compiled
//     metadata.src_names       likewise, each import's origin, and the values that defaults name
//     metadata.src_hash_order, src_hash_doubts, src_attrs_text
//                              what `reproduce` needs to reach the same hash, and why it might not
//     provenance               toolchain {triton, llvm, ptxas}; gpu_name and gpu_multiprocessors of
//                              a real card; generated {by, backward, ops, lines}, or null
//   launch
//     executed                 false under --target
//     of a tensor              storage_bytes and storage_offset_bytes, of its whole allocation
//     of a tuple, a function   items and fields; name, file and line
//     of other values          constexpr, class, members, elements, base_dtype
//   launch_repeats
//     launches                 the timestamp of each earlier launch that was made again, from the
//                              same line with the same arguments. A crash loses up to 1,000
//   autotune
//     timed                    false under --target, where best_config and the timings are null
//     configs_hashes           each config's kernel; null if it did not compile or fit
#pragma once

#include "model/model.h"

// Raise it when an older irlens would misread the folder. Adding a file or a field needs no change.
enum { CAPTURE_VERSION = 2 };
#define CAPTURE_VERSION_KEY "irlens_capture"
// How the program ended: null until it has, and absent from the first release's captures.
#define CAPTURE_END_KEY "ended"

#define CAPTURE_MANIFEST "capture.json"
#define CAPTURE_PROCESSES "processes"
#define CAPTURE_SOURCES "sources"
#define CAPTURE_REPORT "report.html"
#define CAPTURE_SCRATCH ".scratch" // only during the run
// A run that has yet to take an earlier capture's place.
#define CAPTURE_NEXT CAPTURE_SCRATCH "/next"
#define CAPTURE_WARNINGS "warnings.txt" // in the folder of a process
// In the folder of a process, as beside a trace of TritonParse's: XX/HASH.bin for each.
#define CAPTURE_TENSORS "saved_tensors"
#define CAPTURE_PASS_LOG "passes.log" // in the folder of a compile
// In the folder of a compile that did not finish: the error, or nothing if its process ended.
#define CAPTURE_FAILURE "failure.txt"

// Unknown unless `folder` is a capture.
Figure capture_version(Arena *arena, const Members *members, Str folder);

typedef enum {
  CAPTURE_IS_EMPTY,
  CAPTURE_HAS_NOTES,  // on what could not be recorded or compiled
  CAPTURE_HAS_STAGES, // of a compile that did not finish
  CAPTURE_HAS_KERNEL,
} CaptureProgress;

CaptureProgress capture_progress(Arena *arena, const Members *members, Str folder);
// What to read in place of `folder`: a run that is under way there, or was killed, once it has a
// kernel. Else `folder` itself.
Str capture_current(Arena *arena, const Members *members, Str folder);
// Whether a file's name is that of a trace that the hook wrote.
bool capture_is_trace(Str name);

// If `folder` is a capture, lets `model` find its Python files and returns true. It warns unless
// the program ran to its end.
bool capture_open(Model *model, Str folder);
// The same for the capture that holds `path`, a file or folder within it.
bool capture_open_around(Model *model, Str path);

// Whether this entry of a capture's top folder holds nothing to index.
bool capture_skips(Str name);
// The text of its manifest, or of a note. The zero Str if there is none.
Str capture_read_small(Arena *arena, const Members *members, Str path);
