// The edition that the server answers from, and the thread that replaces it: a preview by the
// whole, and with `watch` the whole whenever the inputs change.
#pragma once

#include "serve/edition.h"

typedef struct Library Library;

// False if an input is a pipe, which allows no preview and no watching.
bool library_can_reread(const EditionInputs *inputs);
// Makes the first edition, which for large inputs is a preview. The library lasts
// until the program ends, and so must what `inputs` points to.
Library *library_open(const EditionInputs *inputs, bool watch);
// Good until library_start.
const Edition *library_first(const Library *library);
// False, with errno set, if its thread cannot start.
bool library_start(Library *library);

typedef enum { OUTCOME_FOUND, OUTCOME_ABSENT, OUTCOME_OUTDATED } Outcome;

// Both may be called from any thread.
void library_status(Library *library, Buf *out);
// `numbering` is that of the status which the asker goes by, or empty. With an outdated one, a
// kernel's number might name another kernel.
Outcome library_answer(Library *library, Str path, Str numbering, Buf *out);
