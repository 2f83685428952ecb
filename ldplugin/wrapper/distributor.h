/* lld's DTLTO hands each ThinLTO backend to the user's distributor, as a job in a JSON file, and gives all
 * jobs the whole profile. ld.profmend steps in between: lld runs it as the distributor, and it gives each job
 * a profile of its own before it runs the user's. */
#pragma once

#include "common/line.h"
#include "scratch.h"

/* ld.profmend's first argument when lld runs it so. */
#define PM_DISTRIBUTE_OPTION "--profmend-distribute"

/* Writes the slices of a link that has run. Adds arguments for lld to `before`, which precede the user's, and
 * to `after`. */
bool pm_distributor_prepare(const pm_line *line, profmend_link *link, const pm_scratch *scratch,
                            pm_words *before, pm_words *after, pm_error *error);

/* `arguments` follow the option, and end in NULL: the scratch folder, the user's distributor, its arguments
 * and the JSON file. Returns only on failure. */
void pm_distributor_run(pm_arena *arena, pm_words arguments, pm_error *error);
