/* Iterative proportional fitting of edge flows.
 *
 * Take a loop that was peeled once, entered 100 times, whose body probe counted 1000. The two copies of the
 * probe sum to 1000, and flow is conserved, so the peeled copy ran 100 times and the other 900.
 *
 * A block that is alone in a sum is pinned to it. A round first scales the edges into every other block by
 * how far that block's sums are off, which shifts the odds of the branches that lead there. Then it sweeps
 * forward: each block takes the flow that arrives, or its pin, and hands it on in its edges' present
 * proportions. The same is then done backward. A sweep carries a count along a whole chain of blocks, so a
 * few rounds suffice at any size. Where the sums leave a choice, branches stay even. */
#include "ir/flow.h"

#include <math.h>

enum { FORWARD, BACKWARD, ROUND_LIMIT = 64 };

/* Scaling cannot bring back a flow of zero, so none falls below this. */
static const double least = 1e-6;
static const double unlikely = 1e-3;
static const double tolerance = 1e-3;

typedef struct block {
  PM_VECTOR(uint32_t) leaving[2]; /* Edges, in either direction of travel. */
  double count, pin, settled[2];
  double wanted, present; /* Totals over the known sums that it shares with other blocks. */
  uint32_t visited_edges;
  bool is_reached;
} block;

typedef struct solver {
  pm_arena *arena;
  const pm_flow *flow;
  block *blocks;
  double *edges, *sums;
  PM_VECTOR(uint32_t) postorder;
} solver;

static void order_blocks(solver *self) {
  PM_VECTOR(uint32_t) path = {0};
  PM_PUSH(self->arena, path, 0);
  self->blocks[0].is_reached = true;
  while (path.count) {
    block *last = &self->blocks[path.items[path.count - 1]];
    if (last->visited_edges == last->leaving[FORWARD].count) {
      PM_PUSH(self->arena, self->postorder, path.items[--path.count]);
      continue;
    }
    uint32_t next = self->flow->edges.items[last->leaving[FORWARD].items[last->visited_edges++]].to;
    if (!self->blocks[next].is_reached)
      PM_PUSH(self->arena, path, next);
    self->blocks[next].is_reached = true;
  }
}

static void pin_blocks(solver *self) {
  enum { SHARED = -1 };
  const pm_flow *flow = self->flow;
  struct {
    int64_t block;
    uint32_t terms;
  } *owners = pm_arena_alloc(self->arena, flow->sums.count, sizeof *owners);
  PM_EACH (term, flow->terms) {
    bool is_sole = !owners[term->sum].terms++ || owners[term->sum].block == term->block;
    owners[term->sum].block = is_sole ? (int64_t)term->block : SHARED;
  }
  for (uint32_t i = 0; i < flow->sums.count; i++) {
    if (!owners[i].terms || owners[i].block == SHARED || flow->sums.items[i] < 0)
      continue;
    block *owner = &self->blocks[owners[i].block];
    owner->pin = fmax(owner->pin, flow->sums.items[i] / owners[i].terms + least);
  }
}

static void scale_edges(solver *self, const block *from, int direction, double factor) {
  PM_EACH (edge, from->leaving[direction])
    self->edges[*edge] = fmax(self->edges[*edge] * factor, least * least);
}

static double total_edges(const solver *self, const block *from, int direction) {
  double total = 0;
  PM_EACH (edge, from->leaving[direction])
    total += self->edges[*edge];
  return total;
}

static void fit_sums(solver *self, int direction) {
  const pm_flow *flow = self->flow;
  for (uint32_t i = 0; i < flow->sums.count; i++)
    self->sums[i] = 0;
  PM_EACH (term, flow->terms) {
    double *sum = &self->sums[term->sum], count = self->blocks[term->block].count;
    *sum = flow->are_maxima ? fmax(*sum, count) : *sum + count;
  }
  PM_EACH (term, flow->terms) {
    if (flow->sums.items[term->sum] < 0)
      continue;
    block *member = &self->blocks[term->block];
    double target = flow->sums.items[term->sum] + least;
    /* Below the largest, a block is free. */
    if (flow->are_maxima && member->count < self->sums[term->sum] && member->count <= target)
      continue;
    member->wanted += target / (flow->are_maxima ? member->count : self->sums[term->sum]);
    member->present++;
  }
  PM_EACH (index, self->postorder) {
    block *each = &self->blocks[*index];
    if (each->present && !each->pin) {
      each->count *= each->wanted / each->present;
      scale_edges(self, each, !direction, each->wanted / each->present);
    }
  }
}

/* Returns whether any count moved since the last sweep in this direction. */
static bool sweep(solver *self, int direction) {
  bool moved = false;
  for (uint32_t i = 0, count = self->postorder.count; i < count; i++) {
    block *each = &self->blocks[self->postorder.items[direction == FORWARD ? count - 1 - i : i]];
    if (each->pin)
      each->count = each->pin;
    else if (each->leaving[!direction].count)
      each->count = total_edges(self, each, !direction);
    else if (each->leaving[direction].count && !each->present) /* An entry or exit that no sum speaks of. */
      each->count = total_edges(self, each, direction);
    each->wanted = each->present = 0;
    if (each->leaving[direction].count)
      scale_edges(self, each, direction, each->count / total_edges(self, each, direction));
    moved |= fabs(each->count - each->settled[direction]) > tolerance * (each->count + 1);
    each->settled[direction] = each->count;
  }
  return moved;
}

pm_flow_counts pm_flow_solve(pm_arena *arena, const pm_flow *flow) {
  solver self = {.arena = arena,
                 .flow = flow,
                 .blocks = PM_NEW(arena, block, flow->block_count),
                 .edges = PM_NEW(arena, double, flow->edges.count),
                 .sums = PM_NEW(arena, double, flow->sums.count)};
  for (uint32_t i = 0; i < flow->edges.count; i++) {
    pm_edge edge = flow->edges.items[i];
    PM_PUSH(arena, self.blocks[edge.from].leaving[FORWARD], i);
    self.edges[i] = flow->is_unlikely[edge.to] ? unlikely : 1;
  }
  order_blocks(&self);
  for (uint32_t i = 0; i < flow->edges.count; i++)
    if (self.blocks[flow->edges.items[i].from].is_reached)
      PM_PUSH(arena, self.blocks[flow->edges.items[i].to].leaving[BACKWARD], i);
  for (uint32_t i = 0; i < flow->block_count; i++)
    self.blocks[i].count = self.blocks[i].is_reached ? 1 : least;
  pin_blocks(&self);

  bool moved = sweep(&self, FORWARD);
  for (int round = 0; moved && round < ROUND_LIMIT; round++) {
    fit_sums(&self, BACKWARD);
    moved = sweep(&self, BACKWARD);
    fit_sums(&self, FORWARD);
    moved |= sweep(&self, FORWARD);
  }
  double *counts = PM_NEW(arena, double, flow->block_count);
  for (uint32_t i = 0; i < flow->block_count; i++)
    counts[i] = fmax((self.blocks[i].settled[FORWARD] + self.blocks[i].settled[BACKWARD]) / 2, least);
  return (pm_flow_counts){counts, self.edges};
}
