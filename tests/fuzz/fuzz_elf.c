#include "fuzz.h"

#include "ir/gpu_binary.h"
#include "ir/sass_map.h"

static void fuzz(Arena *arena, Str input) {
  gpu_binary_read(arena, input);
  sass_source_map(arena, S("Function:k\n--:-:-:-:1\tMOV R1, R2;\n--:-:-:-:1\tEXIT;\n"), NULL,
                  input);
}
