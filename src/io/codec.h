// The decompressors behind Stream, with one interface.
#pragma once

#include "base/str.h"

typedef enum { CODEC_MORE, CODEC_MEMBER_END, CODEC_ERROR } CodecStatus;

typedef struct {
  const char *name;
  Str magic; // begins each member
  void *(*create)(void);
  void (*destroy)(void *state);
  void (*begin_member)(void *state);
  // Drops what it reads from *input. *size is the room at `out` before, and the bytes written
  // after.
  CodecStatus (*step)(void *state, Str *input, char *out, size_t *size);
} Codec;

enum { CODEC_MAGIC_BYTES = 4 };

// The codec whose member begins at `bytes`, or NULL.
const Codec *codec_for(Str bytes);
