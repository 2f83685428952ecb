/* Finding the other parts of an installation, which can be moved as a whole. */
#pragma once

#include "support/arena.h"

/* The file that holds this code. */
const char *pm_library_path(pm_arena *arena);

/* For code in libprofmend: the program of this name in lib/profmend/. */
const char *pm_helper_path(pm_arena *arena, const char *name);
