#include "base/base64.h"

Str base64(Arena *arena, Str bytes) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t length = (bytes.len + 2) / 3 * 4;
  char *text = arena_bytes(arena, length), *out = text;
  const unsigned char *in = (const unsigned char *)bytes.ptr;
  for (size_t at = 0; at < bytes.len; at += 3, out += 4) {
    size_t left = bytes.len - at;
    unsigned group = (unsigned)in[at] << 16 | (left > 1 ? (unsigned)in[at + 1] << 8 : 0) |
                     (left > 2 ? in[at + 2] : 0);
    out[0] = digits[group >> 18];
    out[1] = digits[group >> 12 & 63];
    out[2] = (char)(left > 1 ? digits[group >> 6 & 63] : '=');
    out[3] = (char)(left > 2 ? digits[group & 63] : '=');
  }
  return (Str){text, length};
}
