#pragma once

#include "profile/profile.h"

/* Returns a profile with one childless root for each function: the sum of all its contexts, each counted
 * once, with the checksum of the hottest. It has the summary and symbols of `profile`.
 *
 * A child context becomes a call target with its entry count, unless a context-sensitive parent lists that
 * target itself, and the site's count rises to the sum of its targets. So a total, which is the sum of the
 * root's counts, can exceed the function's samples. A function seen only as a path stays marked so. */
pm_profile *pm_profile_flatten(pm_arena *arena, const pm_profile *profile);

/* The same, but a function whose only context is childless shares its records with `profile`. */
pm_profile *pm_profile_flatten_sharing(pm_arena *arena, const pm_profile *profile);
