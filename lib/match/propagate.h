/* Keeps new code on hot paths from looking cold. */
#pragma once

#include "match/matcher.h"

/* Gives each new call the count of its block, and the functions that only such calls reach an entry count.
 * Their other blocks stay unknown, for LLVM's flow inference. */
void pm_matcher_propagate(pm_matcher *matcher, pm_profile *mended);
