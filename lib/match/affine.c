/* Global sequence alignment with affine gaps, by Gotoh's algorithm inside a band. Between `a b c` and `a x y
 * b c`, it prefers one insertion of two items to two of one.
 *
 * An edit costs much to open and little to extend, so unchanged runs stay together. A backward pass finds the
 * best score from each cell to the end, which gives the alignment. A forward pass then gives, for every cell,
 * the best score of any alignment through it. How far the best rival falls short is a match's margin: it
 * tells a block that can only be here from one of three that look alike. Neither direction is favoured. */
#include "match/affine.h"

#include "match/tuning.h"

#include <limits.h>
#include <string.h>

enum { UNREACHABLE = INT_MIN / 4 };

/* Best scores, by whether the neighbouring step is a match or a gap. */
typedef struct best {
  int by_match, by_gap;
} best;

typedef struct cell {
  best onward;
  int score;
} cell;

typedef struct table {
  const pm_scorer *scorer;
  const pm_span *band;
  uint32_t old_count, new_count;
  int gap_open;
  cell **rows; /* Each starts at its span's first column. */
} table;

static const best unreachable = {UNREACHABLE, UNREACHABLE};

static inline best onward(const table *self, uint32_t row, uint32_t column) {
  if (row > self->old_count || column < self->band[row].first || column > self->band[row].last)
    return unreachable;
  return self->rows[row][column - self->band[row].first].onward;
}

static int score_at(const table *self, uint32_t row, uint32_t column) {
  return self->rows[row][column - self->band[row].first].score;
}

/* Edits are mostly whole blocks, so a gap should not end between a block and its calls. */
static inline int resume_cost(const table *self, uint32_t row, uint32_t column) {
  if (row >= self->old_count || column >= self->new_count)
    return 0;
  uint32_t old = self->scorer->old->items.items[row].site.leader,
           new = self->scorer->new->items.items[column].site.leader;
  return old < row || new < column ? SPLIT_BLOCK : 0;
}

static void fill_backward(table *self) {
  for (uint32_t row = self->old_count + 1; row--;)
    for (uint32_t column = self->band[row].last + 1; column-- > self->band[row].first;) {
      cell *here = &self->rows[row][column - self->band[row].first];
      bool can_match = row < self->old_count && column < self->new_count;
      here->score = can_match ? pm_score(self->scorer, row, column) : PM_SCORE_NEVER;
      int match = here->score == PM_SCORE_NEVER ? UNREACHABLE
                                                : here->score + onward(self, row + 1, column + 1).by_match;
      int down = onward(self, row + 1, column).by_gap, right = onward(self, row, column + 1).by_gap;
      int gap = PM_MAX(down, right);
      if (row < self->old_count || column < self->new_count)
        here->onward = (best){PM_MAX(match, gap - self->gap_open),
                              PM_MAX(match - resume_cost(self, row, column), gap - GAP_EXTEND)};
    }
}

static void trace(const table *self, pm_alignment *alignment) {
  bool in_gap = false;
  for (uint32_t row = 0, column = 0; row < self->old_count && column < self->new_count;) {
    best here = onward(self, row, column);
    int score = score_at(self, row, column);
    in_gap = score == PM_SCORE_NEVER ||
             score + onward(self, row + 1, column + 1).by_match !=
                 (in_gap ? here.by_gap + resume_cost(self, row, column) : here.by_match);
    if (!in_gap)
      pm_alignment_set(alignment, row++, column++, (pm_choice){score, INT_MAX});
    else if (onward(self, row + 1, column).by_gap >= onward(self, row, column + 1).by_gap)
      row++;
    else
      column++;
  }
}

/* Whether matching the old item at `row` instead would give the new item much the same count. */
static bool is_harmless(const table *self, uint32_t row, uint32_t chosen) {
  const pm_item *a = &self->scorer->old->items.items[row], *b = &self->scorer->old->items.items[chosen];
  return row == chosen || (a->has_count && b->has_count && pm_counts_agree(a->count, b->count));
}

static int into_gap(const table *self, best from) {
  return PM_MAX(from.by_match - self->gap_open, from.by_gap - GAP_EXTEND);
}

static int through_match(const table *self, best from, uint32_t row, uint32_t column) {
  return PM_MAX(from.by_match, from.by_gap - resume_cost(self, row, column)) + score_at(self, row, column);
}

static void weigh_rivals(pm_arena *arena, const table *self, pm_alignment *alignment) {
  int total = onward(self, 0, 0).by_match;
  best *above = PM_NEW(arena, best, self->new_count + 1), *current = PM_NEW(arena, best, self->new_count + 1);
  for (uint32_t row = 0; row <= self->old_count; row++) {
    pm_span span = self->band[row], span_above = row ? self->band[row - 1] : (pm_span){1, 0};
    for (uint32_t column = span.first; column <= span.last; column++) {
      best here = row || column ? unreachable : (best){0, UNREACHABLE};
      if (column > span_above.first && column - 1 <= span_above.last)
        here.by_match = through_match(self, above[column - 1], row - 1, column - 1);
      if (column >= span_above.first && column <= span_above.last)
        here.by_gap = into_gap(self, above[column]);
      if (column > span.first)
        here.by_gap = PM_MAX(here.by_gap, into_gap(self, current[column - 1]));
      current[column] = here;

      uint32_t chosen = column < self->new_count ? alignment->new_to_old[column] : PM_NO_SITE;
      if (chosen == PM_NO_SITE)
        continue;
      int rival = into_gap(self, here) + onward(self, row, column + 1).by_gap;
      if (row < self->old_count && !is_harmless(self, row, chosen)) {
        int through = through_match(self, here, row, column) + onward(self, row + 1, column + 1).by_match;
        rival = PM_MAX(rival, through);
      }
      alignment->choices[chosen].margin = PM_MIN(alignment->choices[chosen].margin, total - rival);
    }
    best *swapped = above;
    above = current;
    current = swapped;
  }
}

static uint32_t *unmatched(pm_arena *arena, uint32_t count) {
  return memset(PM_NEW(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

pm_alignment pm_sequences_align(pm_arena *arena, const pm_scorer *scorer, const pm_span *band,
                                bool wants_margins) {
  table self = {scorer,
                band,
                scorer->old->items.count,
                scorer->new->items.count,
                scorer->has_probes ? PROBE_GAP_OPEN : LINE_GAP_OPEN,
                NULL};
  self.rows = PM_NEW(arena, cell *, self.old_count + 1);
  for (uint32_t row = 0; row <= self.old_count; row++)
    self.rows[row] = PM_NEW(arena, cell, band[row].last - band[row].first + 1);
  pm_alignment alignment = {unmatched(arena, self.old_count), unmatched(arena, self.new_count),
                            PM_NEW(arena, pm_choice, self.old_count)};
  fill_backward(&self);
  trace(&self, &alignment);
  if (wants_margins)
    weigh_rivals(arena, &self, &alignment);
  return alignment;
}

void pm_alignment_set(pm_alignment *alignment, uint32_t old_index, uint32_t new_index, pm_choice choice) {
  if (alignment->old_to_new[old_index] != PM_NO_SITE)
    alignment->new_to_old[alignment->old_to_new[old_index]] = PM_NO_SITE;
  if (alignment->new_to_old[new_index] != PM_NO_SITE)
    alignment->old_to_new[alignment->new_to_old[new_index]] = PM_NO_SITE;
  alignment->old_to_new[old_index] = new_index;
  alignment->new_to_old[new_index] = old_index;
  alignment->choices[old_index] = choice;
}
