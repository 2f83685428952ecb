#include "match/score.h"

#include <math.h>

#include "support/hash.h"

/* Beyond this many items, a neighbour has probably been moved by another edit. */
enum { REACH = 24, NEIGHBOUR_LIMIT = 6 };

bool pm_counts_agree(double a, double b) {
  double larger = PM_MAX(a, b), excess = fabs(a - b) - 0.05 * larger;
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
      return 35;
    return old->record && new->site.callee && pm_record_find(old->record, new->site.callee) ? 35 : -15;
  }
  /* One target may be all that an indirect call ever saw. */
  if (new->site.kind == PM_SITE_INDIRECT_CALL)
    return old->is_guessed ? 10 : -15;
  if (!old->callee_key || !new->callee_key)
    return 5;
  int weight = 10 * PM_MIN(old->callee_weight, new->callee_weight);
  if (old->callee_key == new->callee_key)
    return 35 + weight;
  if (old->callee_base && old->callee_base == new->callee_base)
    return 25 + weight / 2;
  bool old_is_free = pm_subject_is_free(old->callee), new_is_free = pm_subject_is_free(new->callee);
  return old_is_free && new_is_free ? 0 : old_is_free || new_is_free ? -15 : -25;
}

/* An old item of which the profile gives only a count. */
static int score_bare_count(const pm_scorer *scorer, const pm_item *old, const pm_item *new) {
  /* A call that ran would have named its target, unless that is outside the profiled binary. */
  bool would_have_target = new->callee || new->site.kind == PM_SITE_INDIRECT_CALL;
  return scorer->has_targets && old->count > 0 && would_have_target ? -20 : 0;
}

static int score_kinds(const pm_scorer *scorer, const pm_item *old, const pm_item *new) {
  if (old->site.kind == PM_SITE_UNKNOWN)
    return score_bare_count(scorer, old, new);
  if (is_call(old) != is_call(new))
    return scorer->has_probes ? PM_SCORE_NEVER : -25;
  return is_call(old) ? score_callees(old, new) : 0;
}

static int score_fingerprints(const pm_item *old, const pm_item *new) {
  uint32_t a = old->site.fingerprint, b = new->site.fingerprint;
  /* An inlined call shows no arguments. */
  if (!a || !b)
    return is_call(old) ? 0 : a == b ? 4 : -6;
  int shared = __builtin_popcount(a & b), all = __builtin_popcount(a | b);
  if (a == b)
    return 8 + 6 * PM_MIN(all, 5);
  return (10 * shared - 4 * all) * PM_MIN(all, 5) * 7 / (10 * all);
}

static int score_code(const pm_item *old, const pm_item *new) {
  int score = score_fingerprints(old, new);
  if (old->site.column && new->site.column)
    score += old->site.column == new->site.column ? 18 : old->column_step == new->column_step ? 10 : -7;
  score += old->line_step == new->line_step ? 7 : -4;
  if (old->successors.count != new->successors.count)
    return score - 6;
  return score + (old->successors.count && old->successor_steps == new->successor_steps ? 8 : 1);
}

static int score_neighbours(const pm_scorer *scorer, const pm_neighbours *old, const pm_neighbours *new) {
  if (old->count > NEIGHBOUR_LIMIT || new->count > NEIGHBOUR_LIMIT)
    return 0;
  int score = 0;
  for (uint32_t i = 0; i < old->count; i++) {
    uint32_t partner = scorer->old_to_new[old->items[i]];
    bool is_neighbour = false;
    for (uint32_t j = 0; j < new->count; j++)
      is_neighbour |= new->items[j] == partner;
    score += is_neighbour ? 8 : partner == PM_NO_SITE ? 0 : -4;
  }
  return PM_MAX(PM_MIN(score, 16), -8);
}

static int score_surroundings(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index) {
  const pm_item *old = &scorer->old->items.items[old_index], *new = &scorer->new->items.items[new_index];
  if (old->site.leader != old_index && old->site.leader != PM_NO_SITE && new->site.leader != new_index)
    return scorer->old_to_new[old->site.leader] == new->site.leader ? 8 : -2;
  return score_neighbours(scorer, &old->successors, &new->successors) +
         score_neighbours(scorer, &old->predecessors, &new->predecessors);
}

/* The old count that would land on another new item, were all around this match shifted alike. */
static bool shifted_count(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index, uint32_t other,
                          double *count) {
  int64_t step = (int64_t)other - new_index, index = old_index + step;
  if (step < -REACH || step > REACH || index < 0 || index >= scorer->old->items.count)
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
  if (!neighbours->count || neighbours->count > NEIGHBOUR_LIMIT)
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
    return count > 0 ? 10 : 1;
  return count < least || count > most ? -14 : 2;
}

/* Without the old code, the counts are the evidence: they should conserve flow in the new one. */
static int score_flow(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index) {
  const pm_item *old = &scorer->old->items.items[old_index], *new = &scorer->new->items.items[new_index];
  if (!old->has_count || new->site.leader == PM_NO_SITE)
    return 0;
  if (new->site.leader == new_index)
    return score_conservation(scorer, old_index, new_index, true) +
           score_conservation(scorer, old_index, new_index, false);
  double leader_count;
  if (!shifted_count(scorer, old_index, new_index, new->site.leader, &leader_count))
    return 0;
  return !pm_counts_agree(old->count, leader_count) ? -14 : old->count > 0 ? 10 : 1;
}

int pm_score(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index) {
  const pm_item *old = &scorer->old->items.items[old_index], *new = &scorer->new->items.items[new_index];
  int score = 0;
  if (scorer->has_same_checksum && !old->part && !new->part &&
      pm_location_equal(old->site.location, new->site.location))
    score += 10;
  if (!old->is_present || !new->is_present) {
    if (old->is_present == new->is_present)
      return score + 6;
    /* A profile can lack what ran too seldom, and what the backend removed. */
    return score + (old->is_present || scorer->old->has_code ? -8 : -4);
  }
  score += score_kinds(scorer, old, new);
  if (score < PM_SCORE_NEVER / 2)
    return PM_SCORE_NEVER;
  if (old->site.location.discriminator != new->site.location.discriminator)
    score -= old->site.location.discriminator && new->site.location.discriminator ? 3 : 15;
  else if (old->site.location.discriminator)
    score += 6;
  if (!old->has_code || !new->has_code)
    return score + 3 + score_flow(scorer, old_index, new_index);
  return score + score_code(old, new) +
         (scorer->old_to_new ? score_surroundings(scorer, old_index, new_index) : 0);
}
