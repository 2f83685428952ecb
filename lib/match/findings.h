/* What mending found, for the summary line, reports and the gate. Samples are the counts of a profile's
 * locations, summed over all contexts. */
#pragma once

#include "shape/shape.h"

typedef enum pm_status {
  PM_FRESH,   /* Same name, and every location maps to itself. */
  PM_MENDED,  /* Renamed or realigned. */
  PM_LOST,    /* None of its samples are used. */
  PM_OUTSIDE, /* It is of another binary, or of a native library. In no share. */
} pm_status;

/* One line of a function's alignment. A side that has no site there has a NULL function. */
typedef struct pm_row_side {
  const pm_name *function; /* Not the finding's own where code moved to or from a helper. */
  pm_site site;
} pm_row_side;

typedef struct pm_row {
  pm_row_side old, new;
  bool has_count;
  uint64_t count;   /* The samples of the old site. Those of all rows add up to the function's. */
  float confidence; /* From 0 to 1, where both sides are present. */
} pm_row;

/* One function of the profile. */
typedef struct pm_finding {
  const pm_name *old_name;
  const pm_shape *new_shape; /* Its partner, or the function that took in its code; NULL if there is none. */
  pm_status status;
  const char *how;  /* A phrase: how it was paired, or why it was lost. */
  float confidence; /* Mean over its kept samples. */
  uint64_t samples, kept;
  PM_VECTOR(pm_row) rows; /* In the order of the code. Filled only on request. */
} pm_finding;

/* A call that the pre-inliner accepted, or a hot target left for LLVM to promote. */
typedef struct pm_call_finding {
  const pm_name *root; /* The function that it ends up in. */
  const pm_name *caller, *callee;
  pm_location site;
  uint64_t count;
} pm_call_finding;

typedef enum pm_old_shapes_use {
  PM_OLD_SHAPES_ABSENT,
  PM_OLD_SHAPES_USED,
  PM_OLD_SHAPES_FOREIGN, /* They are not from the profiled binary, and were ignored. */
} pm_old_shapes_use;

typedef struct pm_findings {
  uint64_t fresh, mended, lost, outside; /* Samples. What a mended function did not keep counts as lost. */
  uint64_t fs_samples, fs_kept;          /* Samples with flow-sensitive bits, and those that kept them. */
  pm_old_shapes_use old_shapes;
  bool is_one_of_several; /* The link is one of several binaries in the profile, and may have no samples. */
  bool is_unrelated; /* The profile is of another program, and only unchanged functions keep their samples. */
  PM_VECTOR(pm_finding) functions; /* Hottest first. */
  PM_VECTOR(pm_call_finding) preinlined, promotions;
} pm_findings;

/* Whether the link is of a binary that the recording covers, but that did not run. */
static inline bool pm_findings_are_all_elsewhere(const pm_findings *findings) {
  return findings->is_one_of_several && findings->outside && !findings->fresh && !findings->mended &&
         !findings->lost;
}
