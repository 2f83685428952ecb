/* A function may be split in two, and its caller call both halves:
 *
 *     handle(x);     ->     handle(x); finish(x);
 *
 * One half pairs as usual and leaves the rest of the old code without a match. That remainder is aligned with
 * each new function that is called close by. Two functions that were merged are found in the same way. */
#include "match/align.h"
#include "match/comparison.h"
#include "match/pairing.h"
#include "match/tuning.h"
#include "support/hash.h"

static pm_nodes list_callees(const pm_matcher *matcher, pm_arena *arena, const pm_node *caller) {
  pm_nodes callees = {0};
  if (caller->is_old) {
    PM_EACH (record, caller->counts->records)
      if (record->targets.count == 1)
        PM_PUSH(arena, callees, pm_matcher_old(matcher, record->targets.items[0].name));
  } else {
    PM_EACH (site, caller->shape->sites)
      if (pm_matcher_new(matcher, site->callee))
        PM_PUSH(arena, callees, pm_matcher_new(matcher, site->callee));
  }
  return callees;
}

/* Most of the half must be found in the remainder, since any code matches a little of any other. */
static bool is_convincing(const pm_comparison *comparison, const pm_node *half) {
  uint32_t least = comparison->old.has_code ? 2 : 3, matched = 0;
  for (uint32_t i = 0; i < comparison->old.items.count; i++)
    matched += comparison->old.items.items[i].is_present && comparison->alignment.old_to_new[i] != PM_NO_SITE;
  uint32_t size = half->is_old ? comparison->old.present_count : comparison->new.present_count;
  return comparison->agreements >= least && 3 * comparison->agreements >= size && 2 * matched >= size;
}

static void try_half(pm_matcher *matcher, pm_arena *arena, pm_map *tried, const pm_pair *first,
                     pm_node *half) {
  pm_pair rest = {.remainder = half->is_old ? PM_REMAINDER_OF_NEW : PM_REMAINDER_OF_OLD,
                  .old = half->is_old ? half : first->old,
                  .new = half->is_old ? first->new : half};
  void **slot = pm_map_slot(arena, tried, pm_hash_add(rest.old->name->guid, rest.new->name->guid));
  bool is_first_try = !*slot;
  *slot = half;
  if (!is_first_try || !rest.old->samples || !first->mappings.count || first->remainder)
    return;
  pm_comparison comparison = pm_comparison_of_remainder(matcher, &rest);
  if (!is_convincing(&comparison, half))
    return;
  double share = comparison.agreements / (double)PM_MAX(pm_node_size(half), comparison.agreements);
  pm_pair *pair = pm_pair_add(matcher, rest.old, rest.new,
                              half->is_old ? "merged into another function" : "split in parts",
                              pm_pair_confidence(HALF_PRIOR, (pm_likeness){share, comparison.agreements}, 0));
  pair->remainder = rest.remainder;
  pair->share = 1;
  pm_pair_align(matcher, pair, false);
}

static void search_calls(pm_matcher *matcher, pm_arena *arena, pm_map *tried, const pm_node *caller) {
  pm_nodes callees = list_callees(matcher, arena, caller);
  for (uint32_t i = 0; i < callees.count; i++)
    for (uint32_t j = i > HALF_DISTANCE ? i - HALF_DISTANCE : 0;
         j < PM_MIN(i + HALF_DISTANCE + 1, callees.count); j++)
      if (pm_node_is_unexplained(callees.items[i]) && !callees.items[i]->has_namesake &&
          callees.items[j]->pairs.count)
        try_half(matcher, arena, tried, callees.items[j]->pairs.items[0], callees.items[i]);
}

void pm_pair_by_halves(pm_matcher *matcher) {
  pm_arena *arena = pm_arena_new();
  pm_map tried = {0};
  for (uint32_t i = 0, count = matcher->pairs.count; i < count; i++) {
    const pm_pair *caller = matcher->pairs.items[i];
    if (!caller->is_aligned || !caller->mappings.count)
      continue;
    search_calls(matcher, arena, &tried, caller->new);
    search_calls(matcher, arena, &tried, caller->old);
  }
  pm_arena_free(arena);
}
