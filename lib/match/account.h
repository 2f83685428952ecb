#pragma once

#include "match/matcher.h"

/* Fills in what became of each old function's samples. What it adds to `findings` is in `arena`. */
void pm_matcher_account(pm_matcher *matcher, pm_arena *arena, pm_findings *findings);
