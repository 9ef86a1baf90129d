#include "capture/child.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

static sigset_t awaited_signals(void) {
  static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaddset(&set, signals[i]);
  return set;
}

static ChildEnd not_started(int error) {
  return (ChildEnd){.error = error,
                    .status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE};
}

// An errno, or 0.
static int why_not_runnable(const char *path) {
  return access(path, F_OK) != 0                         ? ENOENT
         : path_is_file(path) && access(path, X_OK) == 0 ? 0
                                                         : EACCES;
}

ChildEnd child_find(Arena *arena, const char *program) {
  const char *folders = strchr(program, '/') ? "" : getenv("PATH");
  if (!folders) // execvp has a list of its own
    return (ChildEnd){0};
  int error = ENOENT;
  // An empty entry, even the last, stands for the current folder.
  for (Str rest = arena_printf(arena, "%s:", folders), folder; str_next(&rest, ':', &folder);) {
    int found = why_not_runnable(path_join(arena, folder, str_of(program)).ptr);
    if (!found)
      return (ChildEnd){0};
    error = found == EACCES && *program ? found : error;
  }
  return not_started(error);
}

static void __attribute__((noreturn)) become(char *const *argv, const sigset_t *mask, int report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that cannot be passed on
  sigprocmask(SIG_SETMASK, mask, NULL);
  execvp(argv[0], argv);
  int error = errno;
  _exit(write(report, &error, sizeof error) < 0 ? STATUS_NOT_RUNNABLE : STATUS_NOT_FOUND);
}

// The terminal sends Ctrl-C to the whole process group, so the child has it already. It sends a
// hang-up to the session's leader alone.
static bool child_has_it(const siginfo_t *info, pid_t child) {
  if (info->si_code == SI_KERNEL)
    return info->si_signo != SIGHUP || getsid(0) != getpid();
  return info->si_pid == child;
}

static bool interrupts(int number) {
  return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGKILL;
}

static ChildEnd wait_for(pid_t child, const sigset_t *awaited) {
  ChildEnd end = {0};
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info;
    int number = sigwaitinfo(awaited, &info);
    if (number > 0 && number != SIGCHLD && !child_has_it(&info, child))
      kill(child, number);
    end.was_interrupted |= interrupts(number);
  }
  // One that arrived as the child ended was meant for the child.
  for (int number; (number = sigtimedwait(awaited, NULL, &(struct timespec){0})) > 0;)
    end.was_interrupted |= interrupts(number);
  end.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  end.status = end.signal ? STATUS_SIGNALLED + end.signal : WEXITSTATUS(status);
  end.was_interrupted |= interrupts(end.signal);
  return end;
}

ChildEnd child_run(char *const *argv) {
  int report[2]; // closed by a successful exec; otherwise it carries errno
  if (pipe2(report, O_CLOEXEC) != 0)
    return not_started(errno);
  sigset_t awaited = awaited_signals(), before;
  signal(SIGCHLD, SIG_DFL); // if it is ignored, there is no status to wait for
  sigprocmask(SIG_BLOCK, &awaited, &before);
  pid_t child = fork();
  if (child == 0)
    become(argv, &before, report[1]);
  int error = child < 0 ? errno : 0;
  close(report[1]);
  if (child > 0 && read(report[0], &error, sizeof error) != sizeof error)
    error = 0;
  close(report[0]);
  ChildEnd end = child > 0 ? wait_for(child, &awaited) : (ChildEnd){0};
  sigprocmask(SIG_SETMASK, &before, NULL);
  return error ? not_started(error) : end;
}

void child_share_fate(int number) {
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  raise(number);
  _exit(STATUS_SIGNALLED + number);
}
