/* Private folders for temporary files. */
#pragma once

#include "support/arena.h"
#include "support/error.h"

/* In $TMPDIR or /tmp. NULL on failure. */
const char *pm_folder_make_temporary(pm_arena *arena, pm_error *error);

/* Opens a file there that has no name, and so cannot be left behind. Returns its descriptor or -1. */
int pm_folder_open_unnamed_file(pm_error *error);

/* The folder that holds a path. */
const char *pm_folder_of(pm_arena *arena, const char *path);

/* Makes the folders that lead to a path, as far as it can. */
void pm_folder_make_parents(pm_arena *arena, const char *path);

/* With all that is in it. NULL does nothing. */
void pm_folder_remove(const char *path);
