// Builds a DiffText. Each syntax's reader walks its lines, and points out from left to right the
// parts that are not to be taken literally.
#pragma once

#include "diff/aliases.h"
#include "diff/text.h"

typedef struct {
  Arena *arena;
  Arena scratch; // for the readers too; freed by builder_finish
  DiffText *text;
  Aliases aliases;
  U32Vec shown_aliases;
  DiffLine line;        // the open one; a reader sets its `op_name`, `op`, `owner` and `family`
  uint32_t definitions; // in it so far
  const char *copied;   // its text up to here is in `shape`
  Buf shape;
  bool after_name; // white space beside a name means nothing
} Builder;

// Makes room for about `lines` lines.
void builder_init(Builder *builder, Arena *arena, DiffSyntax syntax, Str text, size_t lines);
DiffText *builder_finish(Builder *builder);

// Returns the line without the white space around it.
Str builder_begin_line(Builder *builder, Str line, uint32_t number);
// Drops a line of which nothing is left.
void builder_end_line(Builder *builder);

// *id is the reader's record of one name: NO_INDEX until its first mention sets it. A second
// definition counts as a use.
void builder_name(Builder *builder, Str token, uint32_t *id, DiffSpanKind kind);
// False, with nothing done, if no such alias is defined.
bool builder_alias(Builder *builder, Str token);
// Takes `part` as `meaning`, and shows it as it is.
void builder_respell(Builder *builder, Str part, Str meaning);
// Also hides the spaces before it.
void builder_hide(Builder *builder, Str part);

static inline void builder_place(Builder *builder, Place place) {
  builder->line.place = place.whole;
  builder->line.origin = place.origin;
}

// The readers.
void read_mlir(Builder *builder, const MlirModule *module);
void read_llvm(Builder *builder); // and machine code
void read_assembly(Builder *builder);
