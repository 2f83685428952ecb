/* Propagates pairs along the call graph, as BinDiff does. If `main` called `step` where it now calls
 * `advance`, that is a vote for pairing the two, and their own calls vote in turn until a fixed point. This
 * follows a whole renamed call tree down from one known function, and tells apart instantiations of a
 * template that nothing in their bodies does. */
#include "match/align.h"
#include "match/comparison.h"
#include "match/pairing.h"
#include "match/parallel.h"
#include "match/tuning.h"
#include "support/hash.h"

/* A call can also have changed to another function, to a new wrapper, or to one half of a function that was
 * split. Until helpers have been expanded, which explains those, the two must be much alike. */
static bool makes_partners(const pm_matcher *matcher, const pm_vote *cast, pm_likeness body, double names) {
  if (!cast->old->samples)
    return names >= LIKE_NAMES ||
           (cast->old->shape ? body.share >= BODY_OF_UNSAMPLED : cast->confidence > CALL_OF_UNKNOWN);
  if (names >= LIKE_NAMES)
    return body.share >= BODY_WITH_LIKE_NAMES;
  bool may_be_helper = !matcher->expanded_at || cast->old->is_expanded || cast->new->is_expanded;
  if (may_be_helper)
    return body.share + names / 2 >= BODY_OF_POSSIBLE_HELPER;
  /* Where the call is beyond doubt, a rename is the likeliest thing to have happened. */
  bool is_sure = cast->confidence >= SURE_CALL;
  return body.share + names / 2 >= (is_sure ? BODY_AT_SURE_CALL : BODY_AT_OTHER_CALL) ||
         (is_sure && pm_node_size(cast->old) <= 2);
}

/* For functions of which one has a partner: it was cloned, or merged with another. */
static bool makes_further_pair(const pm_vote *cast, pm_likeness body, double names) {
  if (names >= LIKE_NAMES)
    return body.share >= BODY_OF_CLONE || !cast->old->samples;
  return body.agreements >= FURTHER_PAIR_SITES &&
         body.share >= (pm_node_is_unexplained(cast->new) ? BODY_OF_CLONE : BODY_OF_MERGED);
}

static bool has_same_path(pm_matcher *matcher, pm_node *old, pm_node *new) {
  return old->name->text && pm_node_structure(matcher, old)->keys[PM_KEY_PATH] ==
                                pm_node_structure(matcher, new)->keys[PM_KEY_PATH];
}

/* The call now goes to another overload or instantiation, whatever its body. One that passes the call on to
 * the old function is a wrapper, and takes nothing from it. */
static bool is_other_overload(pm_matcher *matcher, const pm_vote *cast) {
  if (!cast->old->partner || !cast->calls || cast->confidence < OVERLOAD_CALL ||
      !has_same_path(matcher, cast->old, cast->new))
    return false;
  PM_EACH (site, cast->new->shape->sites)
    if (site->callee == cast->old->partner->name)
      return false;
  return true;
}

/* Where one call became a choice between two instantiations, it was aligned with either. The counts say which
 * runs. */
static pm_node *likelier_instantiation(pm_matcher *matcher, const pm_vote *cast) {
  if (!cast->old->samples || cast->caller->is_identity || !has_same_path(matcher, cast->old, cast->new) ||
      !pm_nodes_contradict(matcher, cast->old, cast->new))
    return cast->new;
  const pm_shape *caller = cast->caller->new->shape;
  uint32_t own = pm_shape_find(caller, cast->site);
  if (own == PM_NO_SITE)
    return cast->new;
  for (uint32_t i = own > INSTANTIATION_REACH ? own - INSTANTIATION_REACH : 0;
       i < caller->sites.count && i <= own + INSTANTIATION_REACH; i++) {
    pm_node *rival = pm_matcher_new(matcher, caller->sites.items[i].callee);
    if (rival && (pm_node_is_free(rival) || rival == cast->old->partner) &&
        has_same_path(matcher, cast->old, rival) && !pm_nodes_contradict(matcher, cast->old, rival))
      return rival;
  }
  return cast->new;
}

