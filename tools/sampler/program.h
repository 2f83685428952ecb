/* The recorded program, as a child of the sampler: starting it, passing signals on to it, and telling the
 * user how far it has come. */
#pragma once

#include <signal.h>
#include <time.h>

#include "record/scripts.h"

typedef struct pm_recorded {
  const char *name;
  pid_t process;
  int gate; /* A socket: the child waits for a byte before exec, and answers with errno if that fails. */
  bool shows_progress, has_progress_line;
  double started, last_progress, last_direct_signal[NSIG];
} pm_recorded;

/* In seconds. */
double pm_clock(clockid_t clock);

/* Forks a child that waits for pm_recorded_release. It keeps the signal mask and dispositions that the
 * sampler was given. */
bool pm_recorded_hold(pm_recorded *program, char **command, pm_error *error);
void pm_recorded_release(pm_recorded *program);

/* Returns when a child may have changed state, or after that many seconds. `scripts` is for showing progress,
 * and NULL where samples are not counted as they come. */
void pm_recorded_wait(pm_recorded *program, double seconds, const pm_scripts *scripts);

/* For when it has ended, or was never released. Fails if it could not be executed. */
bool pm_recorded_close(pm_recorded *program, pm_error *error);
