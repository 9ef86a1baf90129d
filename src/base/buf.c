#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

void buf_grow(Buf *buf, size_t count) {
  if (count > SIZE_MAX / 4)
    out_of_memory();
  buf->capacity = MAX(MAX(buf->capacity * 2, buf->len + count), 128);
  buf->ptr = xrealloc(buf->ptr, buf->capacity);
}

void buf_repeat(Buf *buf, char c, size_t count) {
  memset(buf_reserve(buf, count), c, count);
  buf->len += count;
}

void buf_add_int(Buf *buf, int64_t value) {
  char digits[20];
  char *at = digits + sizeof digits;
  uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  do
    *--at = (char)('0' + rest % 10);
  while (rest /= 10);
  if (value < 0)
    *--at = '-';
  buf_add(buf, str_between(at, digits + sizeof digits));
}

void buf_vprintf(Buf *buf, const char *format, va_list args) {
  for (size_t room = 128;;) {
    va_list attempt;
    va_copy(attempt, args);
    int length = vsnprintf(buf_reserve(buf, room), room, format, attempt);
    va_end(attempt);
    if (length < 0)
      out_of_memory();
    if ((size_t)length < room) {
      buf->len += (size_t)length;
      return;
    }
    room = (size_t)length + 1;
  }
}

void buf_printf(Buf *buf, const char *format, ...) {
  va_list args;
  va_start(args, format);
  buf_vprintf(buf, format, args);
  va_end(args);
}

void buf_item(Buf *buf, const char *joint, const char *format, ...) {
  buf_add(buf, str_of(buf->len ? joint : ""));
  va_list args;
  va_start(args, format);
  buf_vprintf(buf, format, args);
  va_end(args);
}

Str buf_finish(Buf *buf, Arena *arena) {
  Str text = arena_str(arena, buf_str(buf));
  buf_free(buf);
  return text;
}

void buf_free(Buf *buf) {
  free(buf->ptr);
  *buf = (Buf){0};
}

Str strs_join(Arena *arena, StrVec items, const char *joint) {
  Buf text = {0};
  for (uint32_t i = 0; i < items.count; i++) {
    buf_add(&text, str_of(i ? joint : ""));
    buf_add(&text, items.items[i]);
  }
  return buf_finish(&text, arena);
}
