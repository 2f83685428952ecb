/* Carries every context of the old profile through the pairs' mappings. */
#pragma once

#include "match/matcher.h"

/* Adds to `mended`, and to each old function's kept samples. */
void pm_matcher_rewrite(pm_matcher *matcher, pm_profile *mended);
