/* One profile may cover several binaries. Where two of them have different functions of one name, the later
 * one's has a label such as "2`main", which the shapes explain. */
#pragma once

#include "merge/shaped.h"

/* Each is of one binary, and has no such labels. */
typedef PM_VECTOR(pm_shaped_profile) pm_binary_profiles;

/* Both use up what they are given. The profiles to be joined are of one kind, and there is at least one. */
pm_shaped_profile pm_binaries_join(pm_binary_profiles binaries);
pm_binary_profiles pm_binaries_split(pm_shaped_profile whole);

/* Renames contexts and call targets. `labels` maps the GUID of a name to its new name. */
void pm_profile_relabel(pm_profile *profile, const pm_map *labels);
