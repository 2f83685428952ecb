/* Without the old code, a match rests on little. Flow conservation refutes some: a block cannot run 1,000
 * times if its predecessors ran 10 times in all, and its successors do not bear the count out either. */
#include "match/sanity.h"

#include "match/tuning.h"

#include <math.h>

static double count_of(const pm_scorer *scorer, const pm_alignment *alignment, uint32_t new_index) {
  uint32_t old_index = alignment->new_to_old[new_index];
  const pm_item *old = old_index == PM_NO_SITE ? NULL : &scorer->old->items.items[old_index];
  return old && old->has_count ? old->count : INFINITY;
}

/* The most that the neighbours on one side can account for, looking past those without a count. */
static double bound(const pm_scorer *scorer, const pm_alignment *alignment, uint32_t new_index,
                    bool is_forward, int depth) {
  const pm_item *item = &scorer->new->items.items[new_index];
  const pm_neighbours *neighbours = is_forward ? &item->successors : &item->predecessors;
  if (!neighbours->count || neighbours->count > FLOW_NEIGHBOURS || depth == FLOW_DEPTH)
    return INFINITY;
  double sum = 0;
  for (uint32_t i = 0; i < neighbours->count && sum < INFINITY; i++) {
    double count = count_of(scorer, alignment, neighbours->items[i]);
    sum += count < INFINITY ? count : bound(scorer, alignment, neighbours->items[i], is_forward, depth + 1);
  }
  return sum;
}

void pm_alignment_drop_impossible(const pm_scorer *scorer, pm_alignment *alignment) {
  for (uint32_t i = 0; i < scorer->new->items.count; i++) {
    double count = count_of(scorer, alignment, i);
    if (count == INFINITY)
      continue;
    double before = bound(scorer, alignment, i, false, 0), after = bound(scorer, alignment, i, true, 0);
    bool fits_before = count <= FLOW_TOLERANCE * before || pm_counts_agree(count, before);
    bool fits_after = count <= FLOW_TOLERANCE * after || pm_counts_agree(count, after);
    bool is_supported = (fits_before && before < INFINITY) || (fits_after && after < INFINITY);
    if (!(fits_before && fits_after) && !is_supported) {
      alignment->old_to_new[alignment->new_to_old[i]] = PM_NO_SITE;
      alignment->new_to_old[i] = PM_NO_SITE;
    }
  }
}
