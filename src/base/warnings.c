#include "base/warnings.h"

#include "base/buf.h"

void warn(Warnings *warnings, const char *format, ...) {
  Buf message = {0};
  va_list args;
  va_start(args, format);
  buf_vprintf(&message, format, args);
  va_end(args);
  intern(&warnings->arena, &warnings->messages, buf_str(&message));
  buf_free(&message);
}

void warnings_merge(Warnings *warnings, Warnings *from) {
  VEC_EACH (Str, message, &from->messages.texts)
    intern(&warnings->arena, &warnings->messages, *message);
  warnings_free(from);
}

void warnings_free(Warnings *warnings) {
  arena_free(&warnings->arena);
  *warnings = (Warnings){0};
}
