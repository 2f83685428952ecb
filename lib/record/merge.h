#pragma once

#include "profile/profile.h"
#include "shape/shape.h"

/* Adds the contexts of a profile of the same kind, except those of a function that has another checksum in
 * `into`, whose counts would land on other code. Returns the samples left out. */
uint64_t pm_profile_add_run(pm_profile *into, const pm_profile *from);

/* Adds the shapes that the binary of the same name lacks. Returns how many of the others start on another
 * line. */
uint32_t pm_shapes_add_run(pm_arena *arena, pm_shapes *into, const pm_shapes *from);
