/* A callee is often still called by the same function, though not from a place that aligns: the caller was
 * rewritten, or wrappers now lie between. So for each pair, the functions without a partner that either side
 * reaches through such functions alone are candidates for each other. Few are, so they may differ more. */
#include "match/comparison.h"
#include "match/pairing.h"
#include "match/tuning.h"
#include "support/hash.h"

typedef struct reach {
  pm_node *items[REACH_LIMIT];
  size_t count;
} reach;

static void add_callee(reach *found, pm_node *callee) {
  if (!pm_node_is_unexplained(callee) || (callee->is_old && !callee->samples) || found->count == REACH_LIMIT)
    return;
  for (size_t i = 0; i < found->count; i++)
    if (found->items[i] == callee)
      return;
  found->items[found->count++] = callee;
}

static void add_callees(const pm_matcher *matcher, reach *found, const pm_node *caller) {
  if (caller->is_old)
    PM_EACH (record, caller->counts->records)
      PM_EACH (target, record->targets)
        add_callee(found, pm_matcher_old(matcher, target->name));
  else
    PM_EACH (site, caller->shape->sites)
      add_callee(found, pm_matcher_new(matcher, site->callee));
}

static reach find_reach(const pm_matcher *matcher, const pm_node *caller) {
  reach found = {0};
  add_callees(matcher, &found, caller);
  for (size_t depth = 1, next = 0; depth < REACH_DEPTH; depth++)
    for (size_t end = found.count; next < end; next++)
      add_callees(matcher, &found, found.items[next]);
  return found;
}

static void propose(pm_matcher *matcher, pm_arena *arena, pm_node *old, const reach *rivals, pm_map *seen,
                    pm_candidates *candidates) {
  pm_shortlist best = {0};
  for (size_t i = 0; i < rivals->count; i++) {
    pm_node *new = rivals->items[i];
    double a = pm_node_size(old), b = pm_node_size(new);
    pm_shortlist_offer(
        &best,
        (pm_candidate){old, new, pm_names_likeness(matcher, old, new) + PM_MIN(a, b) / (2 * PM_MAX(a, b) + 1),
                       0});
  }
  for (size_t i = 0; i < best.count; i++) {
    pm_node *new = best.items[i].new;
    void **slot = pm_map_slot(arena, seen, pm_hash_add(old->name->guid, new->name->guid));
    if (*slot)
      continue;
    *slot = new;
    pm_likeness body = pm_nodes_compare(matcher, old, new);
    double names = pm_names_likeness(matcher, old, new), score = body.share + names;
    if (score >= REACH_SCORE && pm_may_be_renamed(matcher, old, new) && body.share >= REACH_BODY &&
        body.agreements >= REACH_SITES)
      PM_PUSH(arena, *candidates,
              (pm_candidate){old, new, score, pm_pair_confidence(REACH_PRIOR, body, names)});
  }
}

void pm_pair_by_reach(pm_matcher *matcher) {
  pm_arena *arena = pm_arena_new();
  pm_candidates candidates = {0};
  pm_map seen = {0};
  PM_EACH (pair, matcher->pairs) {
    if (!(*pair)->has_loose_ends)
      continue;
    reach old = find_reach(matcher, (*pair)->old), new = find_reach(matcher, (*pair)->new);
    for (size_t i = 0; i < old.count; i++)
      propose(matcher, arena, old.items[i], &new, &seen, &candidates);
  }
  pm_candidates_accept(matcher, &candidates, TIE_LEAD, "like body, under the same caller");
  pm_arena_free(arena);
}
