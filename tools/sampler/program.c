#include "sampler/program.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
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

static _Noreturn void become(char **command, int gate, const sigset_t *mask) {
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
  send(program->gate, "", 1, MSG_NOSIGNAL);
}

static void show_progress(pm_recorded *program, const pm_scripts *scripts, double now) {
  if (!program->shows_progress || now - program->last_progress < terminal_seconds)
    return;
  program->has_progress_line = isatty(STDERR_FILENO);
  if (!program->has_progress_line && now - program->last_progress < log_seconds)
    return;
  program->last_progress = now;
  fprintf(stderr, "profmend: recording for %.0f s", now - program->started);
  if (scripts) {
    uint64_t samples = 0;
    PM_EACH (script, scripts->list)
      samples += (*script)->samples;
    fprintf(stderr, ", %" PRIu64 " samples", samples);
  }
  fputs(program->has_progress_line ? "\033[K\r" : "\n", stderr);
}

/* The recorder queues SIGRTMIN with the number of each signal that it gets. One that was sent to the whole
 * process group, as by Ctrl-C, has reached the sampler and the program as well, and must not come twice. */
void pm_recorded_wait(pm_recorded *program, double seconds, const pm_scripts *scripts) {
  sigset_t awaited = awaited_signals();
  seconds = PM_MIN(PM_MAX(seconds, 0), terminal_seconds);
  struct timespec timeout = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  siginfo_t signal;
  int number = sigtimedwait(&awaited, &signal, &timeout);
  double now = pm_clock(CLOCK_MONOTONIC);
  if (number == SIGRTMIN) {
    unsigned relayed = (unsigned)signal.si_value.sival_int % NSIG;
    if (now - program->last_direct_signal[relayed] > same_signal_seconds)
      kill(program->process, (int)relayed);
  } else if (number > 0) {
    program->last_direct_signal[number] = now;
  }
  show_progress(program, scripts, now);
}

bool pm_recorded_close(pm_recorded *program, pm_error *error) {
  if (program->has_progress_line)
    fputs("\033[K", stderr);
  int cause;
  bool has_failed = recv(program->gate, &cause, sizeof cause, MSG_DONTWAIT) == sizeof cause;
  close(program->gate);
  return !has_failed || pm_fail(error, "%s: cannot run: %s", program->name, strerror(cause));
}
