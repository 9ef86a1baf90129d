// Str: a view of bytes that someone else owns. It need not end in NUL. The zero Str is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const char *ptr;
  size_t len;
} Str;

#define S(literal) ((Str){"" literal, sizeof(literal) - 1})
// For static tables, where a compound literal is not a constant.
#define S_INIT(literal)                                                                            \
  { "" literal, sizeof(literal) - 1 }
// The arguments for "%.*s".
#define STR_ARG(s) (int)(s).len, ((s).len ? (s).ptr : "")
// The bytes of a variable or an array, as a key or for a hash. It must have no padding.
#define BYTES_OF(object) ((Str){(const char *)&(object), sizeof(object)})
#define STR_NONE SIZE_MAX

// ASCII only, whatever the locale.
static inline bool char_is_digit(char c) {
  return c >= '0' && c <= '9';
}
static inline bool char_is_lower(char c) {
  return c >= 'a' && c <= 'z';
}
static inline bool char_is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}
static inline bool char_is_alpha(char c) {
  return char_is_lower(c) || char_is_upper(c);
}
static inline bool char_is_word(char c) {
  return char_is_alpha(c) || char_is_digit(c) || c == '_';
}
static inline bool char_is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}
// The value of a hexadecimal digit, or -1.
int char_hex_value(char c);

static inline Str str_of(const char *text) {
  return (Str){text, text ? strlen(text) : 0};
}
static inline Str str_between(const char *begin, const char *end) {
  return (Str){begin, (size_t)(end - begin)};
}
static inline const char *str_end(Str s) {
  return s.len ? s.ptr + s.len : s.ptr;
}
static inline Str str_or(Str first, Str second) {
  return first.len ? first : second;
}
// Both clamp `count` to the length.
static inline Str str_head(Str s, size_t count) {
  return (Str){s.ptr, count < s.len ? count : s.len};
}
static inline Str str_drop(Str s, size_t count) {
  count = count < s.len ? count : s.len;
  return count ? (Str){s.ptr + count, s.len - count} : s;
}

static inline bool str_eq(Str a, Str b) {
  return a.len == b.len && (!a.len || memcmp(a.ptr, b.ptr, a.len) == 0);
}
static inline bool str_starts(Str s, Str prefix) {
  return str_eq(str_head(s, prefix.len), prefix);
}
bool str_is_any(Str s, const Str *words, size_t count);
bool str_starts_any(Str s, const Str *prefixes, size_t count);
bool str_contains_any(Str s, const Str *needles, size_t count);
static inline bool str_ends(Str s, Str suffix) {
  return s.len >= suffix.len && str_eq(str_drop(s, s.len - suffix.len), suffix);
}
// Removes `prefix` from *s if it is there.
static inline bool str_eat(Str *s, Str prefix) {
  if (!str_starts(*s, prefix))
    return false;
  *s = str_drop(*s, prefix.len);
  return true;
}
// Removes `suffix` from *s if it is there.
static inline bool str_eat_end(Str *s, Str suffix) {
  bool is_there = str_ends(*s, suffix);
  s->len -= is_there ? suffix.len : 0;
  return is_there;
}
int str_compare(Str a, Str b);
uint64_t str_hash(Str s);

// These return an offset, or STR_NONE.
size_t str_find(Str s, Str needle);
size_t str_find_char(Str s, char c);
size_t str_find_last_char(Str s, char c);
static inline bool str_contains(Str s, Str needle) {
  return str_find(s, needle) != STR_NONE;
}
size_t str_count_char(Str s, char c);

Str str_trim(Str s);
Str str_trim_left(Str s);
Str str_trim_right(Str s);
// What follows the first `needle`; the zero Str (null `ptr`) if there is none.
Str str_after(Str s, Str needle);
// What precedes the first `c`, or all of `s`.
Str str_before(Str s, char c);

// Takes the text up to the next `separator` from *rest, and drops the separator.
// False once *rest is empty.
bool str_next(Str *rest, char separator, Str *piece);
static inline bool str_next_line(Str *rest, Str *line) {
  return str_next(rest, '\n', line);
}
// Takes the longest prefix whose characters all pass `test`.
static inline Str str_take_while(Str *rest, bool (*test)(char)) {
  size_t count = 0;
  while (count < rest->len && test(rest->ptr[count]))
    count++;
  Str taken = {rest->ptr, count};
  *rest = str_drop(*rest, count);
  return taken;
}
// Skips white space, then takes a decimal integer. False, with nothing taken, if there is none
// or it overflows.
bool str_take_i64(Str *rest, int64_t *value);
bool str_take_u32(Str *rest, uint32_t *value);
// The whole of `s` must be the integer.
bool str_to_i64(Str s, int64_t *value);

// The length of the valid UTF-8 sequence that starts `s`, or 0.
size_t str_utf8_length(Str s);
