// A line on a terminal's standard error that shows how far long work has come.
#pragma once

#include "base/progress.h"

#include <pthread.h>

// The zero Ticker is stopped.
typedef struct {
  Progress progress;
  _Atomic bool is_reading; // it shows `bytes_read`
  pthread_t thread;
  int stop_fd; // an eventfd
  bool running;
} Ticker;

// Does nothing unless standard error is a terminal. Work that ends soon shows no line.
void ticker_start(Ticker *ticker);
// Erases the line. Call it before any other output.
void ticker_stop(Ticker *ticker);
