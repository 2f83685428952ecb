#pragma once

#include "match/matcher.h"

/* Marks the old functions without a partner that were never this link's to optimise. */
void pm_matcher_find_outside(pm_matcher *matcher, pm_old_shapes_use use);
