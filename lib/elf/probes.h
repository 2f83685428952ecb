/* Shapes from the sections that LLVM itself leaves in a binary built with pseudo-probes. */
#pragma once

#include "shape/shape.h"
#include "support/bytes.h"
#include "support/error.h"

/* The deepest inline stack that is read. */
enum { PM_PROBE_DEPTH_LIMIT = 4096 };

/* Adds a shape for each function that `descriptors` (.pseudo_probe_desc) names and that has a probe in
 * `probes` (.pseudo_probe). */
bool pm_probes_read(pm_arena *arena, pm_names *names, pm_bytes descriptors, pm_bytes probes,
                    pm_shapes *shapes, pm_error *error);
