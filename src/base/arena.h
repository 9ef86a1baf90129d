// An arena owns everything of one lifetime and frees it at once. The zero Arena is ready to use.
// One arena serves one thread at a time.
#pragma once

#include "base/alloc.h"
#include "base/str.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
  ArenaChunk *chunks;
  char *next, *end;
  size_t reserved;
} Arena;

// Zeroed memory for `count` items.
void *arena_array(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type, count) ((Type *)arena_array(arena, count, sizeof(Type)))
// Memory that the caller fills.
void *arena_bytes(Arena *arena, size_t size) __attribute__((returns_nonnull));

// These three end their result in a NUL that `len` does not count.
Str arena_str(Arena *arena, Str text);
Str arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
Str arena_vprintf(Arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

// Frees the contents but keeps memory for the next use, which saves its page faults.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
// Moves all that `from` owns into `arena`, and leaves `from` empty.
void arena_adopt(Arena *arena, Arena *from);
