/* Sampling with the processor's record of last branches, through `perf`. */
#pragma once

#include "sampler/program.h"

/* Whether this process may sample branch stacks. */
bool pm_hardware_exists(void);

/* Starts perf on the held program, and returns its process once it is counting; 0 on failure. */
pid_t pm_hardware_attach(const pm_recorded *program, const pm_samples *samples, pm_error *error);

/* Runs the program to its end. */
bool pm_hardware_sample(pid_t perf, pm_recorded *program, pm_samples *samples, pm_error *error);
