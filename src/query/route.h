// The documents that the web page reads, by route. A report holds them all; the server makes each
// when it is asked for. Each family lives in src/query/route_NAME.c, which defines `route_NAME`,
// and the build lists those files. web/src/data/ describes their contents.
#pragma once

#include "analysis/passes/shelf.h"
#include "io/json_writer.h"
#include "model/memo.h"

// What one page shows.
typedef struct {
  const Model *model;
  U32Vec kernels; // the N of "kernel/N" is an index into the model
  StrVec inputs;  // the paths that the user named
  Str wanted;     // --kernel
  Str start_ir;   // the path given as --input, for pass logs
  unsigned jobs;
  const struct Patches *patches; // may be NULL
  U32Vec compared;               // from `irlens diff`: kernels in pairs, first and second in turn
  U32Vec earlier;                // from `irlens diff`: the kernels of its first input, in order
  bool served;                   // any route may be asked for, not only those that are listed
  Memo *memo; // may be NULL; only for the routes that have no kernel and no parts
  // Under --watch, the kernels that are new or have changed after that edition; else 0 and none.
  uint32_t recent_since;
  U32Vec recent;
  // Set by routes_prepare:
  const Warnings *warnings; // all so far
  const PassLog *log;       // NULL if the model has none
  U32Vec pipelines;         // those of `log` that it shows
  void **states;            // see Route.prepare
} Page;

// Requests run on several threads at once, each with its own arena and warnings.
typedef struct {
  const Page *page;
  Arena *arena;
  Warnings *warnings;
  KernelView *view; // for a route under "kernel/N"
  uint32_t kernel;
  Shelf *shelf; // may be NULL; shared by the requests about one pipeline
} Request;

typedef struct {
  // The route is NAME, or NAME/PART where there are parts. With `per_kernel` it follows
  // "kernel/N/", and an empty name makes it "kernel/N" itself.
  const char *name;
  bool per_kernel;
  // Optional. Runs once before any request; route_state gives its result, which requests share.
  void *(*prepare)(const Page *page, Arena *arena, Warnings *warnings);
  // Optional. Frees what a state holds outside that arena.
  void (*release)(void *state);
  // Optional. A part may hold slashes.
  StrVec (*parts)(const Request *request);
  // Optional. The parts that concern one pipeline, which `parts` leaves out. A report asks for them
  // once for each pipeline, and before `parts`.
  StrVec (*pipeline_parts)(const Request *request, uint32_t pipeline);
  // Optional, for a route of the whole page that asks something of every kernel. A report calls it
  // while it has a kernel's view open, to put the answer in the page's memo.
  void (*keep)(const Request *request);
  // One of these two. The first writes the fields of an object that has no parts and always exists.
  void (*fields)(const Request *request, JsonWriter *json);
  // False, with nothing written, if there is no such document.
  bool (*write)(const Request *request, Str part, JsonWriter *json);
} Route;

static inline bool route_has_parts(const Route *route) {
  return route->parts || route->pipeline_parts;
}

// The index without the rows that a page has had since `recent_since`. Only a server has it, so it
// is not among the others.
extern const Route route_recent;

// NULL past the last.
const Route *route_at(size_t index);
void routes_prepare(Page *page, Arena *arena, Warnings *warnings);
void routes_release(const Page *page);
void *route_state(const Page *page, const Route *route);
Str route_path(const Request *request, const Route *route, Str part);
// Takes a kernel's number from `part`. NO_INDEX unless the page shows that kernel.
uint32_t route_take_kernel(const Page *page, Str *part);
KernelView *route_open_kernel(const Request *request, uint32_t kernel);
// All that the page shows.
KernelSet route_kernels(const Request *request);
// Both append a document, and are false if there is none. This one is of a known route.
bool route_write(const Request *request, const Route *route, Str part, Buf *out);
// This one is at a path such as "kernel/3/stage/ptx".
bool route_answer(const Page *page, Str path, Arena *arena, Warnings *warnings, Buf *out);
