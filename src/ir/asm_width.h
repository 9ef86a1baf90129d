// How many bits one memory instruction moves for each thread.
#pragma once

#include "ir/asm.h"

// 0 if the instruction does not say.
unsigned asm_access_bits(Isa isa, const AsmStatement *instruction);
