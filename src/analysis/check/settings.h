// The limits and waivers of `irlens check`, from its options and from a file.
#pragma once

#include "analysis/check/waivers.h"
#include "base/figure.h"

typedef enum {
  RULE_MIN_WIDTH,
  RULE_NO_SPILLS,
  RULE_MAX_REGISTERS,
  RULE_MAX_SHARED,
  RULE_BUFFER_OPS, // these two pass over a kernel that is known to be for another vendor
  RULE_BLOCK_IO,
  RULE_NO_BANK_CONFLICTS,
  RULE_TOLERANCE, // these two are for a baseline
  RULE_MAX_SLOWDOWN,
  RULE_COUNT,
} Rule;

typedef struct {
  const char *name;    // of its option, and of its key in a file
  const char *kind;    // by which a waiver names what breaks it
  int64_t least, most; // both 0 for a flag
} RuleInfo;

const RuleInfo *rule_info(Rule rule);

// A rule that is off is unknown, and a flag that is on is 1. The zero CheckLimits asks for nothing.
typedef struct {
  Figure of[RULE_COUNT];
} CheckLimits;

// What differs for some kernels.
typedef struct {
  Str kernels; // a glob
  Frame written;
  CheckLimits limits;
  bool is_set[RULE_COUNT];
} KernelLimits;

typedef struct {
  CheckLimits limits;
  VEC(KernelLimits) kernels; // a later one overrides an earlier
  Exemptions waivers;
  Str baseline; // a path from the current folder; may be empty
} Settings;

// The nearest irlens.toml, or pyproject.toml that mentions irlens, from the current folder up to
// the root of its repository. The zero Str if there is none.
Str settings_find(Arena *arena);
// Returns an error that begins with its position, or the zero Str.
Str settings_read(Arena *arena, Str path, Settings *settings);

CheckLimits settings_for(Arena *arena, const Settings *settings, Str kernel);
