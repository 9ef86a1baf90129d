#include "io/signals.h"

#include "base/alloc.h"

static const int held_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ, SIGXCPU};

// An ignored signal would still count as pending while it is blocked.
void signals_hold(sigset_t *before) {
  sigset_t held;
  sigemptyset(&held);
  for (size_t i = 0; i < COUNT_OF(held_signals); i++) {
    struct sigaction action;
    if (sigaction(held_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&held, held_signals[i]);
  }
  pthread_sigmask(SIG_BLOCK, &held, before);
}

void signals_release(const sigset_t *before) {
  pthread_sigmask(SIG_SETMASK, before, NULL);
}

bool signals_are_waiting(void) {
  sigset_t pending;
  sigpending(&pending);
  for (size_t i = 0; i < COUNT_OF(held_signals); i++)
    if (sigismember(&pending, held_signals[i]))
      return true;
  return false;
}
