/* What a profiled binary says about its own code. */
#pragma once

#include "shape/shape.h"
#include "support/bytes.h"
#include "support/error.h"

/* Every strip takes a name that starts with .debug for debug info. With .debug_ instead, dwz would refuse the
 * file. */
#define PM_SHAPES_SECTION ".debug.profmend"

/* Fills empty `shapes` with those of a binary, its debug file or a shapes file. A binary that was linked
 * without profmend gives what its probe sections know: ids, kinds and inlined callees, without fingerprints,
 * lines, leaders or edges. Fails, naming the cure, when the file has neither. */
bool pm_old_shapes_load(pm_arena *arena, pm_names *names, const char *path, pm_shapes *shapes,
                        pm_error *error);

/* The same from bytes; errors do not name the file. */
bool pm_old_shapes_read(pm_arena *arena, pm_names *names, pm_bytes file, pm_shapes *shapes, pm_error *error);
