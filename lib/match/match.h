/* Rewrites a stale profile for a new program. docs/matching.md explains the method. */
#pragma once

#include "match/findings.h"
#include "profile/profile.h"
#include "shape/program.h"

/* A pairing that the user dictates. A NULL `new_name` forbids pairing the old function at all. */
typedef struct pm_rename {
  const pm_name *old_name, *new_name;
} pm_rename;

typedef PM_VECTOR(pm_rename) pm_renames;

typedef struct pm_match_options {
  const pm_shapes *old_shapes; /* Of the profiled binary, or NULL. */
  pm_renames renames;
  pm_map native;         /* By GUID: symbols that native objects of this link define. */
  bool ignore_checksums; /* Align even functions whose checksums agree, to test the matcher. */
  bool wants_rows;
  uint32_t threads; /* The most that may run at once; 0 is one. */
} pm_match_options;

/* Returns a profile of the same kind and with the same summary, whose every context has the names,
 * checksums and locations of `program`. It has not been fitted to the program's inline trees.
 * `findings` must be zeroed. */
pm_profile *pm_match(pm_arena *arena, const pm_profile *profile, const pm_program *program,
                     const pm_match_options *options, pm_findings *findings);
