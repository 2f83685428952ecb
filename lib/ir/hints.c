#include "ir/hints.h"

#include "ir/metadata.h"

typedef struct pm_hint {
  LLVMValueRef branch, weights;
  bool is_decided; /* By samples, if any flow through it. */
} hint;

/* Only the count of a block that has no other way in says how often a branch is taken. Without one, flow
 * inference splits evenly, which is worse than the hint. */
static bool is_decided(LLVMValueRef branch, const pm_map *counted) {
  for (unsigned i = 0, count = LLVMGetNumSuccessors(branch); i < count; i++) {
    LLVMBasicBlockRef successor = LLVMGetSuccessor(branch, i);
    if (pm_map_get(counted, (uintptr_t)successor) && pm_block_only_way_in(successor))
      return true;
  }
  return false;
}

static pm_map counted_blocks(pm_arena *arena, const pm_outline *outline, const pm_context *counts) {
  const pm_context **contexts = pm_outline_contexts(arena, outline, counts);
  pm_map counted = {0};
  PM_EACH (site, outline->sites)
    if (pm_outline_record(site, contexts))
      *pm_map_slot(arena, &counted, (uintptr_t)outline->blocks.items[site->block]) = site->instruction;
  return counted;
}

pm_hints pm_outline_take_hints(pm_arena *arena, const pm_outline *outline, const pm_context *counts) {
  pm_hints hints = {0};
  PM_EACH (block, outline->blocks) {
    LLVMValueRef branch = pm_block_branch(*block);
    if (branch && pm_prof_get(branch))
      PM_PUSH(arena, hints, (hint){branch, pm_prof_get(branch), false});
  }
  pm_map counted = hints.count ? counted_blocks(arena, outline, counts) : (pm_map){0};
  PM_EACH (each, hints) {
    each->is_decided = is_decided(each->branch, &counted);
    if (each->is_decided)
      pm_prof_set(each->branch, NULL);
  }
  return hints;
}

void pm_outline_return_hints(const pm_outline *outline, pm_hints hints, bool drops_others) {
  PM_EACH (each, hints)
    each->is_decided &= pm_prof_get(each->branch) != NULL;
  PM_EACH (block, outline->blocks)
    if (drops_others && pm_block_branch(*block))
      pm_prof_set(pm_block_branch(*block), NULL);
  PM_EACH (each, hints)
    if (!each->is_decided)
      pm_prof_set(each->branch, each->weights);
}
