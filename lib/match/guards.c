/* When a guard is deleted, the code behind it matches its old self perfectly, but its counts are wrong:
 *
 *     note(i);        1000        note(i);      1000
 *     if (flag)       1000
 *       spare(i);        0        spare(i);        0, although nothing can come between the calls
 *
 * The sign is a hot block whose flow cannot go on, with deleted code between it and what follows. The old
 * code from there on, for as long as it stays cold, is left to flow inference. */
#include "match/guards.h"

#include "match/tuning.h"

typedef struct search {
  pm_comparison *comparison;
  bool has_probes;
  uint32_t *deleted_before; /* For each old index, how many old items before it match nothing. */
  bool *was_guarded;
} search;

/* The old item that gives a new one its count, or NULL. */
static const pm_item *source_of(const search *self, uint32_t new_index) {
  uint32_t index = self->comparison->alignment.new_to_old[new_index];
  const pm_item *old = index == PM_NO_SITE ? NULL : &self->comparison->old.items.items[index];
  return old && old->has_count && !old->frame ? old : NULL;
}

static bool is_far_below(double count, double hot) {
  return count * GUARD_FACTOR < hot && !pm_counts_agree(count, hot);
}

/* With lines, the guard itself must be seen: the line just before, which ran as often as the block, is gone.
 */
static bool follows_deleted_guard(const search *self, const pm_item *hot, uint32_t cold) {
  const pm_item *items = self->comparison->old.items.items;
  uint32_t guard = cold - 1;
  while (&items[guard] > hot && !items[guard].is_present)
    guard--;
  return self->deleted_before[guard + 1] > self->deleted_before[guard] &&
         pm_counts_agree(items[guard].count, hot->count) &&
         items[cold].count * GUARD_FACTOR_OF_LINES < hot->count;
}

/* `hot` leads straight to `cold` in the new code. */
static void drop_run(search *self, const pm_item *hot, const pm_item *cold) {
  const pm_sequence *old = &self->comparison->old;
  pm_alignment *alignment = &self->comparison->alignment;
  uint32_t from = (uint32_t)(hot - old->items.items), to = (uint32_t)(cold - old->items.items);
  if (from >= to || self->deleted_before[to] == self->deleted_before[from] ||
      (!self->has_probes && !follows_deleted_guard(self, hot, to)))
    return;
  for (uint32_t i = to; i < old->items.count && is_far_below(old->items.items[i].count, hot->count); i++) {
    uint32_t partner = alignment->old_to_new[i];
    if (partner == PM_NO_SITE)
      continue;
    self->was_guarded[partner] = true;
    alignment->old_to_new[i] = alignment->new_to_old[partner] = PM_NO_SITE;
  }
}

static void check_successors(search *self, const pm_item *block, const pm_item *hot) {
  const pm_item *first = NULL;
  double sum = 0;
  for (uint32_t i = 0; i < block->successors.count; i++) {
    const pm_item *next = source_of(self, block->successors.items[i]);
    if (!next)
      return;
    sum += next->count;
    first = !first || next < first ? next : first;
  }
  if (first && is_far_below(sum, hot->count))
    drop_run(self, hot, first);
}

bool *pm_comparison_drop_guarded(pm_arena *arena, pm_comparison *comparison, bool has_probes) {
  search self = {comparison, has_probes, PM_NEW(arena, uint32_t, comparison->old.items.count + 1),
                 PM_NEW(arena, bool, comparison->new.items.count)};
  for (uint32_t i = 0; i < comparison->old.items.count; i++) {
    uint32_t partner = comparison->alignment.old_to_new[i];
    bool lives_on = partner != PM_NO_SITE && comparison->new.items.items[partner].is_present;
    self.deleted_before[i + 1] =
        self.deleted_before[i] + (comparison->old.items.items[i].is_present && !lives_on);
  }
  for (uint32_t i = 0; i < comparison->new.items.count; i++) {
    const pm_item *item = &comparison->new.items.items[i], *own = source_of(&self, i);
    uint32_t leader = item->site.leader;
    if (!own || leader == PM_NO_SITE)
      continue;
    const pm_item *block = source_of(&self, leader);
    if (leader == i)
      check_successors(&self, item, own);
    else if (block && is_far_below(own->count, block->count))
      drop_run(&self, block, own);
  }
  return self.was_guarded;
}
