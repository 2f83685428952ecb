#include "ir/switches.h"

#include <llvm-c/DebugInfo.h>

#include "ir/metadata.h"

/* A case is hot if it takes at least one in so many of the switch's runs. */
enum { HOT_SHARE = 32 };

LLVMValueRef pm_switch_case_value(LLVMValueRef instruction, unsigned successor) {
#if PROFMEND_LLVM_MAJOR >= 22
  return LLVMGetSwitchCaseValue(instruction, successor);
#else
  return LLVMGetOperand(instruction, 2 * successor);
#endif
}

/* Moves the block's terminator to a new block, and returns that. LLVM-C cannot change the block that a phi
 * names, except by replacing all uses of the block. The second replacement returns the predecessors' edges,
 * and leaves the phis alone because the new block has no successors yet. The block must not be its own
 * successor. */
static LLVMBasicBlockRef detach_terminator(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  LLVMBasicBlockRef tail = LLVMAppendBasicBlockInContext(LLVMGetTypeContext(LLVMTypeOf(terminator)),
                                                         LLVMGetBasicBlockParent(block), "");
  LLVMMoveBasicBlockAfter(tail, block);
  LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(tail));
  LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(block));
  LLVMInstructionRemoveFromParent(terminator);
  LLVMPositionBuilderAtEnd(builder, tail);
  LLVMInsertIntoBuilder(builder, terminator);
  return tail;
}

/* Gives the phis of `successor` an edge from `added`, with the values that they take from `existing`. */
static void copy_edge(LLVMBasicBlockRef successor, LLVMBasicBlockRef existing, LLVMBasicBlockRef added) {
  for (LLVMValueRef phi = LLVMGetFirstInstruction(successor); LLVMIsAPHINode(phi);
       phi = LLVMGetNextInstruction(phi)) {
    unsigned index = 0;
    while (LLVMGetIncomingBlock(phi, index) != existing)
      index++;
    LLVMValueRef value = LLVMGetIncomingValue(phi, index);
    LLVMAddIncoming(phi, &value, &added, 1);
  }
}

/* SimplifyCFG joins two switches on one value if the second is alone in its block. This call emits no code.
 */
static void keep_apart(LLVMBuilderRef builder, LLVMValueRef large) {
  static const char name[] = "llvm.sideeffect";
  LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(large)));
  LLVMValueRef callee =
      LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, sizeof name - 1), NULL, 0);
  LLVMPositionBuilderBefore(builder, large);
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, NULL, 0, "");
}

static void peel(pm_tuple *node, LLVMValueRef large, pm_values weights, uint64_t total) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(large);
  unsigned count = LLVMGetNumSuccessors(large), first = weights.count - count;
  PM_VECTOR(unsigned) hot = {0};
  uint64_t rest = total;
  for (unsigned i = 0; i < count; i++) {
    if (LLVMGetSuccessor(large, i) == block)
      return;
    if (i && pm_operand_integer(weights, first + i) * HOT_SHARE >= total) {
      PM_PUSH(node->arena, hot, i);
      rest -= pm_operand_integer(weights, first + i);
    }
  }
  if (!hot.count)
    return;

  LLVMBuilderRef builder = LLVMCreateBuilderInContext(node->context);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(large));
  LLVMBasicBlockRef tail = detach_terminator(builder, block);
  LLVMPositionBuilderAtEnd(builder, block);
  LLVMValueRef small = LLVMBuildSwitch(builder, LLVMGetOperand(large, 0), tail, hot.count);
  keep_apart(builder, large);
  LLVMDisposeBuilder(builder);

  pm_tuple_text(node, "branch_weights");
  pm_tuple_integer(node, 32, rest < UINT32_MAX ? rest : UINT32_MAX);
  PM_EACH (index, hot) {
    LLVMAddCase(small, pm_switch_case_value(large, *index), LLVMGetSuccessor(large, *index));
    copy_edge(LLVMGetSuccessor(large, *index), tail, block);
    pm_tuple_integer(node, 32, pm_operand_integer(weights, first + *index));
  }
  pm_prof_finish(small, node);
}

/* The backend's loader weighs every terminator that has no total count. A value profile has one, and no pass
 * reads it on a switch. Its kind is that of vtables, the only one that the verifier allows there. */
static void keep_unweighted(pm_tuple *node, LLVMValueRef large) {
  pm_tuple_text(node, "VP");
  pm_tuple_integer(node, 32, 2);
  for (int i = 0; i < 3; i++)
    pm_tuple_integer(node, 64, 0);
  pm_prof_finish(large, node);
}

void pm_outline_peel_switches(pm_arena *arena, const pm_outline *outline) {
  pm_tuple node = {.arena = arena, .context = LLVMGetTypeContext(LLVMTypeOf(outline->function))};
  PM_EACH (block, outline->blocks) {
    LLVMValueRef large = LLVMGetBasicBlockTerminator(*block);
    if (!LLVMIsASwitchInst(large) || LLVMGetNumSuccessors(large) - 1 <= PM_MAX_WEIGHTED_CASES)
      continue;
    pm_values weights = pm_node_operands(arena, pm_prof_get(large));
    uint64_t total = 0;
    for (uint32_t i = 0; i < weights.count; i++)
      total += pm_operand_integer(weights, i);
    if (total && weights.count > LLVMGetNumSuccessors(large))
      peel(&node, large, weights, total);
    keep_unweighted(&node, large);
  }
}
