/* Fits a matched profile to the program's inline trees, and decides what else to inline.
 * docs/preinliner.md explains the method. */
#pragma once

#include "match/findings.h"
#include "profile/profile.h"
#include "shape/program.h"

#define PM_TWINS_TARGET "profmend.twins"

/* How LLVM's backends will treat the profile. */
typedef struct pm_fit_options {
  uint64_t hot, cold; /* Thresholds of counts. */
  bool never_inlines; /* Their loader inlines nothing. */
} pm_fit_options;

/* Takes apart what pm_match returned, and builds from its pieces a nested profile with the same summary:
 *
 * - Each body that is already inlined has a context wherever its host has one and is known to call it.
 *   One marked PM_DUPLICATED_INTO_BASE is an estimate, whose samples are counted elsewhere.
 * - Every other child context is one that LLVM's loader should inline, so its callee is worth importing. If
 *   the result is_preinlined, these are marked PM_SHOULD_BE_INLINED.
 * - A call is counted once: as a target, or as a child's entries. A call probe's own count leaves out the
 * latter.
 * - Indirect calls name only functions that exist and whose type fits. Calls of a function that shares its
 * name with another go to PM_TWINS_TARGET, which LLVM cannot promote.
 *
 * Reads the statuses in `findings`, and fills its `preinlined` and `promotions`. */
pm_profile *pm_profile_fit(pm_arena *arena, pm_profile *profile, const pm_program *program,
                           pm_fit_options options, pm_findings *findings);
