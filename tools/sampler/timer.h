/* A timer that stops a thread after some processor time, and only while the thread runs its own code. So no
 * system call is ever interrupted for a sample, and it does not matter how the scheduler treats the thread or
 * the sampler. */
#pragma once

#include <sys/types.h>

/* A zeroed one is closed. Times are seconds. */
typedef struct pm_timer {
  bool is_open, is_first;
  int descriptor;
  double gap;    /* From the last stop to the next. */
  double weight; /* The processor time that the next stop stands for. */
} pm_timer;

/* Leaves the timer closed where the system refuses perf events. `period` is the mean gap. */
void pm_timer_open(pm_timer *timer, pid_t thread, double period);
void pm_timer_close(pm_timer *timer);

/* Whether the SIGSTOP that has stopped the thread is a timer's, which the program must not get. */
bool pm_timer_has_fired(pid_t thread);

/* For each such stop. Sets the next, and returns the time that this one stands for, or 0 if it is no sample.
 */
double pm_timer_restart(pm_timer *timer, double period);
