#pragma once

#include "backend/options.h"
#include "match/findings.h"
#include "profile/profile.h"

/* Marks a profile flow-sensitive when its discriminators show that it is, which the text format cannot say,
 * and gives a flow-sensitive one plain base discriminators. Returns the encoding for the backends.
 * `is_wanted` says that the user asked for a flow-sensitive build. */
pm_fs_encoding pm_profile_settle_discriminators(pm_profile *profile, bool is_wanted);

/* Makes a flow-sensitive profile an ordinary one. */
void pm_profile_fold(pm_profile *profile);

typedef PM_VECTOR(pm_context *) pm_roots;

/* Folds the flow-sensitive bits of every root of `mended` whose machine code cannot be like that which was
 * profiled, and returns those roots. Sets `fs_kept` to what is left. */
pm_roots pm_profile_fold_changed(pm_profile *mended, const pm_profile *original, pm_findings *findings);

/* Moves folded counts to a copy that no block is, where only the loader of IR finds them. */
void pm_roots_hide_from_machine_passes(pm_roots folded);
