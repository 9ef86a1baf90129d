// Classes of characters that several readers share, for str_take_while.
#pragma once

#include "base/alloc.h"
#include "base/bytes.h"
#include "base/str.h"

static inline bool char_is_blank(char c) {
  return c == ' ';
}
static inline bool char_is_not_space(char c) {
  return !char_is_space(c);
}
// Of "num-warps".
static inline bool char_is_dashed(char c) {
  return char_is_word(c) || c == '-';
}
// Of "tt.load".
static inline bool char_is_dotted(char c) {
  return char_is_word(c) || c == '.';
}
// Of "$L__BB0_1" and ".LBB0_1".
static inline bool char_is_symbol(char c) {
  // One entry for each ASCII character, 32 to a row.
  static const char is_symbol[256] = "                                "
                                     "    $         . 0123456789      "
                                     " ABCDEFGHIJKLMNOPQRSTUVWXYZ    _"
                                     " abcdefghijklmnopqrstuvwxyz     ";
  return is_symbol[(unsigned char)c] > ' ';
}

// False for the empty text.
static inline bool str_is_all(Str s, bool (*test)(char)) {
  return str_take_while(&s, test).len && !s.len;
}

// How far `text` is printable ASCII other than the two stops, which may be 0. Most output is IR
// with nothing to escape, so it is passed 16 bytes at a time.
static inline size_t str_plain_length(Str text, char stop, char other_stop) {
  size_t at = 0;
  for (; at < text.len && text.len >= sizeof(Bytes); at += sizeof(Bytes)) {
    size_t start = MIN(at, text.len - sizeof(Bytes));
    Bytes c = bytes_at(text.ptr + start);
    unsigned plain = bytes_first((Bytes)((c < ' ') | (c >= 0x7f) | (c == (unsigned char)stop) |
                                         (c == (unsigned char)other_stop)));
    if (plain < sizeof c)
      return start + plain;
  }
  for (; at < text.len; at++) {
    char c = text.ptr[at];
    if (c < ' ' || c >= 0x7f || c == stop || c == other_stop)
      return at;
  }
  return text.len;
}
