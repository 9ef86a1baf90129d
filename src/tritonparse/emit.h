// What the writers of the parsed format's events share.
#pragma once

#include "io/gzip.h"
#include "io/json_writer.h"
#include "tritonparse/plan.h"
#include "tritonparse/procedures.h"

// One task's output.
typedef struct {
  const Model *model;
  const Plan *plan;
  const PlannedRank *rank;
  const Procedures *procedures;
  Arena *arena;
  Warnings *warnings;
  Deflater deflater;
  JsonWriter json; // into the deflater
  StrVec losses;   // for a compilation to record
} Emitter;

void emit_begin(Emitter *out, const char *event_type);
// `occurrence` may be NO_INDEX.
void emit_end(Emitter *out, uint32_t occurrence);
// A member as it was read. It must come from tidy_record. An item of a list is left out.
void emit_member(JsonWriter *json, const Json *member);
// The same for all members but those whose keys are among `except`, which spaces separate.
void emit_members(JsonWriter *json, const Json *object, const char *except);

// In 16 hexadecimal digits.
Str hash_text(Arena *arena, uint64_t hash);

enum { ANY_LENGTH = 0, LAUNCH_STRING_LIMIT = 4096 };

// Reads a record as compact JSON on one line, with null for a bare NaN, and with a note in place
// of any string that is longer than `string_limit`. Its stack has no children, and no callers'
// text unless that may be shown. What an earlier parse added is left out. NULL if it is unreadable.
const Json *tidy_record(Arena *arena, const Emitter *out, const TraceRecord *record,
                        size_t string_limit);

// compilation.c
void emit_compilation(Emitter *out, const PlannedKernel *planned, KernelView *view);
// The hash, or for a kernel without metadata one made from its IR.
Str emitted_hash(KernelView *view);
// python_source.c: the field "python_source", cut down from `recorded` or, if that is NULL, from
// the kernel's file. False, with nothing written, if there is none.
bool emit_python_source(JsonWriter *json, KernelView *view, const Json *recorded);
// mappings.c: the field "source_mappings".
void emit_mappings(Emitter *out, KernelView *view);
// ir_analysis.c
void emit_ir_analysis(Emitter *out, KernelView *view);
// launches.c: the launches, then `ir_analysis`, `roofline` and `launch_diff`.
void emit_launches(Emitter *out, const PlannedKernel *planned, KernelView *view);
// The same for two launches that differ at most in process, time and function handle.
Str launch_group(Arena *arena, const Json *launch);
// autotune.c: `autotune_analysis` for each of the file's sites, and `autotune_summary`.
void emit_autotuning(Emitter *out, const PlannedFile *file);
