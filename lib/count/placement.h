/* Chooses the blocks of a function that need a counter, and later works out the counts of the others.
 *
 * This is Knuth and Stevenson's placement for vertex counts. What leaves a set of blocks must enter their
 * successors, so the ends of blocks that edges connect form a junction, and each block leads from one
 * junction to another. The blocks of a spanning tree of that graph follow from the rest.
 *
 * A call may never return, or return twice. The junction after a block with a call is therefore merged with
 * the outside of the function, which has no equation. Counts then stay exact under exit, exceptions, longjmp
 * and fork. */
#pragma once

#include "shape/shape.h"

enum { PM_JUNCTION_OUTSIDE = 0 };

typedef struct pm_counted_block {
  uint32_t from, to; /* Junctions, which are at most twice the number of blocks. */
  bool has_counter;
} pm_counted_block;

typedef struct pm_block_facts {
  bool may_leave; /* It may return, or makes a call that may not. */
  bool is_needed; /* It holds a probe. */
} pm_block_facts;

/* Blocks are in the order of the function, so that an edge to an earlier one suggests a loop. */
pm_counted_block *pm_counters_place(pm_arena *arena, const pm_block_facts *blocks, uint32_t count,
                                    const pm_edge *edges, uint32_t edge_count);

/* Fills in the counts of the blocks that have no counter. */
void pm_counters_solve(pm_arena *arena, const pm_counted_block *blocks, uint32_t count, uint64_t *counts);
