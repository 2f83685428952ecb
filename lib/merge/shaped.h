/* A profile together with the shapes of the code that it was taken from. */
#pragma once

#include "profile/io.h"
#include "shape/shape.h"

typedef struct pm_shaped_profile {
  pm_profile *profile;
  pm_shapes shapes; /* Empty where the code is unknown. */
} pm_shaped_profile;

/* Reads the profile, and the shapes beside it if there are any. */
bool pm_shaped_load(pm_arena *arena, pm_names *names, const char *path, pm_shaped_profile *shaped,
                    pm_error *error);

/* Writes both, with a new summary. Shapes that were beside the path are removed if it has none. */
bool pm_shaped_save(const pm_shaped_profile *shaped, const char *path, bool is_text, pm_error *error);

/* Whether the shapes say more than which binary each name is in. */
bool pm_shaped_knows_code(const pm_shaped_profile *shaped);
