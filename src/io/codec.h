// gzip and zstd, whose files may have many members.
#pragma once

#include "io/stream.h"

// Takes `below` and gives its bytes decompressed, if they are one of these. Else NULL.
// A damaged member is reported, ends in a newline, and costs nothing but itself.
Stream *codec_decompress(Stream *below);
