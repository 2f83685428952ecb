#pragma once

#include "ir/outline.h"

/* Sets the distribution factor of every probe, so that the copies of each sum to its count. `counts` is the
 * function's context, or NULL. */
void pm_outline_share_probes(pm_arena *arena, LLVMDIBuilderRef builder, pm_outline *outline,
                             const pm_context *counts);
