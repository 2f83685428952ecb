/* Keeps branch weights off switches with very many cases.
 *
 * SimplifyCFG makes a new weights node for each case that it folds into the default, so a weighted switch
 * takes time and memory quadratic in its cases. The few hot cases are tested first, by a small switch that
 * has weights. Its default leads to the large switch, which has none. */
#pragma once

#include "ir/outline.h"

enum { PM_MAX_WEIGHTED_CASES = 512 };

/* Call it once the function has its weights. The outline's blocks end in the small switches afterwards. */
void pm_outline_peel_switches(pm_arena *arena, const pm_outline *outline);

/* The constant that leads to that successor, which must not be the default. */
LLVMValueRef pm_switch_case_value(LLVMValueRef instruction, unsigned successor);
