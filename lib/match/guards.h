#pragma once

#include "match/comparison.h"

/* Undoes the matches of code that was cold only because of a test that is gone. Returns, for each new item,
 * whether it is such code. */
bool *pm_comparison_drop_guarded(pm_arena *arena, pm_comparison *comparison, bool has_probes);
