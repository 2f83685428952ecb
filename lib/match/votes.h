/* When a call of `a` in an old function lines up with a call of `b` in its partner, that is a vote for `a`
 * having become `b`. */
#pragma once

#include "match/matcher.h"

typedef struct pm_vote {
  pm_node *old, *new;
  const pm_pair *caller;
  uint64_t calls;
  float confidence;
  pm_location site; /* Of the new call. */
} pm_vote;

typedef PM_VECTOR(pm_vote) pm_votes;

/* Adds the votes of the aligned pairs' direct calls, but for those that only confirm an old function's one
 * pair. */
void pm_pairs_vote(pm_matcher *matcher, pm_pairs pairs, pm_arena *arena, pm_votes *votes);

/* Splits the base profile of each function that is in several pairs as its calls are split. The arena is for
 * its votes. */
void pm_matcher_share(pm_matcher *matcher, pm_arena *arena);
