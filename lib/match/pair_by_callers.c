/* When a call of `a` in an old function lines up with a call of `b` in its partner, that is a vote for `a`
 * having become `b`. This follows a whole renamed call tree down from one known function, and tells apart
 * instantiations of a template that nothing in their bodies does. */
#include "match/align.h"
#include "match/pairing.h"
#include "support/hash.h"

typedef struct vote {
  pm_subject *old, *new;
  double calls;
  float confidence; /* Of the surest call. */
} vote;

typedef void vote_visitor(pm_matcher *matcher, vote cast, void *user);

static void visit_call(pm_matcher *matcher, const pm_pair *pair, uint32_t part, pm_location site,
                       pm_target callee, vote_visitor *visit, void *user) {
  pm_link link;
  if (!pm_pair_follow(pair, part, site, &link))
    return;
  vote cast = {pm_matcher_old(matcher, callee.name), pm_matcher_new(matcher, link.to.callee),
               (double)callee.count * pair->share, link.confidence};
  if (cast.old && cast.new)
    visit(matcher, cast, user);
}

/* Visits the direct calls of an aligned pair that ran. */
static void visit_votes(pm_matcher *matcher, const pm_pair *pair, vote_visitor *visit, void *user) {
  for (uint32_t part = 0; part < PM_MAX(pair->old_parts.count, 1); part++) {
    const pm_subject *caller = part ? pair->old_parts.items[part].function : pair->old;
    PM_EACH (record, caller->counts->records) {
      uint32_t index = caller->shape ? pm_shape_find(caller->shape, record->location) : PM_NO_SITE;
      const pm_name *callee = index == PM_NO_SITE ? NULL : caller->shape->sites.items[index].callee;
      if (record->targets.count == 1)
        visit_call(matcher, pair, part, record->location, record->targets.items[0], visit, user);
      else if (callee && record->count)
        visit_call(matcher, pair, part, record->location, (pm_target){callee, record->count}, visit, user);
    }
  }
}

typedef struct ballot {
  pm_arena *arena;
  pm_map seen;
  PM_VECTOR(vote *) votes;
} ballot;

static void collect(pm_matcher *matcher, vote cast, void *user) {
  ballot *box = user;
  if (cast.old->is_settled || pm_pair_find(matcher, cast.old, cast.new))
    return;
  void **slot = pm_map_slot(box->arena, &box->seen, pm_hash_add(cast.old->name->guid, cast.new->name->guid));
  if (!*slot) {
    *slot = pm_arena_copy(box->arena, &cast, sizeof cast);
    PM_PUSH(box->arena, box->votes, *slot);
  }
  vote *known = *slot;
  known->confidence = PM_MAX(known->confidence, cast.confidence);
}

/* A call can also have changed to another function, to a new wrapper, or to one half of a function that was
 * split. Until helpers have been opened, which explains those, the two must be much alike. */
static bool makes_partners(const pm_matcher *matcher, const vote *cast, pm_likeness body, double names) {
  if (!cast->old->samples)
    return names >= 0.6 || (cast->old->shape ? body.share >= 0.5 : cast->confidence > 0.8);
  if (names >= 0.6)
    return body.share >= 0.2;
  bool may_be_helper = !matcher->opened_at || cast->old->is_opened || cast->new->is_opened;
  if (may_be_helper)
    return body.share + names / 2 >= 0.8;
  /* Where the call is beyond doubt, a rename is the likeliest thing to have happened. */
  bool is_sure = cast->confidence >= 0.95F;
  return body.share + names / 2 >= (is_sure ? 0.15 : 0.5) || (is_sure && pm_subject_size(cast->old) <= 2);
}

/* For functions of which one has a partner: it was cloned, or merged with another. */
static bool makes_further_pair(const vote *cast, pm_likeness body, double names) {
  if (names >= 0.6)
    return body.share >= 0.3 || !cast->old->samples;
  return body.agreements >= 4 && body.share >= (pm_subject_is_unexplained(cast->new) ? 0.3 : 0.7);
}

static void count_votes(pm_matcher *matcher, ballot *box) {
  static const char how[] = "called from the same place";
  pm_candidates candidates = {0}, further = {0};
  PM_EACH (each, box->votes) {
    const vote *cast = *each;
    pm_likeness body = pm_subjects_compare(matcher, cast->old, cast->new);
    double names = pm_names_likeness(matcher, cast->old, cast->new);
    pm_candidate candidate = {cast->old, cast->new, body.share + names + cast->confidence,
                              (float)(0.85 + 0.14 * PM_MAX(body.share, names))};
    if (makes_partners(matcher, cast, body, names))
      PM_PUSH(box->arena, candidates, candidate);
    if (makes_further_pair(cast, body, names))
      PM_PUSH(box->arena, further, candidate);
  }
  box->votes.count = 0;
  pm_candidates_accept(matcher, &candidates, 0, how);
  PM_EACH (candidate, further) {
    pm_subject *old = candidate->old, *new = candidate->new;
    if ((old->pairs.count || new->pairs.count) && !pm_pair_find(matcher, old, new))
      pm_pair_add(matcher, old, new, how, candidate->confidence);
  }
}

void pm_pair_by_callers(pm_matcher *matcher, uint32_t first) {
  ballot box = {.arena = pm_arena_new()};
  while (first < matcher->pairs.count) {
    for (; first < matcher->pairs.count; first++) {
      pm_pair *pair = matcher->pairs.items[first];
      if (!pair->old->counts)
        continue;
      if (!pair->is_aligned)
        pm_pair_align(matcher, pair, false);
      visit_votes(matcher, pair, collect, &box);
    }
    count_votes(matcher, &box);
  }
  pm_arena_free(box.arena);
}

static void add_calls(pm_matcher *matcher, vote cast, void *user) {
  (void)user;
  pm_pair *pair = pm_pair_find(matcher, cast.old, cast.new);
  if (pair)
    pair->calls += cast.calls;
}

void pm_matcher_share(pm_matcher *matcher) {
  /* A caller's own share scales its votes, so shares settle one level of calls in each round. */
  enum { ROUNDS = 6 };
  for (int round = 0; round < ROUNDS && matcher->pairs_by_subjects.count; round++) {
    PM_EACH (pair, matcher->pairs)
      (*pair)->calls = 0;
    PM_EACH (pair, matcher->pairs)
      if ((*pair)->is_aligned)
        visit_votes(matcher, *pair, add_calls, NULL);
    PM_EACH (each, matcher->old) {
      const pm_subject *old = *each;
      double calls = 0;
      PM_EACH (pair, old->pairs)
        calls += (*pair)->calls;
      double all = PM_MAX(calls, (double)old->entries);
      /* Calls that were not followed stay with the partner. */
      for (uint32_t i = 0; old->pairs.count > 1 && all > 0 && i < old->pairs.count; i++)
        old->pairs.items[i]->share = (old->pairs.items[i]->calls + (i ? 0 : all - calls)) / all;
    }
  }
}
