#pragma once

#include "ir/outline.h"

/* Writes the branch weights of a function without probes. A branch that `counts` shows no flow through is
 * left as it is. `are_sums` says that a line's count adds up its blocks, as in a flow-sensitive profile. */
void pm_outline_weigh_lines(pm_arena *arena, const pm_outline *outline, const pm_context *counts,
                            bool are_sums);
