/* An ordered alignment cannot match both branches of an `if` whose condition was inverted. The rest is found
 * by seed and extend: an anchor that the alignment passed over seeds a run, which grows in both directions
 * while it fits better than what it displaces. Then matches spread along edges, and from calls to their
 * blocks. */
#include "match/moves.h"

#include "match/tuning.h"

typedef struct mover {
  pm_arena *arena;
  const pm_scorer *scorer;
  pm_alignment *alignment;
  PM_VECTOR(uint32_t) pending; /* Matched old items to spread from. */
} mover;

static int held_score(const mover *self, uint32_t old_index) {
  if (old_index == PM_NO_SITE || self->alignment->old_to_new[old_index] == PM_NO_SITE)
    return 0;
  return PM_MAX(self->alignment->choices[old_index].score, 0);
}

/* Branches that trade places leave their columns and edges behind, so those count for less against a move. */
static int defended_score(const mover *self, uint32_t old_index) {
  int score = held_score(self, old_index);
  if (!score || !self->scorer->old->has_code)
    return score;
  const pm_item *new = &self->scorer->new->items.items[self->alignment->old_to_new[old_index]];
  return self->scorer->old->items.items[old_index].site.fingerprint == new->site.fingerprint ? score
                                                                                             : score / 3;
}

static int gain(const mover *self, uint32_t old_index, uint32_t new_index) {
  int of_old = defended_score(self, old_index),
      of_new = defended_score(self, self->alignment->new_to_old[new_index]);
  return pm_score(self->scorer, old_index, new_index) - PM_MAX(of_old, of_new);
}

/* How many items in one direction are worth taking, and what they gain. */
static uint32_t grow(const mover *self, pm_edge seed, int direction, int *best_gain) {
  uint32_t best_length = 0;
  int sum = 0, best = 0;
  for (uint32_t length = 1; length < MOVE_LIMIT && sum > best - MOVE_PATIENCE; length++) {
    uint32_t old_index = seed.from + direction * length, new_index = seed.to + direction * length;
    if (old_index >= self->scorer->old->items.count || new_index >= self->scorer->new->items.count)
      break;
    sum += gain(self, old_index, new_index);
    if (sum > best) {
      best = sum;
      best_length = length;
    }
  }
  *best_gain += best;
  return best_length;
}

static void try_run(mover *self, pm_edge seed) {
  int total = gain(self, seed.from, seed.to) - MOVE_COST;
  if (total < -MOVE_PATIENCE)
    return;
  uint32_t before = grow(self, seed, -1, &total), after = grow(self, seed, 1, &total);
  for (uint32_t i = 0; total > 0 && i <= before + after; i++) {
    uint32_t old_index = seed.from - before + i, new_index = seed.to - before + i;
    int score = pm_score(self->scorer, old_index, new_index);
    if (score != PM_SCORE_NEVER)
      pm_alignment_set(self->alignment, old_index, new_index, (pm_choice){score, total});
  }
}

static bool try_match(mover *self, uint32_t old_index, uint32_t new_index, int least_score) {
  const pm_alignment *alignment = self->alignment;
  if (old_index == PM_NO_SITE || new_index == PM_NO_SITE || alignment->old_to_new[old_index] != PM_NO_SITE ||
      alignment->new_to_old[new_index] != PM_NO_SITE)
    return false;
  int score = pm_score(self->scorer, old_index, new_index);
  if (score < least_score)
    return false;
  pm_alignment_set(self->alignment, old_index, new_index, (pm_choice){score, SPREAD_MARGIN});
  PM_PUSH(self->arena, self->pending, old_index);
  return true;
}

static void spread_to(mover *self, const pm_neighbours *old, const pm_neighbours *new) {
  if (old->count > SPREAD_NEIGHBOURS || new->count > SPREAD_NEIGHBOURS)
    return;
  /* The likest go first. */
  for (int least_score = 2 * PM_SCORE_AGREES; least_score >= 0; least_score -= PM_SCORE_AGREES)
    for (uint32_t i = 0; i < old->count; i++)
      for (uint32_t j = 0; j < new->count; j++)
        try_match(self, old->items[i], new->items[j], least_score);
}

/* Where the old code is unknown, a call's block is the item before it that has the same count and is no call.
 */
static uint32_t leader_of_old(const pm_sequence *old, uint32_t index) {
  const pm_item *items = old->items.items;
  if (items[index].has_code || items[index].site.kind == PM_SITE_UNKNOWN)
    return items[index].site.leader;
  bool leads = index && items[index - 1].has_count && !items[index - 1].callee_key &&
               pm_counts_agree(items[index - 1].count, items[index].count);
  return leads ? index - 1 : PM_NO_SITE;
}

static bool is_bare(const pm_sequence *sequence, uint32_t index) {
  return index == PM_NO_SITE || __builtin_popcount(sequence->items.items[index].site.fingerprint) < 2;
}

/* A block that holds little but a call goes where the call went, even if it had been matched elsewhere. */
static void take_leader(mover *self, uint32_t old_call, uint32_t new_call) {
  const pm_sequence *old_sequence = self->scorer->old;
  uint32_t old = leader_of_old(old_sequence, old_call),
           new = self->scorer->new->items.items[new_call].site.leader;
  if (old == PM_NO_SITE || new == PM_NO_SITE)
    return;
  pm_alignment *alignment = self->alignment;
  int margin = alignment->choices[old_call].margin;
  bool is_sure =
      self->scorer->has_probes && margin > 0 && old && new && old + 1 == old_call && new + 1 == new_call;
  if (alignment->old_to_new[old] == new) {
    if (is_sure)
      alignment->choices[old].margin = PM_MAX(alignment->choices[old].margin, margin);
  } else if (is_sure && is_bare(old_sequence, old) && is_bare(old_sequence, alignment->new_to_old[new])) {
    pm_alignment_set(alignment, old, new, (pm_choice){0, margin});
  } else {
    try_match(self, old, new, -PM_SCORE_AGREES);
  }
}

static void spread(mover *self) {
  for (uint32_t i = self->scorer->old->items.count; i--;)
    if (held_score(self, i) >= PM_SCORE_AGREES)
      PM_PUSH(self->arena, self->pending, i);
  while (self->pending.count) {
    uint32_t old_index = self->pending.items[--self->pending.count];
    if (self->alignment->old_to_new[old_index] == PM_NO_SITE)
      continue;
    const pm_item *old = &self->scorer->old->items.items[old_index];
    const pm_item *new = &self->scorer->new->items.items[self->alignment->old_to_new[old_index]];
    take_leader(self, old_index, self->alignment->old_to_new[old_index]);
    spread_to(self, &old->successors, &new->successors);
    spread_to(self, &old->predecessors, &new->predecessors);
  }
}

void pm_alignment_add_moves(pm_arena *arena, const pm_scorer *scorer, const pm_anchors *anchors,
                            pm_alignment *alignment) {
  mover self = {.arena = arena, .scorer = scorer, .alignment = alignment};
  PM_EACH (anchor, *anchors)
    if (alignment->old_to_new[anchor->from] != anchor->to)
      try_run(&self, *anchor);
  spread(&self);
}
