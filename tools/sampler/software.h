#pragma once

#include "sampler/program.h"

/* Traces the held program and all that it starts, until it ends. Sampling takes about `overhead` seconds for
 * each second that the program runs. */
bool pm_software_sample(pm_recorded *program, pm_samples *samples, double overhead, pm_error *error);
