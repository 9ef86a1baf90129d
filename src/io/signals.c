#include "io/signals.h"

#include "base/alloc.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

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

// The signal is never read from its descriptor, so it stays pending until it is unblocked.
static void *await_signal(void *context) {
  const SignalWatch *watch = context;
  struct pollfd events[] = {{watch->signal_fd, POLLIN}, {watch->stop_fd, POLLIN}};
  TEMP_FAILURE_RETRY(poll(events, COUNT_OF(events), -1));
  if (events[0].revents & POLLIN) {
    watch->clean_up(watch->context);
    pthread_sigmask(SIG_UNBLOCK, &watch->watched, NULL);
  }
  return NULL;
}

static void close_descriptors(const SignalWatch *watch) {
  if (watch->signal_fd >= 0)
    close(watch->signal_fd);
  if (watch->stop_fd >= 0)
    close(watch->stop_fd);
}

void signals_watch(SignalWatch *watch, const sigset_t *before) {
  sigemptyset(&watch->watched);
  for (size_t i = 0; i < COUNT_OF(held_signals); i++)
    if (!sigismember(before, held_signals[i]))
      sigaddset(&watch->watched, held_signals[i]);
  watch->signal_fd = signalfd(-1, &watch->watched, SFD_CLOEXEC);
  watch->stop_fd = eventfd(0, EFD_CLOEXEC);
  watch->is_running = watch->signal_fd >= 0 && watch->stop_fd >= 0 &&
                      pthread_create(&watch->thread, NULL, await_signal, watch) == 0;
  if (!watch->is_running)
    close_descriptors(watch);
}

void signals_end_watch(SignalWatch *watch) {
  if (!watch->is_running)
    return;
  int error = errno;
  eventfd_write(watch->stop_fd, 1);
  pthread_join(watch->thread, NULL);
  close_descriptors(watch);
  watch->is_running = false;
  errno = error;
}
