/* Where `f<int>` became `f<int, true>` and `f<int, false>`, its one profile must serve both. Each gets the
 * share of the calls that now go to it. A caller may itself be shared, so the shares are iterated towards a
 * fixed point. */
#include "match/votes.h"

#include "match/parallel.h"
#include "match/tuning.h"

/* The one function that an old site calls, if there is one. */
static pm_target callee_at(const pm_node *caller, const pm_record *record) {
  if (record->targets.count == 1)
    return record->targets.items[0];
  uint32_t index =
      caller->shape && record->count ? pm_shape_find(caller->shape, record->location) : PM_NO_SITE;
  return (pm_target){index == PM_NO_SITE ? NULL : caller->shape->sites.items[index].callee, record->count};
}

typedef struct ballot {
  const pm_pair *pair;
  pm_votes votes; /* In the scratch of a thread. */
} ballot;

static void vote(pm_matcher *matcher, uint32_t item, void *ballots) {
  ballot *self = (ballot *)ballots + item;
  const pm_pair *pair = self->pair;
  for (uint32_t frame = 0; pair->is_aligned && frame < PM_MAX(pair->old_frames.count, 1); frame++) {
    const pm_node *caller = frame ? pair->old_frames.items[frame].function : pair->old;
    PM_EACH (record, caller->counts->records) {
      pm_target callee = callee_at(caller, record);
      pm_node *old = pm_matcher_old(matcher, callee.name);
      pm_location_mapping mapping;
      if (!old || !pm_pair_follow(pair, frame, record->location, &mapping))
        continue;
      pm_node *new = pm_matcher_new(matcher, mapping.to.callee);
      if (new && (old->partner != new || old->pairs.count > 1))
        PM_PUSH(matcher->scratch, self->votes,
                (pm_vote){old, new, pair, callee.count, mapping.confidence, mapping.to.location});
    }
  }
}

void pm_pairs_vote(pm_matcher *matcher, pm_pairs pairs, pm_arena *arena, pm_votes *votes) {
  ballot *ballots = PM_NEW(matcher->scratch, ballot, pairs.count);
  for (uint32_t i = 0; i < pairs.count; i++)
    ballots[i].pair = pairs.items[i];
  pm_matcher_for_each(matcher, pairs.count, vote, ballots);
  for (uint32_t i = 0; i < pairs.count; i++)
    PM_EACH (cast, ballots[i].votes)
      PM_PUSH(arena, *votes, *cast);
}

static void divide(const pm_node *old) {
  double calls = 0;
  PM_EACH (pair, old->pairs)
    calls += (*pair)->remainder ? 0 : (*pair)->calls;
  double all = PM_MAX(calls, (double)old->entries);
  for (uint32_t i = 0; i < old->pairs.count; i++) {
    pm_pair *pair = old->pairs.items[i];
    /* Calls that were not followed stay with the partner. */
    if (all > 0 && !pair->remainder)
      pair->share = (pair->calls + (i ? 0 : all - calls)) / all;
    pair->calls = 0;
  }
}

void pm_matcher_share(pm_matcher *matcher, pm_arena *arena) {
  /* A caller's own share scales its votes, so shares settle one level of calls in each round. */
  pm_votes votes = {0};
  pm_nodes divided = {0};
  PM_EACH (old, matcher->old)
    if ((*old)->pairs.count > 1)
      PM_PUSH(arena, divided, *old);
  if (divided.count)
    pm_pairs_vote(matcher, matcher->pairs, arena, &votes);
  for (int round = 0; round < SHARING_ROUNDS; round++) {
    PM_EACH (vote, votes) {
      pm_pair *pair = pm_pair_find(matcher, vote->old, vote->new);
      if (pair)
        pair->calls += (double)vote->calls * vote->caller->share;
    }
    PM_EACH (old, divided)
      divide(*old);
  }
}
