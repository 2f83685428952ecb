/* Lays two functions side by side, whether or not they are a pair. */
#pragma once

#include "match/affine.h"

/* Lives in the matcher's scratch, until the next is made. */
typedef struct pm_comparison {
  pm_sequence old, new;
  pm_alignment alignment;
  uint32_t agreements, disagreements;
  double agreeing_weight, weight; /* The same, with less weight on code that did not run. */
} pm_comparison;

/* With no call expanded. */
pm_comparison pm_comparison_make(pm_matcher *matcher, pm_node *old, pm_node *new, bool wants_margins);

/* Leaves out the sites that the earlier pairs of the split or merged function have mapped. */
pm_comparison pm_comparison_of_remainder(pm_matcher *matcher, const pm_pair *pair);

/* Whether one side calls a helper of its own, and the other has code that could be in it. */
bool pm_comparison_has_loose_ends(const pm_comparison *plain);

/* Aligns again with helpers expanded, and once more without those whose code was not found. `plain` stays
 * valid. */
pm_comparison pm_comparison_expand(pm_matcher *matcher, const pm_pair *pair, const pm_comparison *plain);

typedef struct pm_likeness {
  double share;        /* Of the code of both that agrees, from 0 to 1. */
  uint32_t agreements; /* The items that do. */
} pm_likeness;

pm_likeness pm_nodes_compare(pm_matcher *matcher, pm_node *old, pm_node *new);
