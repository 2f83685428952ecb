#pragma once

#include "record/scripts.h"

/* Sorts into `scripts` the output of `perf script -F pid,ip,dso,brstack --show-mmap-events
 * --show-task-events` for a recording with call chains. Lines of any other form are passed over. */
void pm_perf_script_read(FILE *input, pm_scripts *scripts);
