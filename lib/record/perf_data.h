#pragma once

#include "record/samples.h"

/* Sorts the branch samples of a perf.data file into `samples`, by way of `perf script`. Its text passes
 * through the samples' folder. Fails, naming the cause, when there are no branch records. */
bool pm_perf_data_read(const char *path, pm_samples *samples, pm_error *error);
