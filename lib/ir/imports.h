#pragma once

#include "ir/outline.h"

/* Appends to the function's entry count the GUIDs of the functions that its backend will want to inline and
 * that `defined`, keyed by GUID, lacks. The thin link imports them. `root` is the function's whole profile.
 */
void pm_outline_request_imports(pm_arena *arena, const pm_outline *outline, const pm_profile *slice,
                                const pm_context *root, const pm_map *defined, uint64_t hot_count);
