// Makes the signals that would end the program wait, while it has temporary files to remove.
// Threads that start meanwhile hold them too.
#pragma once

#include <signal.h>
#include <stdbool.h>

void signals_hold(sigset_t *before);
// A signal that has waited takes effect here. It leaves errno as it is.
void signals_release(const sigset_t *before);
bool signals_are_waiting(void);
