// A number that the inputs may not hold. The zero Figure is unknown, so that a figure nobody
// set reads null in JSON and n/a on screen, never 0.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int64_t value;
  bool known;
} Figure;

static inline Figure figure_of(int64_t value) {
  return (Figure){value, true};
}

static inline Figure figure_or(Figure first, Figure second) {
  return first.known ? first : second;
}