static bool is_pending(const pm_matcher *matcher, const pm_vote *cast) {
  return !cast->old->is_settled && !pm_pair_find(matcher, cast->old, cast->new);
}

/* Leaves one vote for each two functions that are no pair, with the confidence of the surest. */
static void merge_votes(const pm_matcher *matcher, pm_arena *arena, pm_votes *votes) {
  pm_map seen = {0};
  uint32_t kept = 0;
  PM_EACH (cast, *votes) {
    if (!is_pending(matcher, cast))
      continue;
    void **slot = pm_map_slot(arena, &seen, pm_hash_add(cast->old->name->guid, cast->new->name->guid));
    pm_vote *known = *slot;
    if (known) {
      known->confidence = PM_MAX(known->confidence, cast->confidence);
    } else {
      *slot = &votes->items[kept];
      votes->items[kept++] = *cast;
    }
  }
  votes->count = kept;
}

/* A vote, and what the bodies and names of its two functions make of it. */
typedef struct verdict {
  pm_vote *cast;
  pm_candidate candidate;
  bool makes_partners, makes_further_pair;
} verdict;

static void judge_vote(pm_matcher *matcher, uint32_t item, void *verdicts) {
  verdict *self = (verdict *)verdicts + item;
  pm_vote *cast = self->cast;
  cast->new = likelier_instantiation(matcher, cast);
  pm_likeness body = pm_nodes_compare(matcher, cast->old, cast->new);
  double names = pm_names_likeness(matcher, cast->old, cast->new);
  double prior =
      (cast->caller->is_identity ? PRIOR_IN_UNCHANGED_CALLER : PRIOR_IN_EDITED_CALLER) * cast->confidence;
  self->candidate = (pm_candidate){cast->old, cast->new, body.share + names + cast->confidence,
                                   pm_pair_confidence(prior, body, names)};
  self->makes_partners =
      pm_may_be_renamed(matcher, cast->old, cast->new) && makes_partners(matcher, cast, body, names);
  self->makes_further_pair = makes_further_pair(cast, body, names) || is_other_overload(matcher, cast);
}

static void count_votes(pm_matcher *matcher, pm_arena *arena, const pm_votes *votes) {
  static const char how[] = "called from the same place";
  verdict *verdicts = PM_NEW(arena, verdict, votes->count);
  for (uint32_t i = 0; i < votes->count; i++)
    verdicts[i].cast = &votes->items[i];
  pm_matcher_for_each(matcher, votes->count, judge_vote, verdicts);
  pm_candidates candidates = {0}, further = {0};
  for (uint32_t i = 0; i < votes->count; i++) {
    if (verdicts[i].makes_partners)
      PM_PUSH(arena, candidates, verdicts[i].candidate);
    if (verdicts[i].makes_further_pair)
      PM_PUSH(arena, further, verdicts[i].candidate);
  }

  pm_candidates_accept(matcher, &candidates, 0, how);
  PM_EACH (candidate, further) {
    pm_node *old = candidate->old, *new = candidate->new;
    if ((old->pairs.count || (new->pairs.count && pm_may_be_renamed(matcher, old, new))) &&
        !pm_pair_find(matcher, old, new))
      pm_pair_add(matcher, old, new, how, candidate->confidence);
  }
}

void pm_pair_by_callers(pm_matcher *matcher, pm_vote_queue *queue) {
  pm_arena *arena = pm_arena_new();
  do {
    pm_pairs sampled = {0};
    for (; queue->voters < matcher->pairs.count; queue->voters++)
      if (matcher->pairs.items[queue->voters]->old->counts)
        PM_PUSH(arena, sampled, matcher->pairs.items[queue->voters]);
    pm_pairs_align(matcher, sampled, false);
    pm_pairs_vote(matcher, sampled, queue->arena, &queue->cast);
    merge_votes(matcher, arena, &queue->cast);
    count_votes(matcher, arena, &queue->cast);
    PM_EACH (cast, queue->cast)
      if (is_pending(matcher, cast))
        PM_PUSH(queue->arena, queue->refused, *cast);
    queue->cast.count = 0;
    pm_arena_reset(arena);
  } while (queue->voters < matcher->pairs.count);
  pm_arena_free(arena);
}
