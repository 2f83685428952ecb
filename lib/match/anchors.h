/* Anchors are items whose signature occurs once in each sequence. They keep alignment near linear, and show
 * code that has moved. */
#pragma once

#include "match/score.h"

typedef PM_VECTOR(pm_edge) pm_anchors; /* From an old index to a new one, in the order of the old. */

pm_anchors pm_anchors_find(pm_arena *arena, const pm_scorer *scorer);

/* For each number of old items passed, from none to all, the numbers of new items that may have been. */
typedef struct pm_span {
  uint32_t first, last;
} pm_span;

/* A connected band from corner to corner, around the longest chain of anchors that keep their order. */
pm_span *pm_anchors_band(pm_arena *arena, const pm_anchors *anchors, uint32_t old_count, uint32_t new_count);
