/* Keeps the timeout of a system call that the tracer has to restart, which would otherwise begin anew each
 * time. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

typedef struct pm_deadline {
  double time;    /* On the monotonic clock; 0 for none. */
  int64_t result; /* What the call returns when it times out. */
} pm_deadline;

/* For a thread that was woken from a call. Nothing tells when the call began, so its whole timeout counts
 * from `now`. */
pm_deadline pm_deadline_of(pid_t thread, const struct user_regs_struct *call, double now);
