/* Runs independent tasks on several threads. No thread outlives the call. */
#pragma once

#include <stdint.h>

/* `thread` counts from 0, which is the caller's, and lets a task use state that belongs to its thread. */
typedef void pm_task(void *user, uint32_t item, uint32_t thread);

/* Starts the items in order, on at most `threads` threads, and returns when all are done. */
void pm_threads_run(uint32_t threads, uint32_t items, pm_task *task, void *user);

/* How many processors this process may use. */
uint32_t pm_processor_count(void);
