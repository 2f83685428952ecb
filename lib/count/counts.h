/* From the counters of one binary to its profile. */
#pragma once

#include "profile/profile.h"
#include "shape/shape.h"
#include "support/bytes.h"
#include "support/error.h"

/* Set `arena` and `names`, and zero the rest. */
typedef struct pm_counts {
  pm_arena *arena;
  pm_names *names;
  pm_shapes shapes;           /* Of one binary, with its name. */
  PM_VECTOR(pm_bytes) tables; /* Of its modules. */
  pm_map modules, sites;      /* By id: the sums of the counters, and the targets of indirect calls. */
} pm_counts;

/* The record that the host module adds to the tables section. */
void pm_counts_describe_program(const char *name, pm_bytes shapes, pm_buffer *out);

/* Reads the tables section, whose bytes must last. Errors do not name the file. */
bool pm_counts_read_tables(pm_counts *counts, pm_bytes section, pm_error *error);

/* Adds one copy of the counters section. */
bool pm_counts_add(pm_counts *counts, pm_bytes section, pm_error *error);

/* A nested probe profile of the functions that ran. A call target is kept only if `names` has its text, so
 * read the tables of all binaries first. */
pm_profile *pm_counts_make_profile(const pm_counts *counts, pm_error *error);
