/* Branch weights that the programmer asked for, with __builtin_expect or its like. */
#pragma once

#include "ir/outline.h"

typedef PM_VECTOR(struct pm_hint) pm_hints;

/* Removes the hints of the branches that `counts` can decide, since LLVM's loader would prefer the hints. */
pm_hints pm_outline_take_hints(pm_arena *arena, const pm_outline *outline, const pm_context *counts);

/* Puts back the hints that nothing better was found for. With `drops_others`, no other branch keeps weights.
 */
void pm_outline_return_hints(const pm_outline *outline, pm_hints hints, bool drops_others);
