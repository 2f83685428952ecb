/* The substitution score of the alignment. Each observation adds its log-odds from tuning.h, as in a naive
 * Bayes classifier. Two calls of the same rare function in the same column score high, and a call never
 * matches a block's probe. Without the old code, the evidence is whether the old counts would conserve flow
 * in the new one. */
#include "match/score.h"

#include <math.h>

#include "match/tuning.h"
#include "support/hash.h"

bool pm_counts_agree(double a, double b) {
  double larger = PM_MAX(a, b), excess = fabs(a - b) - COUNT_TOLERANCE * larger;
  return excess <= 0 || excess * excess <= 4 * larger;
}

uint64_t pm_item_signature(const pm_item *item, bool uses_code) {
  if (!uses_code || !item->has_code)
    return item->callee_key;
  if (!item->callee_key && __builtin_popcount(item->site.fingerprint) < 2)
    return 0;
  return pm_hash_add(item->callee_key, item->site.fingerprint);
}

static bool is_call(const pm_item *item) {
  return item->site.kind == PM_SITE_DIRECT_CALL || item->site.kind == PM_SITE_INDIRECT_CALL;
}

static int score_callees(const pm_item *old, const pm_item *new) {
  if (old->site.kind == PM_SITE_INDIRECT_CALL) {
    if (new->site.kind == PM_SITE_INDIRECT_CALL)
      return BOTH_INDIRECT;
    return old->record && new->site.callee && pm_record_find(old->record, new->site.callee)
               ? NOW_DIRECT_TO_A_TARGET
               : DIRECT_AGAINST_INDIRECT;
  }
  /* One target may be all that an indirect call ever saw. */
  if (new->site.kind == PM_SITE_INDIRECT_CALL)
    return old->is_guessed ? INDIRECT_WITH_ONE_TARGET : DIRECT_AGAINST_INDIRECT;
  if (!old->callee_key || !new->callee_key)
    return CALLEE_UNKNOWN;
  int weight = PER_CALLEE_WEIGHT * PM_MIN(old->callee_weight, new->callee_weight);
  if (old->callee_key == new->callee_key)
    return SAME_CALLEE + weight;
  if (old->callee_base && old->callee_base == new->callee_base)
    return SAME_CALLEE_BASE + weight / 2;
  bool old_is_free = pm_node_is_free(old->callee), new_is_free = pm_node_is_free(new->callee);
  return old_is_free && new_is_free   ? 0
         : old_is_free || new_is_free ? OTHER_CALLEE_WITHOUT_PARTNER
                                      : OTHER_CALLEE;
}

/* An old item of which the profile gives only a count. */
static int score_bare_count(const pm_scorer *scorer, const pm_item *old, const pm_item *new) {
  /* A call that ran would have named its target, unless that is outside the profiled binary. */
  bool would_have_target = new->callee || new->site.kind == PM_SITE_INDIRECT_CALL;
  return scorer->has_targets && old->count > 0 && would_have_target ? CALL_WITHOUT_TARGET : 0;
}

static int score_kinds(const pm_scorer *scorer, const pm_item *old, const pm_item *new) {
  if (old->site.kind == PM_SITE_UNKNOWN)
    return score_bare_count(scorer, old, new);
  if (is_call(old) != is_call(new))
    return scorer->has_probes ? PM_SCORE_NEVER : CALL_AGAINST_BLOCK;
  return is_call(old) ? score_callees(old, new) : 0;
}

static int score_fingerprints(const pm_item *old, const pm_item *new) {
  uint32_t a = old->site.fingerprint, b = new->site.fingerprint;
  /* An inlined call shows no arguments. */
  if (!a || !b)
    return is_call(old) ? 0 : a == b ? BOTH_EMPTY : ONE_EMPTY;
  int shared = __builtin_popcount(a & b), all = __builtin_popcount(a | b);
  if (a == b)
    return SAME_FINGERPRINT + PER_FINGERPRINT_BIT * PM_MIN(all, 5);
  /* From -5 for each bit when none is shared, to 5 when all are. */
  return (10 * shared - 5 * all) * PM_MIN(all, 7) / all;
}

static int score_code(const pm_item *old, const pm_item *new) {
  int score = score_fingerprints(old, new);
  if (old->site.column && new->site.column)
    score += old->site.column == new->site.column   ? SAME_COLUMN
             : old->column_step == new->column_step ? SAME_COLUMN_STEP
                                                    : OTHER_COLUMN;
  score += old->line_step == new->line_step ? SAME_LINE_STEP : OTHER_LINE_STEP;
  if (old->successors.count != new->successors.count)
    return score - OTHER_DEGREE_COST;
  return score + (old->successors.count && old->successor_steps == new->successor_steps ? SAME_SUCCESSORS
                                                                                        : SAME_DEGREE);
}

static int score_neighbours(const pm_scorer *scorer, const pm_neighbours *old, const pm_neighbours *new) {
  if (old->count > SCORED_NEIGHBOURS || new->count > SCORED_NEIGHBOURS)
    return 0;
  int score = 0;
  for (uint32_t i = 0; i < old->count; i++) {
    uint32_t partner = scorer->old_to_new[old->items[i]];
    bool is_neighbour = false;
    for (uint32_t j = 0; j < new->count; j++)
      is_neighbour |= new->items[j] == partner;
    score += is_neighbour ? NEIGHBOUR_MATCHED : partner == PM_NO_SITE ? 0 : NEIGHBOUR_ELSEWHERE;
  }
  return PM_MAX(PM_MIN(score, NEIGHBOURS_AT_BEST), NEIGHBOURS_AT_WORST);
}

