// A growable run of bytes on the heap, for output and for reading. The zero Buf is empty.
#pragma once

#include "base/vec.h"

typedef struct {
  char *ptr;
  size_t len, capacity;
} Buf;

void buf_grow(Buf *buf, size_t count);
// Makes room for `count` more bytes and returns where they go. The caller then raises `len`.
__attribute__((returns_nonnull)) static inline char *buf_reserve(Buf *buf, size_t count) {
  if (!buf->ptr || count > buf->capacity - buf->len)
    buf_grow(buf, count);
  return buf->ptr + buf->len;
}
static inline void buf_add(Buf *buf, Str text) {
  if (text.len)
    memcpy(buf_reserve(buf, text.len), text.ptr, text.len);
  buf->len += text.len;
}
static inline void buf_add_char(Buf *buf, char c) {
  *buf_reserve(buf, 1) = c;
  buf->len++;
}
void buf_repeat(Buf *buf, char c, size_t count);
void buf_add_int(Buf *buf, int64_t value);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(Buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);
// The next item of a list: `joint` goes before it, unless the buffer is empty.
void buf_item(Buf *buf, const char *joint, const char *format, ...) PRINTF_LIKE(3, 4);

// Good until the next change.
static inline Str buf_str(const Buf *buf) {
  return (Str){buf->ptr, buf->len};
}
// Moves the contents into `arena` and frees the buffer.
Str buf_finish(Buf *buf, Arena *arena);
void buf_free(Buf *buf);
// The items with `joint` between them. It ends in NUL.
Str strs_join(Arena *arena, StrVec items, const char *joint);

// Takes the parts of a long output, in order.
typedef struct {
  void (*add)(void *to, Str part);
  void *to;
} Sink;
