#pragma once

#include "merge/shaped.h"

/* Rewrites the profile of one binary for the code of another release of it, with its contexts as they are.
 * Returns the profile unchanged where the code is the same or `code` is empty. Adds to `lost` the samples
 * that found no place. */
pm_profile *pm_profile_mend_onto(const pm_shaped_profile *older, const pm_shapes *code, uint64_t *lost);
