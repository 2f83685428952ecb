/* The recorded program, which is a child of the sampler or was running already: starting it, passing signals
 * on to it, and telling the user how far it has come. */
#pragma once

#include <signal.h>
#include <time.h>

#include "record/samples.h"

typedef struct pm_recorded {
  const char *name;
  pid_t process;
  bool is_attached; /* It is no child of ours, and gets none of our signals. */
  double duration;  /* For how many seconds, or 0. */
  bool was_asked_to_stop;
  int gate; /* A socket: the child waits for a byte before exec, and answers with errno if that fails. */
  bool shows_progress, has_progress_line;
  double started, last_progress, last_direct_signal[NSIG];
} pm_recorded;

/* In seconds. */
double pm_clock(clockid_t clock);

/* Forks a child that waits for pm_recorded_release. It keeps the signal mask and dispositions that the
 * sampler was given. Where `process` is set already, nothing is started. */
bool pm_recorded_hold(pm_recorded *program, char **command, pm_error *error);
void pm_recorded_release(pm_recorded *program);

/* Whether a recording of a process that we attached to should end. */
bool pm_recorded_is_over(const pm_recorded *program);

/* Releases the program, and waits until it or its recording is over. */
void pm_recorded_run(pm_recorded *program, pm_samples *samples);

/* Returns when a child may have changed state, or after that many seconds. `samples` is for showing progress,
 * and NULL where samples are not counted as they come. */
void pm_recorded_wait(pm_recorded *program, double seconds, const pm_samples *samples);

/* For when it has ended, or was never released. Fails if it could not be executed. */
bool pm_recorded_close(pm_recorded *program, pm_error *error);
