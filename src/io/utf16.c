#include "io/utf16.h"

#include <errno.h>
#include <iconv.h>

enum { UNIT_BYTES = 2, LONGEST_CHARACTER = 4 };

static void convert(Stream *stream, size_t wanted) {
  Str input = stream_peek(stream->below, LONGEST_CHARACTER + UNIT_BYTES);
  char *from = (char *)input.ptr, *to = buf_reserve(&stream->window, wanted);
  size_t left = input.len, room = wanted;
  bool failed = input.len && iconv(stream->state, &from, &left, &to, &room) == (size_t)-1;
  stream_skip(stream->below, input.len - left);
  stream->window.len += wanted - room;
  if (failed && room == wanted) {
    stream_skip(stream->below, UNIT_BYTES);
    buf_add(&stream->window, S("\xef\xbf\xbd"));
  }
}

static void close_converter(void *converter) {
  iconv_close(converter);
}

Stream *utf16_decode(Stream *below) {
  static const StreamKind kind = {convert, close_converter};
  Str head = stream_peek(below, UNIT_BYTES);
  if (!str_starts(head, S("\xff\xfe")) && !str_starts(head, S("\xfe\xff")))
    return NULL;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter != -1)
    return stream_above(below, &kind, converter);
  warn(below->warnings, "%s: cannot convert from UTF-16: %s", below->name, strerror(errno));
  return NULL;
}
