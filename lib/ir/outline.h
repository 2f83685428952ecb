/* A function as apply sees it: its blocks, and the instructions in them that a profile can name. */
#pragma once

#include "ir/flow.h"
#include "ir/frames.h"
#include "profile/profile.h"

typedef struct pm_outline_site {
  LLVMValueRef instruction;
  uint32_t block;
  pm_place place;
  const pm_name *callee; /* Of a call that is direct now, whatever it was when it got its probe. */
  double factor;         /* Its share of the count at its place. */
} pm_outline_site;

typedef struct pm_outline {
  LLVMValueRef function;
  uint32_t size; /* Its instructions, without intrinsics. */
  PM_VECTOR(LLVMBasicBlockRef) blocks;
  PM_VECTOR(pm_outline_site) sites;
  PM_VECTOR(pm_frame *) frames;
} pm_outline;

/* Allocates in the arena of `frames`. */
pm_outline pm_function_outline(pm_frames *frames, LLVMValueRef function);

/* The context of each frame, by index, when the function has the context `root`. NULL where there is none. */
const pm_context **pm_outline_contexts(pm_arena *arena, const pm_outline *outline, const pm_context *root);

/* The site's record in those contexts, or NULL. */
const pm_record *pm_outline_record(const pm_outline_site *site, const pm_context *const *contexts);

/* Gives the flow the function's edges, in the order of its blocks and their successors. */
void pm_outline_add_edges(pm_arena *arena, const pm_outline *outline, pm_flow *flow);

/* The block's terminator if it is a choice that weights describe, else NULL. */
LLVMValueRef pm_block_branch(LLVMBasicBlockRef block);

/* The terminator of the one edge that leads to the block, or NULL. */
LLVMValueRef pm_block_only_way_in(LLVMBasicBlockRef block);
