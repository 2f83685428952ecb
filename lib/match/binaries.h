/* One recording may cover an executable, its libraries and other programs. A link is of one of them. */
#pragma once

#include "shape/program.h"

typedef struct pm_own_shapes {
  pm_shapes shapes; /* Those of the binary that is being linked again, and of functions that moved into it. */
  pm_map elsewhere; /* By GUID: the names that the profile gives to functions of other binaries. */
  bool is_one_of_several; /* The link was recognised as one of several binaries. */
} pm_own_shapes;

/* `output` is the path that is being linked, or NULL. */
pm_own_shapes pm_shapes_choose_binary(pm_arena *arena, const pm_shapes *recorded, const pm_program *program,
                                      const char *output);

/* Whether a recorded binary is an earlier one of `output`, by their names. libfoo.so.1.1 is one of
 * libfoo.so.1.2. */
bool pm_binary_has_name(const char *recorded, const char *output);
