/* The history of indirect-call promotion. docs/promotion.md explains it. */
#pragma once

#include "ir/outline.h"

/* Reduces the value profile of an indirect call to its history: a mark for each target that the call has
 * been promoted to, whether the old value profile or the code before the call says so. */
void pm_call_keep_history(pm_arena *arena, pm_names *names, LLVMValueRef call);

/* Writes the value profile of each indirect call, whose total leaves out the targets in its history, and
 * weighs the comparisons with those targets. */
void pm_outline_profile_targets(pm_arena *arena, pm_names *names, const pm_outline *outline,
                                const pm_context *counts);
