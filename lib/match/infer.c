/* What flows into a block flows out of it. A block whose edges on one side are all known is known, and a
 * known block fixes the last unknown edge on either side. */
#include "match/infer.h"

enum { SWEEP_LIMIT = 16 };

typedef struct side {
  double known_sum;
  uint32_t degree, unknown;
} side;

typedef struct block {
  side sides[2]; /* Outgoing, then incoming. */
} block;

static bool settle_edge(const pm_edge *edge, block *blocks, const double *counts) {
  const uint32_t ends[] = {edge->from, edge->to};
  for (int end = 0; end < 2; end++) {
    const side *own = &blocks[ends[end]].sides[end];
    double rest = counts[ends[end]] - own->known_sum;
    if (counts[ends[end]] < 0 || (own->unknown > 1 && rest > 0))
      continue;
    for (int each = 0; each < 2; each++) {
      blocks[ends[each]].sides[each].known_sum += PM_MAX(rest, 0);
      blocks[ends[each]].sides[each].unknown--;
    }
    return true;
  }
  return false;
}

static void propagate(pm_arena *arena, const pm_shape *shape, double *counts) {
  block *blocks = PM_NEW(arena, block, shape->sites.count);
  bool *is_settled = PM_NEW(arena, bool, shape->edges.count), has_changed = true;
  PM_EACH (edge, shape->edges) {
    blocks[edge->from].sides[0].unknown = ++blocks[edge->from].sides[0].degree;
    blocks[edge->to].sides[1].unknown = ++blocks[edge->to].sides[1].degree;
  }
  for (int sweep = 0; has_changed && sweep < SWEEP_LIMIT; sweep++) {
    has_changed = false;
    for (uint32_t i = 0; i < shape->edges.count; i++) {
      const pm_edge *edge = &shape->edges.items[i];
      if (is_settled[i] || !settle_edge(edge, blocks, counts))
        continue;
      is_settled[i] = has_changed = true;
      const uint32_t ends[] = {edge->from, edge->to};
      for (int end = 0; end < 2; end++)
        if (counts[ends[end]] < 0 && !blocks[ends[end]].sides[end].unknown)
          counts[ends[end]] = blocks[ends[end]].sides[end].known_sum;
    }
  }
}

double *pm_block_counts_infer(pm_arena *arena, const pm_shape *shape, const pm_records *records) {
  double *counts = PM_NEW(arena, double, shape->sites.count);
  for (uint32_t i = 0; i < shape->sites.count; i++)
    counts[i] = -1;
  PM_EACH (record, *records) {
    uint32_t index = pm_shape_find(shape, record->location);
    uint32_t leader = index == PM_NO_SITE ? index : shape->sites.items[index].leader;
    if (leader != PM_NO_SITE && (leader == index || counts[leader] < 0))
      counts[leader] = (double)record->count;
  }
  propagate(arena, shape, counts);
  for (uint32_t i = 0; i < shape->sites.count; i++)
    if (shape->sites.items[i].leader != PM_NO_SITE)
      counts[i] = counts[shape->sites.items[i].leader];
  return counts;
}
