// Classes of characters that several readers share, for str_take_while.
#pragma once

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
