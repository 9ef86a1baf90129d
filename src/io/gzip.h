// Writes gzip.
#pragma once

#include "base/buf.h"

// Appends `bytes` to `out` as one member.
void gzip_append(Buf *out, Str bytes);
