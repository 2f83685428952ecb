#pragma once

#include "ir/outline.h"

/* Writes the branch weights of a function without probes. A branch that `counts` shows no flow through is
 * left as it is. `is_flow_sensitive` gives the encoding of its discriminators. */
void pm_outline_weigh_lines(pm_arena *arena, const pm_outline *outline, const pm_context *counts,
                            bool is_flow_sensitive);
