#include "ir/outline.h"

#include "ir/metadata.h"

static const pm_name *callee_of(pm_names *names, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  while (LLVMIsAGlobalAlias(callee))
    callee = LLVMAliasGetAliasee(callee);
  return LLVMIsAFunction(callee) ? pm_function_name(names, callee) : NULL;
}

pm_outline pm_function_outline(pm_frames *frames, LLVMValueRef function) {
  pm_outline outline = {.function = function};
  pm_frames_enter(frames, function);
  PM_EACH_BLOCK (block, function) {
    PM_EACH_INSTRUCTION (instruction, block) {
      if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
        continue;
      pm_outline_site site = {instruction, outline.blocks.count, pm_frames_place(frames, instruction), NULL,
                              1};
      bool is_call = site.place.kind != PM_SITE_BLOCK;
      if (!site.place.is_site || !(is_call || frames->has_probes))
        continue;
      site.callee = is_call ? callee_of(frames->names, instruction) : NULL;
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
