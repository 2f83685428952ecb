/* Times a thread at full speed up to a landmark that the machine has seen coming, with a debug register. */
#pragma once

#include "sampler/machine.h"

/* A zeroed one is not running. */
typedef struct pm_stopwatch {
  bool is_running;
  uint64_t instructions, started, signal_mask;
} pm_stopwatch;

/* Does nothing where there are no debug registers. Run the thread with PTRACE_SYSCALL, and stop the watch at
 * any stop. */
void pm_stopwatch_start(pm_stopwatch *watch, pid_t thread, pm_landmark landmark);

/* Returns the nanoseconds of processor time that the thread has used. */
uint64_t pm_stopwatch_stop(pm_stopwatch *watch, pid_t thread);

/* Whether the SIGTRAP that has stopped the thread is a stopwatch's, which the program must not get. */
bool pm_stopwatch_has_rung(pid_t thread);
