#include "base/warnings.h"

#include "base/buf.h"

static void add(Warnings *warnings, Str message, bool is_harmless) {
  intern(&warnings->arena, &warnings->messages, message);
  if (!is_harmless)
    intern(&warnings->arena, &warnings->losses, message);
}

PRINTF_LIKE(3, 0)
static void add_formatted(Warnings *warnings, bool is_harmless, const char *format, va_list args) {
  Buf message = {0};
  buf_vprintf(&message, format, args);
  add(warnings, buf_str(&message), is_harmless);
  buf_free(&message);
}

void warn(Warnings *warnings, const char *format, ...) {
  va_list args;
  va_start(args, format);
  add_formatted(warnings, false, format, args);
  va_end(args);
}

void warn_harmless(Warnings *warnings, const char *format, ...) {
  va_list args;
  va_start(args, format);
  add_formatted(warnings, true, format, args);
  va_end(args);
}

void warnings_forgive(Warnings *warnings, uint32_t kept) {
  StrVec losses = warnings->losses.texts;
  if (kept >= losses.count)
    return;
  warnings->losses = (Interner){0};
  for (uint32_t i = 0; i < kept; i++)
    intern(&warnings->arena, &warnings->losses, losses.items[i]);
}

void warnings_append(Warnings *warnings, const Warnings *from) {
  VEC_EACH (const Str, message, &from->messages.texts)
    add(warnings, *message, map_get(&from->losses.ids, *message) == NO_INDEX);
}

void warnings_merge(Warnings *warnings, Warnings *from) {
  warnings_append(warnings, from);
  warnings_free(from);
}

void warnings_free(Warnings *warnings) {
  arena_free(&warnings->arena);
  *warnings = (Warnings){0};
}
