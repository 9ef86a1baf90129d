// What could not be read, and where. The zero Warnings is empty. A list serves one thread:
// parallel work gives each task its own and merges them in task order, so that the result does
// not depend on the number of threads.
#pragma once

#include "base/map.h"

typedef struct {
  Arena arena;
  Interner messages; // `messages.texts` is the list; a repeated message is kept once
  Interner losses;   // the same without the harmless ones
} Warnings;

// Start the message with its position, as in "trace.ndjson:12: ...".
void warn(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);
// For what leaves every kernel's code whole. Any other warning means that something went unjudged.
void warn_harmless(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);
// Makes harmless all losses but the first `kept`.
void warnings_forgive(Warnings *warnings, uint32_t kept);
void warnings_append(Warnings *warnings, const Warnings *from);
// The same, and frees `from`.
void warnings_merge(Warnings *warnings, Warnings *from);
void warnings_free(Warnings *warnings);
