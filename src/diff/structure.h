// Coarser meanings of a text, for asking what caused a difference and not whether there is one.
#pragma once

#include "diff/text.h"

// Equal for two texts with the same ops and layouts. A module's own attributes never count. With
// `across_releases` nor do an op's, which releases add and respell, except for constants,
// predicates, a dot's precision, and what is known of a function's arguments.
uint64_t diff_structure(const DiffText *text, bool across_releases);
// The meaning of one function, or of the whole text if that is not MLIR. 0 unless just one has
// that name.
uint64_t diff_symbol_meaning(const DiffText *text, Str symbol);
