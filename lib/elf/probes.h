/* Shapes from the sections that LLVM itself leaves in a binary built with pseudo-probes. */
#pragma once

#include "elf/probe_section.h"

/* Adds a shape for each function that `descriptors` (.pseudo_probe_desc) names and that has a probe in
 * `probes` (.pseudo_probe). */
bool pm_probes_read(pm_arena *arena, pm_names *names, pm_bytes descriptors, pm_bytes probes,
                    pm_shapes *shapes, pm_error *error);
