#include "sampler/program.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/process.h"

/* Copies of a signal that reach the sampler by two ways within this time are one signal. */
static const double same_signal_seconds = 0.25;

/* How often progress is shown on a terminal, where it overwrites itself, and in a log. */
static const double terminal_seconds = 1, log_seconds = 30;

double pm_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The sampler outlives Ctrl-C, and keeps serving its tracees through Ctrl-Z. */
static sigset_t awaited_signals(void) {
  sigset_t signals = pm_relayed_signals();
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGRTMIN);
  sigaddset(&signals, SIGTSTP);
  sigaddset(&signals, SIGTTIN);
  sigaddset(&signals, SIGTTOU);
  sigaddset(&signals, SIGPIPE);
  return signals;
}

[[noreturn]] static void become(char **command, int gate, const sigset_t *mask) {
  char go;
  if (read(gate, &go, 1) == 1) {
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(*command, command);
    send(gate, &errno, sizeof errno, MSG_NOSIGNAL);
  }
  _exit(EXIT_FAILURE);
}

bool pm_recorded_hold(pm_recorded *program, char **command, pm_error *error) {
  sigset_t awaited = awaited_signals(), given;
  sigprocmask(SIG_BLOCK, &awaited, &given);
  program->is_attached = program->process;
  if (program->is_attached) {
    program->name = "the process";
    signal(SIGCHLD, SIG_DFL);
    return !kill(program->process, 0) ||
           pm_fail(error, "cannot attach to process %d: %s", program->process, strerror(errno));
  }
  int sockets[2];
  program->process = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) ? -1 : fork();
  if (program->process < 0)
    return pm_fail(error, "cannot start %s: %s", *command, strerror(errno));
  if (!program->process) {
    close(sockets[0]);
    become(command, sockets[1], &given);
  }
  signal(SIGCHLD, SIG_DFL);
  close(sockets[1]);
  program->name = *command;
  program->gate = sockets[0];
  return true;
}

void pm_recorded_release(pm_recorded *program) {
  program->started = program->last_progress = pm_clock(CLOCK_MONOTONIC);
  if (!program->is_attached)
    send(program->gate, "", 1, MSG_NOSIGNAL);
}

bool pm_recorded_is_over(const pm_recorded *program) {
  return program->is_attached &&
         (program->was_asked_to_stop || kill(program->process, 0) ||
          (program->duration && pm_clock(CLOCK_MONOTONIC) - program->started >= program->duration));
}

void pm_recorded_run(pm_recorded *program, pm_samples *samples) {
  pm_recorded_release(program);
  int status = 0;
  while (program->is_attached ? !pm_recorded_is_over(program) : !waitpid(program->process, &status, WNOHANG))
    pm_recorded_wait(program, terminal_seconds, NULL);
  samples->status = pm_process_exit_status(status);
}

static void show_progress(pm_recorded *program, const pm_samples *samples, double now) {
  if (!program->shows_progress || now - program->last_progress < terminal_seconds)
    return;
  program->has_progress_line = isatty(STDERR_FILENO);
  if (!program->has_progress_line && now - program->last_progress < log_seconds)
    return;
  program->last_progress = now;
  fprintf(stderr, "profmend: recording for %.0f s", now - program->started);
  if (samples) {
    uint64_t count = 0;
    PM_EACH (binary, samples->list)
      count += (*binary)->count;
    fprintf(stderr, ", %" PRIu64 " samples", count);
  }
  fputs(program->has_progress_line ? "\033[K\r" : "\n", stderr);
}

static bool asks_to_stop(const pm_recorded *program, int signal) {
  return signal == SIGINT || signal == SIGTERM ||
         (program->is_attached && (signal == SIGHUP || signal == SIGQUIT));
}

/* The recorder queues SIGRTMIN with the number of each signal that it gets. One that was sent to the whole
 * process group, as by Ctrl-C, has reached the sampler and the program as well, and must not come twice. */
void pm_recorded_wait(pm_recorded *program, double seconds, const pm_samples *samples) {
  sigset_t awaited = awaited_signals();
  double left = program->started + program->duration - pm_clock(CLOCK_MONOTONIC);
  seconds = PM_MIN(PM_MAX(seconds, 0), left > 0 ? PM_MIN(left, terminal_seconds) : terminal_seconds);
  struct timespec timeout = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  siginfo_t signal;
  int number = sigtimedwait(&awaited, &signal, &timeout);
  double now = pm_clock(CLOCK_MONOTONIC);
  if (number == SIGRTMIN) {
    unsigned relayed = (unsigned)signal.si_value.sival_int % NSIG;
    program->was_asked_to_stop |= asks_to_stop(program, (int)relayed);
    if (!program->is_attached && now - program->last_direct_signal[relayed] > same_signal_seconds)
      kill(program->process, (int)relayed);
  } else if (number > 0) {
    program->was_asked_to_stop |= asks_to_stop(program, number);
    program->last_direct_signal[number] = now;
  }
  show_progress(program, samples, now);
}

bool pm_recorded_close(pm_recorded *program, pm_error *error) {
  if (program->has_progress_line)
    fputs("\033[K", stderr);
  if (program->is_attached)
    return true;
  int cause;
  bool has_failed = recv(program->gate, &cause, sizeof cause, MSG_DONTWAIT) == sizeof cause;
  close(program->gate);
  return !has_failed || pm_fail(error, "%s: cannot run: %s", program->name, strerror(cause));
}
