/* The counts that follow for certain from a shape's known ones. LLVM's flow inference guesses the rest. */
#pragma once

#include "profile/profile.h"
#include "shape/shape.h"

/* For each site, how often its block ran, or a negative number where that does not follow. */
double *pm_block_counts_infer(pm_arena *arena, const pm_shape *shape, const pm_records *records);
