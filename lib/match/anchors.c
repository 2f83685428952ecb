/* Aligning two functions of 20,000 sites would take 400 million cells. As in patience diff, items that are
 * unique on both sides, such as the only call of `flush`, are taken as anchors. Their longest increasing
 * subsequence fixes a path through the table, and only a band around that path is searched. */
#include "match/anchors.h"

#include "match/tuning.h"
#include "support/hash.h"

typedef struct occurrence {
  uint32_t counts[2], indices[2];
} occurrence;

typedef PM_VECTOR(occurrence *) occurrences;

static void note(pm_arena *arena, pm_map *map, occurrences *list, uint64_t signature, int side,
                 uint32_t index) {
  occurrence *found = pm_map_get(map, signature);
  if (!found && side == 0) {
    found = *pm_map_slot(arena, map, signature) = PM_NEW(arena, occurrence, 1);
    PM_PUSH(arena, *list, found);
  }
  if (found) {
    found->counts[side]++;
    found->indices[side] = index;
  }
}

pm_anchors pm_anchors_find(pm_arena *arena, const pm_scorer *scorer) {
  const pm_sequence *sequences[] = {scorer->old, scorer->new};
  bool uses_code = scorer->old->has_code && scorer->new->has_code;
  pm_map map = {0};
  occurrences list = {0};
  for (int side = 0; side < 2; side++) {
    uint64_t recent[ANCHOR_RUN] = {0};
    for (uint32_t i = 0; i < sequences[side]->items.count; i++) {
      uint64_t signature = pm_item_signature(&sequences[side]->items.items[i], uses_code);
      if (!signature)
        continue;
      memmove(recent + 1, recent, sizeof recent - sizeof *recent);
      recent[0] = signature;
      note(arena, &map, &list, signature, side, i);
      note(arena, &map, &list, pm_hash_bytes(recent, sizeof recent), side, i);
    }
  }
  pm_anchors anchors = {0};
  PM_EACH (each, list) {
    const occurrence *found = *each;
    bool is_repeat = anchors.count && anchors.items[anchors.count - 1].from == found->indices[0];
    if (found->counts[0] == 1 && found->counts[1] == 1 && !is_repeat)
      PM_PUSH(arena, anchors, (pm_edge){found->indices[0], found->indices[1]});
  }
  return anchors;
}

/* The longest increasing subsequence, by patience sorting, with room for one more. */
static pm_anchors longest_chain(pm_arena *arena, const pm_anchors *anchors) {
  uint32_t *tails = PM_NEW(arena, uint32_t, anchors->count),
           *before = PM_NEW(arena, uint32_t, anchors->count);
  uint32_t length = 0;
  for (uint32_t i = 0; i < anchors->count; i++) {
    uint32_t low = 0, high = length;
    while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (anchors->items[tails[middle]].to < anchors->items[i].to)
        low = middle + 1;
      else
        high = middle;
    }
    before[i] = low ? tails[low - 1] : 0;
    tails[low] = i;
    length = PM_MAX(length, low + 1);
  }
  pm_anchors chain = {PM_NEW(arena, pm_edge, length + 1), length, length + 1};
  for (uint32_t place = length, i = length ? tails[length - 1] : 0; place--; i = before[i])
    chain.items[place] = anchors->items[i];
  return chain;
}

/* The rectangle between two corners, or a strip along its diagonal where that is too wide. */
static void fill_rows(pm_span *rows, pm_edge from, pm_edge to, uint32_t width_limit) {
  uint64_t height = to.from - from.from, width = to.to - from.to;
  for (uint32_t row = from.from; row <= to.from; row++) {
    pm_span span = {from.to, to.to};
    if (width > width_limit && height) {
      uint64_t start = width * (row - from.from) / height, end = width * (row - from.from + 1) / height;
      span.first += (uint32_t)(start > width_limit / 2 ? start - width_limit / 2 : 0);
      span.last = (uint32_t)PM_MIN(from.to + end + width_limit / 2, to.to);
    }
    rows[row] = (pm_span){row == from.from ? rows[row].first : span.first, span.last};
  }
}

pm_span *pm_anchors_band(pm_arena *arena, const pm_anchors *anchors, uint32_t old_count, uint32_t new_count) {
  pm_anchors chain = {0};
  if ((uint64_t)old_count * new_count > SMALL_TABLE)
    chain = longest_chain(arena, anchors);
  PM_PUSH(arena, chain, (pm_edge){old_count, new_count});
  pm_span *tight = PM_NEW(arena, pm_span, old_count + 1), *rows = PM_NEW(arena, pm_span, old_count + 1);
  pm_edge corner = {0, 0};
  PM_EACH (anchor, chain) {
    fill_rows(tight, corner, *anchor, PM_MAX(NARROWEST_BAND, CELL_BUDGET / (old_count + 1)));
    corner = *anchor;
  }
  for (uint32_t row = 0; row <= old_count; row++)
    rows[row] = (pm_span){tight[row > ANCHOR_SLACK ? row - ANCHOR_SLACK : 0].first,
                          tight[PM_MIN(row + ANCHOR_SLACK, old_count)].last};
  return rows;
}
