#pragma once

#include "profile/profile.h"

/* Marks a profile flow-sensitive when its discriminators show that it is, which the text format cannot say,
 * and gives a flow-sensitive one plain base discriminators. `is_expected` settles a doubtful case. */
void pm_profile_settle_discriminators(pm_profile *profile, bool is_expected);
