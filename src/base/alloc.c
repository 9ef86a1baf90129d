#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>

void out_of_memory(void) {
  fputs("irlens: out of memory\n", stderr);
  _Exit(2);
}

static void *checked(void *memory) {
  if (!memory)
    out_of_memory();
  return memory;
}

void *xmalloc(size_t size) {
  return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size) {
  return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xrealloc(void *memory, size_t size) {
  return checked(realloc(memory, MAX(size, 1)));
}
