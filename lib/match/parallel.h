/* Spreads work on separate functions or pairs over threads. The result does not depend on their number. */
#pragma once

#include "match/matcher.h"

/* `own` is the matcher with the arenas of the task's thread. A task may change nothing but its own item. */
typedef void pm_matcher_task(pm_matcher *own, uint32_t item, void *user);

void pm_matcher_for_each(pm_matcher *matcher, uint32_t count, pm_matcher_task *task, void *user);

/* Frees the arenas of all threads. */
void pm_matcher_free(pm_matcher *matcher);
