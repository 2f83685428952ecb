/* Unrolling, peeling and jump threading copy probes, and a profile has one count for all copies. LLVM gives
 * each copy that count times the copy's factor. Without a profile at compile time every factor is 100%, and
 * with a stale one they are wrong, so they are worked out afresh from the flow through the function.
 *
 * An indirect call that was promoted is a special case. Its direct copies take the share of their target.
 * The copies that are still indirect share 100%, because LLVM scales the site's targets by their factor. */
#include "ir/copies.h"

#include <llvm-c/DebugInfo.h>

#include "ir/metadata.h"
#include "support/hash.h"

enum { BLOCK_FACTOR_OPERAND = 3, CALL_FACTOR_SHIFT = 19, CALL_FACTOR_MASK = 0x7f, CALL_FACTOR_FULL = 100 };

/* The copies of one probe that call the same function, or none. */
typedef struct group {
  uint32_t index;
  double share; /* Of the probe's count. */
  double total; /* The counts of the copies' blocks. */
} group;

static double share_of(const pm_outline_site *site, const pm_record *record) {
  if (site->place.kind != PM_SITE_INDIRECT_CALL || !site->callee || !record || !record->targets.count)
    return 1;
  double total = 0;
  PM_EACH (target, record->targets)
    total += (double)target->count;
  const pm_target *own = pm_record_find(record, site->callee);
  return own && total ? (double)own->count / total : 0;
}

/* Gives each site its group, and each group its sum in the flow. */
static group **group_sites(pm_arena *arena, const pm_outline *outline, const pm_context *counts,
                           pm_flow *flow) {
  const pm_context **contexts = pm_outline_contexts(arena, outline, counts);
  group **groups = PM_NEW(arena, group *, outline->sites.count);
  pm_map by_probe = {0};
  for (uint32_t i = 0; i < outline->sites.count; i++) {
    const pm_outline_site *site = &outline->sites.items[i];
    uint64_t probe = (uint64_t)site->place.frame->index << 32 | site->place.location.offset;
    void **slot =
        pm_map_slot(arena, &by_probe, site->callee ? pm_hash_add(probe, site->callee->guid) : probe);
    if (!*slot) {
      const pm_record *record = pm_outline_record(site, contexts);
      group *added = *slot = PM_NEW(arena, group, 1);
      *added = (group){.index = flow->sums.count, .share = share_of(site, record)};
      /* A call's count also covers copies that were inlined or promoted, which have no probe left. */
      PM_PUSH(arena, flow->sums, record && site->place.kind == PM_SITE_BLOCK ? (double)record->count : -1);
    }
    groups[i] = *slot;
    PM_PUSH(arena, flow->terms, (pm_flow_term){site->block, groups[i]->index});
  }
  return groups;
}

static void set_block_factor(LLVMValueRef probe, double factor) {
  LLVMValueRef old = LLVMGetOperand(probe, BLOCK_FACTOR_OPERAND);
  uint64_t wanted = factor < 1 ? (uint64_t)(factor * 0x1p64) : UINT64_MAX;
  if (LLVMConstIntGetZExtValue(old) != wanted)
    LLVMSetOperand(probe, BLOCK_FACTOR_OPERAND, LLVMConstInt(LLVMTypeOf(old), wanted, false));
}

/* Rounds down, since a block weighs as much as the heaviest of its probes. */
static void set_call_factor(pm_arena *arena, LLVMDIBuilderRef builder, const pm_outline_site *site) {
  enum { OPERAND_PARENT_SCOPE = 1 };
  LLVMMetadataRef location = site->place.debug_location;
  uint32_t old = pm_discriminator_of(location), percent = (uint32_t)(site->factor * CALL_FACTOR_FULL + 0.05);
  uint32_t wanted = (old & ~((uint32_t)CALL_FACTOR_MASK << CALL_FACTOR_SHIFT)) | percent << CALL_FACTOR_SHIFT;
  if (wanted == old)
    return;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(site->instruction));
  LLVMMetadataRef scope = LLVMDILocationGetScope(location);
  LLVMValueRef parent =
      pm_node_operands(arena, LLVMMetadataAsValue(context, scope)).items[OPERAND_PARENT_SCOPE];
  scope = LLVMDIBuilderCreateLexicalBlockFile(builder, LLVMValueAsMetadata(parent), LLVMDIScopeGetFile(scope),
                                              wanted);
  LLVMInstructionSetDebugLoc(site->instruction,
                             LLVMDIBuilderCreateDebugLocation(context, LLVMDILocationGetLine(location),
                                                              LLVMDILocationGetColumn(location), scope,
                                                              LLVMDILocationGetInlinedAt(location)));
}

void pm_outline_share_probes(pm_arena *arena, LLVMDIBuilderRef builder, pm_outline *outline,
                             const pm_context *counts) {
  pm_flow flow = {.block_count = outline->blocks.count};
  group **groups = group_sites(arena, outline, counts, &flow);
  const double *block_counts = NULL;
  if (flow.terms.count > flow.sums.count) {
    pm_outline_add_edges(arena, outline, &flow);
    block_counts = pm_flow_solve(arena, &flow).blocks;
    for (uint32_t i = 0; i < outline->sites.count; i++)
      groups[i]->total += block_counts[outline->sites.items[i].block];
  }
  for (uint32_t i = 0; i < outline->sites.count; i++) {
    pm_outline_site *site = &outline->sites.items[i];
    site->factor = groups[i]->share * (block_counts ? block_counts[site->block] / groups[i]->total : 1);
    if (site->place.kind == PM_SITE_BLOCK)
      set_block_factor(site->instruction, site->factor);
    else
      set_call_factor(arena, builder, site);
  }
}
