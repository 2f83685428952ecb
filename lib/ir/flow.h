/* Works out how often each block of a function runs, given what some sums of blocks come to. Needs no LLVM.
 */
#pragma once

#include "shape/shape.h"

/* One term of a sum. A block may stand in a sum more than once. */
typedef struct pm_flow_term {
  uint32_t block, sum;
} pm_flow_term;

typedef struct pm_flow {
  uint32_t block_count; /* Block 0 is the entry. */
  bool *is_unlikely;    /* For each block: it gets little unless a sum asks for more. */
  PM_VECTOR(pm_edge) edges;
  PM_VECTOR(pm_flow_term) terms;
  PM_VECTOR(double) sums; /* Negative where unknown. */
  bool are_maxima;        /* Each is the largest of its terms, not their total. */
} pm_flow;

typedef struct pm_flow_counts {
  double *blocks, *edges;
} pm_flow_counts;

/* Gives each block a count above zero. Where the sums contradict one another or the conservation of flow, the
 * counts are a compromise. */
pm_flow_counts pm_flow_solve(pm_arena *arena, const pm_flow *flow);