static int score_surroundings(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index) {
  const pm_item *old = &scorer->old->items.items[old_index], *new = &scorer->new->items.items[new_index];
  if (old->site.leader != old_index && old->site.leader != PM_NO_SITE && new->site.leader != new_index)
    return scorer->old_to_new[old->site.leader] == new->site.leader ? LEADER_MATCHED : LEADER_ELSEWHERE;
  return score_neighbours(scorer, &old->successors, &new->successors) +
         score_neighbours(scorer, &old->predecessors, &new->predecessors);
}

/* The old count that would land on another new item, were all around this match shifted alike. */
static bool shifted_count(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index, uint32_t other,
                          double *count) {
  int64_t step = (int64_t)other - new_index, index = old_index + step;
  if (step < -FLOW_REACH || step > FLOW_REACH || index < 0 || index >= scorer->old->items.count)
    return false;
  *count = scorer->old->items.items[index].count;
  return scorer->old->items.items[index].has_count;
}

/* A block runs at least as often as the neighbours that only it leads to, and at most as often as all. */
static int score_conservation(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index,
                              bool is_forward) {
  const pm_item *items = scorer->new->items.items;
  const pm_neighbours *neighbours =
      is_forward ? &items[new_index].successors : &items[new_index].predecessors;
  if (!neighbours->count || neighbours->count > SCORED_NEIGHBOURS)
    return 0;
  double count = scorer->old->items.items[old_index].count, least = 0, most = 0;
  for (uint32_t i = 0; i < neighbours->count; i++) {
    const pm_item *other = &items[neighbours->items[i]];
    double other_count;
    if (!shifted_count(scorer, old_index, new_index, neighbours->items[i], &other_count)) {
      most = INFINITY;
      continue;
    }
    most += other_count;
    if ((is_forward ? other->predecessors.count : other->successors.count) == 1)
      least += other_count;
  }
  if (pm_counts_agree(count, least) || (most < INFINITY && pm_counts_agree(count, most)))
    return count > 0 ? FLOW_CONSERVED : BOTH_ZERO;
  return count < least || count > most ? FLOW_BROKEN : FLOW_POSSIBLE;
}

/* Without the old code, the counts are the evidence: they should conserve flow in the new one. */
static int score_flow(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index) {
  const pm_item *old = &scorer->old->items.items[old_index], *new = &scorer->new->items.items[new_index];
  if (!old->has_count || new->site.leader == PM_NO_SITE)
    return 0;
  if (new->site.leader == new_index)
    return score_conservation(scorer, old_index, new_index, true) +
           score_conservation(scorer, old_index, new_index, false);
  /* The nearer the site that it is compared with, the less an edit between them matters. */
  bool follows_call = scorer->has_probes && new_index && new[-1].site.leader == new->site.leader;
  double block_count;
  if (!(follows_call && shifted_count(scorer, old_index, new_index, new_index - 1, &block_count)) &&
      !shifted_count(scorer, old_index, new_index, new->site.leader, &block_count))
    return 0;
  return !pm_counts_agree(old->count, block_count) ? FLOW_BROKEN
         : old->count > 0                          ? SAME_COUNT_AS_LEADER
                                                   : BOTH_ZERO;
}

static bool is_helper_entry(const pm_item *item) {
  return item->frame && item->site.location.offset == 1;
}

int pm_score(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index) {
  const pm_item *old = &scorer->old->items.items[old_index], *new = &scorer->new->items.items[new_index];
  if (old->is_taken || new->is_taken)
    return PM_SCORE_NEVER;
  int score = 0;
  if (scorer->has_same_checksum && !old->frame && !new->frame &&
      pm_location_equal(old->site.location, new->site.location))
    score += SAME_ID_AND_CHECKSUM;
  if (!old->is_present || !new->is_present) {
    if (old->is_present == new->is_present)
      return score + BOTH_ABSENT;
    /* A profile can lack what ran too seldom, and what the backend removed. */
    return score + (old->is_present || scorer->old->has_code ? ONE_ABSENT : UNSAMPLED);
  }
  score += score_kinds(scorer, old, new);
  if (score < PM_SCORE_NEVER / 2)
    return PM_SCORE_NEVER;
  if (scorer->has_probes && is_helper_entry(old) != is_helper_entry(new))
    score -= HELPER_ENTRY_COST;
  if (old->site.location.discriminator != new->site.location.discriminator)
    score -= old->site.location.discriminator && new->site.location.discriminator ? OTHER_DISCRIMINATOR_COST
                                                                                  : LONE_DISCRIMINATOR_COST;
  else if (old->site.location.discriminator)
    score += SAME_DISCRIMINATOR;
  if (!old->has_code || !new->has_code)
    return score + WITHOUT_CODE + score_flow(scorer, old_index, new_index);
  return score + score_code(old, new) +
         (scorer->old_to_new ? score_surroundings(scorer, old_index, new_index) : 0);
}
