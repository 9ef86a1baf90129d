// The Python that every reproducing script holds.
#pragma once

// Imports PyTorch if it is there.
extern const char script_prelude[];
// Defines `_tensor` and `_Pointer`, and opens the block that holds the launch.
extern const char script_runtime[];
// Closes that block.
extern const char script_ending[];
