/* LLVM gives a block the largest count among its lines. That suits the early IR that the compiler annotates,
 * but by the time of the link one line stands in many blocks: rotating a loop copies its test to the block
 * before it, which then seems as hot as the loop. A line's count is really that of the hottest block that has
 * it. So the lines that only one block has fix that block, and the flow between such blocks settles the
 * others. */
#include "ir/lines.h"

#include <math.h>

#include "ir/metadata.h"

/* Unrolling notes how many iterations one pass over a line stands for, and a profile counts them all. */
static uint32_t duplication_factor(uint32_t discriminator) {
  uint32_t rest = discriminator >> (discriminator & 1 ? 1 : discriminator & 0x40 ? 14 : 7);
  return PM_MAX(pm_prefix_decode(rest), 1);
}

static void add_lines(pm_arena *arena, const pm_outline *outline, const pm_context *counts,
                      bool is_flow_sensitive, pm_flow *flow) {
  const pm_context **contexts = pm_outline_contexts(arena, outline, counts);
  pm_map last_terms = {0};
  PM_EACH (site, outline->sites) {
    const pm_record *record = pm_outline_record(site, contexts);
    if (!record)
      continue;
    void **slot = pm_map_slot(arena, &last_terms, (uintptr_t)record);
    pm_flow_term *term = *slot;
    if (term && term->block == site->block)
      continue;
    if (!term) {
      term = *slot = PM_NEW(arena, pm_flow_term, 1);
      term->sum = flow->sums.count;
      uint32_t discriminator = is_flow_sensitive ? 0 : pm_discriminator_of(site->place.debug_location);
      PM_PUSH(arena, flow->sums, (double)record->count / duplication_factor(discriminator));
    }
    term->block = site->block;
    PM_PUSH(arena, flow->terms, *term);
  }
}

/* Like LLVM, adds one to each weight, since sampling cannot show that an edge is never taken. */
static void weigh_branch(pm_arena *arena, LLVMValueRef branch, const double *edges, unsigned count) {
  double largest = 0;
  for (unsigned i = 0; i < count; i++)
    largest = fmax(largest, edges[i]);
  if (largest < 0.5)
    return;
  pm_tuple weights = {.arena = arena, .context = LLVMGetTypeContext(LLVMTypeOf(branch))};
  pm_tuple_text(&weights, "branch_weights");
  for (unsigned i = 0; i < count; i++)
    pm_tuple_integer(&weights, 32, (uint64_t)(edges[i] * fmin(1, UINT32_MAX / largest) + 1.5));
  pm_prof_finish(branch, &weights);
}

void pm_outline_weigh_lines(pm_arena *arena, const pm_outline *outline, const pm_context *counts,
                            bool is_flow_sensitive) {
  pm_flow flow = {.block_count = outline->blocks.count, .are_maxima = true};
  add_lines(arena, outline, counts, is_flow_sensitive, &flow);
  if (!flow.sums.count || flow.block_count == 1)
    return;
  pm_outline_add_edges(arena, outline, &flow);
  const double *edges = pm_flow_solve(arena, &flow).edges;
  PM_EACH (block, outline->blocks) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(*block);
    unsigned count = LLVMGetNumSuccessors(end);
    if (pm_block_branch(*block))
      weigh_branch(arena, end, edges, count);
    edges += count;
  }
}
