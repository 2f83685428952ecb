#include "count/placement.h"

static uint32_t junction_count(uint32_t blocks) {
  return 2 * blocks + 1;
}

static uint32_t start_of(uint32_t block) {
  return 2 * block + 1;
}

static uint32_t end_of(uint32_t block) {
  return 2 * block + 2;
}

/* A union-find forest, in which the least member is the root. So the outside stays 0. */
static uint32_t find(uint32_t *parents, uint32_t member) {
  while (parents[member] != member)
    member = parents[member] = parents[parents[member]];
  return member;
}

static bool unite(uint32_t *parents, uint32_t a, uint32_t b) {
  a = find(parents, a);
  b = find(parents, b);
  parents[PM_MAX(a, b)] = PM_MIN(a, b);
  return a != b;
}

typedef struct ranked {
  uint32_t block;
  int64_t cost; /* Of counting it. */
} ranked;

static int compare_costliest_first(const void *a, const void *b) {
  const ranked *left = a, *right = b;
  return left->cost != right->cost ? PM_COMPARE(right->cost, left->cost)
                                   : PM_COMPARE(left->block, right->block);
}

/* A block costs more in each loop around it. Within a loop, one where paths part or meet runs more often than
 * its neighbours. */
static ranked *rank_blocks(pm_arena *arena, const pm_block_facts *blocks, uint32_t count,
                           const pm_edge *edges, uint32_t edge_count) {
  enum { LOOP_COST = 1 << 16 };
  ranked *order = PM_NEW(arena, ranked, count);
  int64_t *depth_changes = PM_NEW(arena, int64_t, count + 1), depth = 0;
  for (const pm_edge *edge = edges; edge < edges + edge_count; edge++) {
    order[edge->from].cost++;
    order[edge->to].cost++;
    depth_changes[edge->to] += edge->to <= edge->from;
    depth_changes[edge->from + 1] -= edge->to <= edge->from;
  }
  for (uint32_t i = 0; i < count; i++) {
    depth += depth_changes[i];
    order[i] = (ranked){i, order[i].cost + depth * LOOP_COST + !blocks[i].is_needed};
  }
  qsort(order, count, sizeof *order, compare_costliest_first);
  return order;
}

pm_counted_block *pm_counters_place(pm_arena *arena, const pm_block_facts *blocks, uint32_t count,
                                    const pm_edge *edges, uint32_t edge_count) {
  uint32_t *parents = PM_NEW(arena, uint32_t, junction_count(count));
  for (uint32_t i = 0; i < junction_count(count); i++)
    parents[i] = i;
  unite(parents, start_of(0), PM_JUNCTION_OUTSIDE);
  for (const pm_edge *edge = edges; edge < edges + edge_count; edge++)
    unite(parents, end_of(edge->from), start_of(edge->to));
  for (uint32_t i = 0; i < count; i++)
    if (blocks[i].may_leave)
      unite(parents, end_of(i), PM_JUNCTION_OUTSIDE);

  pm_counted_block *placed = PM_NEW(arena, pm_counted_block, count);
  for (uint32_t i = 0; i < count; i++)
    placed[i] = (pm_counted_block){find(parents, start_of(i)), find(parents, end_of(i)), false};
  /* Kruskal's method. A block that is open at both ends and holds no probe says nothing about any other. */
  const ranked *order = rank_blocks(arena, blocks, count, edges, edge_count);
  for (uint32_t i = 0; i < count; i++) {
    pm_counted_block *block = &placed[order[i].block];
    bool is_useless = block->from == block->to && !blocks[order[i].block].is_needed;
    block->has_counter = !unite(parents, block->from, block->to) && !is_useless;
  }
  return placed;
}

typedef struct junction {
  uint64_t surplus;  /* What is known to enter, less what is known to leave, modulo 2^64. */
  uint32_t unknowns; /* The blocks at it whose counts are not known yet... */
  uint32_t mixed;    /* ...and the exclusive or of their indices. */
} junction;

static void settle(junction *junctions, const pm_counted_block *block, uint32_t index, uint64_t count) {
  junction *from = &junctions[block->from], *to = &junctions[block->to];
  from->surplus -= count;
  to->surplus += count;
  from->unknowns--;
  to->unknowns--;
  from->mixed ^= index;
  to->mixed ^= index;
}

void pm_counters_solve(pm_arena *arena, const pm_counted_block *blocks, uint32_t count, uint64_t *counts) {
  junction *junctions = PM_NEW(arena, junction, junction_count(count));
  for (uint32_t i = 0; i < count; i++) {
    junction *ends[] = {&junctions[blocks[i].from], &junctions[blocks[i].to]};
    for (size_t end = 0; end < PM_LENGTH(ends); end++) {
      ends[end]->unknowns++;
      ends[end]->mixed ^= i;
    }
    if (blocks[i].has_counter || blocks[i].from == blocks[i].to)
      settle(junctions, &blocks[i], i, counts[i]);
  }
  /* Takes the leaves off the tree, one chain at a time. */
  for (uint32_t first = 1; first < junction_count(count); first++)
    for (uint32_t at = first; at != PM_JUNCTION_OUTSIDE && junctions[at].unknowns == 1;) {
      uint32_t index = junctions[at].mixed;
      bool leaves = blocks[index].from == at;
      uint64_t flow = leaves ? junctions[at].surplus : -junctions[at].surplus;
      settle(junctions, &blocks[index], index, flow);
      counts[index] = flow > INT64_MAX ? 0 : flow; /* A thread was killed between two counters. */
      at = leaves ? blocks[index].to : blocks[index].from;
    }
}
