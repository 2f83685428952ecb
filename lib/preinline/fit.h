/* Fits a matched profile to the program's inline trees, and decides what else to inline.
 * docs/preinliner.md explains the method. */
#pragma once

#include "match/findings.h"
#include "profile/profile.h"
#include "shape/program.h"

/* Takes what pm_match returned, which it may take apart, and returns a nested profile with the same summary:
 *
 * - Each body that is already inlined has a context wherever its host has one, if anything is known of it.
 * - Every other child context is one that LLVM's loader can inline, so its callee is worth importing. If the
 *   result is_preinlined, those to inline are marked PM_SHOULD_BE_INLINED.
 * - A call is counted once, as a target or as a child's entries. The site's own count covers both.
 * - Indirect calls name only functions that exist and whose type fits.
 *
 * Reads the statuses in `findings`, and fills its `preinlined` and `promotions`. */
pm_profile *pm_profile_fit(pm_arena *arena, pm_profile *profile, const pm_program *program,
                           pm_findings *findings);
