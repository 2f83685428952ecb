/* Running other programs. Nothing goes through a shell. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "support/arena.h"
#include "support/error.h"

/* A descriptor of ours, and the number that the new process has it under. */
typedef struct pm_redirection {
  int from, to;
} pm_redirection;

/* A zeroed one passes on the streams, the environment, the process group and the signal mask. */
typedef struct pm_launch {
  const char *output, *log; /* Files for standard output and error. With a log, there is no standard input. */
  const pm_redirection *redirections; /* Made in order. */
  size_t redirection_count;
  const char *const *environment;
  const sigset_t *mask;
  bool is_apart; /* In a process group of its own, out of reach of Ctrl-C. */
} pm_launch;

/* The file that running a program of this name would run, or NULL. */
const char *pm_process_find_program(pm_arena *arena, const char *name);

/* Looks for arguments[0] in PATH. Returns 0 on failure. */
pid_t pm_process_start(const char *const *arguments, pm_launch launch, pm_error *error);

/* Fails, quoting the end of the log if there is one, unless `status` from waitpid means success. */
bool pm_process_check(const char *name, int status, const char *log, pm_error *error);

/* Waits for the process to end, and returns its status from waitpid. */
int pm_process_wait(pid_t process);

/* Starts, waits and checks. */
bool pm_process_run(const char *const *arguments, pm_launch launch, pm_error *error);

/* A status from waitpid as a shell would give it. */
int pm_process_exit_status(int status);

/* The signals that ask a program to stop or to act, which the recorder leaves to the recorded program. */
sigset_t pm_relayed_signals(void);
