#include "cli/term/ticker.h"

#include "base/str.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { FIRST_TICK_MS = 700, TICK_MS = 150 };

// The cursor goes back to the start of the line, so that Ctrl-C leaves the prompt over it.
static void show(const Ticker *ticker, double seconds) {
  const Progress *progress = &ticker->progress;
  uint64_t done = progress->done, total = progress->total;
  if (ticker->is_reading)
    dprintf(STDERR_FILENO, "\x1b[KReading: %" PRIu64 " MB (%.0f s)\r",
            progress->bytes_read / 1000000, seconds);
  else if (done < total)
    dprintf(STDERR_FILENO, "\x1b[KAnalysing: %" PRIu64 " of %" PRIu64 " (%.0f s)\r", done, total,
            seconds);
  else
    dprintf(STDERR_FILENO, "\x1b[KAnalysing (%.0f s)\r", seconds);
}

static void *tick(void *context) {
  Ticker *ticker = context;
  long ticks = 0;
  for (; !poll(&(struct pollfd){ticker->stop_fd, POLLIN}, 1, ticks ? TICK_MS : FIRST_TICK_MS);
       ticks++)
    show(ticker, (double)(FIRST_TICK_MS + ticks * TICK_MS) / 1000);
  if (ticks)
    dprintf(STDERR_FILENO, "\x1b[K");
  return NULL;
}

void ticker_start(Ticker *ticker) {
  if (ticker->running || !isatty(STDERR_FILENO) || str_eq(str_of(getenv("TERM")), S("dumb")) ||
      (ticker->stop_fd = eventfd(0, EFD_CLOEXEC)) < 0)
    return;
  // It takes no signal, so that the main thread can hold Ctrl-C off while it replaces a file.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  ticker->running = pthread_create(&ticker->thread, NULL, tick, ticker) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ticker_stop(Ticker *ticker) {
  if (!ticker->running)
    return;
  ticker->running = false;
  eventfd_write(ticker->stop_fd, 1);
  pthread_join(ticker->thread, NULL);
  close(ticker->stop_fd);
}
