/* Carries every context of the old profile through the pairs' links. */
#pragma once

#include "match/matcher.h"

/* Adds to `mended`, to each old function's kept samples, and to the flow-sensitive counts of `findings`. */
void pm_matcher_rewrite(pm_matcher *matcher, pm_profile *mended, pm_findings *findings);
