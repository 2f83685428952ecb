/* Building a profile from input in any order, without the quadratic cost of inserting in place: append,
 * then sort once. Until then the finds and adds of profile.h must not be used below the roots. */
#pragma once

#include "profile/profile.h"

/* Appends a child, which may repeat one that is there. */
pm_context *pm_context_append(pm_arena *arena, pm_context *parent, pm_location site, const pm_name *name);

/* Appends records. They share their targets with `from`. */
void pm_records_append(pm_arena *arena, pm_records *into, const pm_records *from);

/* Follows one frame of a context-sensitive name, creating it as a path. `parent` is NULL for the first frame.
 * `known` starts zeroed and remembers the frames seen. */
pm_context *pm_profile_follow(pm_profile *profile, pm_arena *scratch, pm_map *known, pm_context *parent,
                              pm_location site, const pm_name *name);

/* Both restore the order that profile.h describes, at every depth, and add up what is repeated. */
void pm_records_sort(pm_arena *arena, pm_records *records);
void pm_context_sort(pm_arena *arena, pm_context *context);

/* The same for a whole profile whose names were changed in place. */
void pm_profile_sort(pm_profile *profile);
