#pragma once

#include "match/matcher.h"

/* Lists the functions of both programs, giving the old ones those stored shapes that belong to the profile.
 */
pm_old_shapes_use pm_matcher_gather(pm_matcher *matcher);
