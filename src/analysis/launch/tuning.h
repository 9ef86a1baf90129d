// What Triton's autotuner tried at one call site, and what it chose.
#pragma once

#include "analysis/counts/config.h"
#include "model/stack.h"

typedef struct {
  uint32_t kernel;    // NO_INDEX if the trace has only its timing, as when it failed to build
  Constants settings; // its constants and options, with values as Python prints them
  Str hash;
  Figure registers, spills, shared_bytes;
  uint32_t benchmarks; // launches made to time it
  double milliseconds; // the median; NaN if unknown, infinite if it could not run
} TunedConfig;

// One search. The autotuner makes another for each new value of its key.
typedef struct {
  VEC(TunedConfig) configs;
  uint32_t winner; // in `configs`; NO_INDEX if the trace does not tell
  uint32_t runs;   // launches of the winner afterwards
  StrVec varying;  // the names of the settings that differ between configs
  // Only from a Triton that reports its results:
  const Json *result;
  Str key;
  double seconds;  // NaN if unknown
  bool from_cache; // the autotuner read its choice from disk
  bool untimed;    // `irlens run --target` ran nothing, so the winner is arbitrary
} Tuning;

typedef struct {
  Str name;     // of the kernel
  Stack caller; // the frames above the autotuner
  Figure rank;
  VEC(Tuning) tunings; // in order of time
} SiteTunings;

// The indices of the model's tuning sites where any of these kernels had a rival, rising.
U32Vec tuning_sites_of(Arena *arena, const Model *model, U32Vec kernels);
SiteTunings tunings_at(Arena *arena, const Model *model, uint32_t index, Warnings *warnings);
// The value of a setting; the zero Str if the config has none of that name.
Str tuned_setting(const TunedConfig *config, Str name);

typedef enum { EVENT_COMPILE, EVENT_LAUNCH, EVENT_RESULT } EventKind;

typedef struct {
  const TraceRecord *record;
  uint32_t kernel; // NO_INDEX for a result
  EventKind kind;
} SiteEvent;

typedef VEC(SiteEvent) SiteEvents;

// Negative if `first` was earlier.
int record_order(const TraceRecord *first, const TraceRecord *second);
// All that came through a site, in order of time.
SiteEvents tuning_events(Arena *arena, const Model *model, uint32_t index);
// The frames above the autotuner in a compile's or a launch's stack.
Stack tuning_caller(Arena *arena, const TraceRecord *record, Warnings *warnings);
