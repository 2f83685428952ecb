#pragma once

#include "profile/profile.h"
#include "stage/backends.h"

/* Marks a profile flow-sensitive when its discriminators show that it is, which the text format cannot say,
 * and gives a flow-sensitive one plain base discriminators. Returns the encoding for the backends.
 * `is_wanted` says that the user asked for a flow-sensitive build. */
pm_fs_encoding pm_profile_settle_discriminators(pm_profile *profile, bool is_wanted);
