#include "ir/outline.h"

#include "ir/metadata.h"

/* The lines of branches and intrinsics are often those of other blocks. */
static bool is_telling(LLVMValueRef instruction, bool has_probes) {
  if (has_probes)
    return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
  return !LLVMIsABranchInst(instruction) && !LLVMIsAIntrinsicInst(instruction);
}

pm_outline pm_function_outline(pm_frames *frames, LLVMValueRef function) {
  pm_outline outline = {.function = function};
  pm_frames_enter(frames, function);
  PM_EACH_BLOCK (block, function) {
    PM_EACH_INSTRUCTION (instruction, block) {
      outline.size += !LLVMIsAIntrinsicInst(instruction);
      if (!is_telling(instruction, frames->has_probes))
        continue;
      pm_outline_site site = {instruction, outline.blocks.count, pm_frames_place(frames, instruction), NULL,
                              1};
      bool is_call = site.place.kind != PM_SITE_BLOCK;
      if (!site.place.is_site)
        continue;
      site.callee = is_call ? pm_callee_name(frames->names, instruction) : NULL;
      PM_PUSH(frames->arena, outline.sites, site);
    }
    PM_PUSH(frames->arena, outline.blocks, block);
  }
  PM_EACH (frame, frames->list)
    PM_PUSH(frames->arena, outline.frames, *frame);
  return outline;
}

const pm_context **pm_outline_contexts(pm_arena *arena, const pm_outline *outline, const pm_context *root) {
  const pm_context **contexts = PM_NEW(arena, const pm_context *, outline->frames.count);
  contexts[0] = root;
  for (uint32_t i = 1; i < outline->frames.count; i++) {
    const pm_frame *frame = outline->frames.items[i];
    const pm_context *parent = contexts[frame->parent->index];
    contexts[i] = parent ? pm_context_find(parent, frame->site, frame->name) : NULL;
  }
  return contexts;
}

const pm_record *pm_outline_record(const pm_outline_site *site, const pm_context *const *contexts) {
  const pm_context *context = contexts[site->place.frame->index];
  return context ? pm_records_find(&context->records, site->place.location) : NULL;
}

void pm_outline_add_edges(pm_arena *arena, const pm_outline *outline, pm_flow *flow) {
  pm_map positions = {0};
  PM_EACH (block, outline->blocks)
    *pm_map_slot(arena, &positions, (uintptr_t)*block) = (void *)block;
  flow->is_unlikely = PM_NEW(arena, bool, flow->block_count);
  for (uint32_t from = 0; from < flow->block_count; from++) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(outline->blocks.items[from]);
    flow->is_unlikely[from] |= LLVMIsAUnreachableInst(end) != NULL;
    for (unsigned i = 0, count = LLVMGetNumSuccessors(end); i < count; i++) {
      LLVMBasicBlockRef *successor = pm_map_get(&positions, (uintptr_t)LLVMGetSuccessor(end, i));
      uint32_t to = (uint32_t)(successor - outline->blocks.items);
      flow->is_unlikely[to] |= i == 1 && LLVMIsAInvokeInst(end);
      PM_PUSH(arena, flow->edges, (pm_edge){from, to});
    }
  }
}

LLVMValueRef pm_block_branch(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  bool is_choice = LLVMIsABranchInst(end) || LLVMIsASwitchInst(end) || LLVMIsAIndirectBrInst(end);
  return is_choice && LLVMGetNumSuccessors(end) > 1 ? end : NULL;
}

LLVMValueRef pm_block_only_way_in(LLVMBasicBlockRef block) {
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
  return use && !LLVMGetNextUse(use) ? LLVMIsATerminatorInst(LLVMGetUser(use)) : NULL;
}
