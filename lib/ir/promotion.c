/* Promotion turns `p()` into `if (p == f) f(); else p();` and marks f in the value profile of the call that
 * is left, so that no later pass compares with f again. Some passes promote without marking, or erase the
 * marks, but the comparisons remain: each guards the only way to the next, and the last the way to the call.
 *
 * LLVM's loader keeps the marks when it writes a value profile, and leaves their targets out of the total. */
#include "ir/promotion.h"

#include "ir/metadata.h"
#include "support/count.h"

enum { KIND_OPERAND = 1, FIRST_TARGET_OPERAND = 3, INDIRECT_CALL_TARGETS = 0, GUARD_DISTANCE_LIMIT = 32 };

static const uint64_t no_more_promotion = UINT64_MAX;

typedef struct guard {
  LLVMValueRef branch, target;
  unsigned match; /* The successor that is taken for the target. */
} guard;

typedef PM_VECTOR(guard) guards;
typedef PM_VECTOR(uint64_t) guids;

/* The one branch that leads to the block, or NULL. */
static LLVMValueRef only_way_to(LLVMBasicBlockRef block) {
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
  return use && !LLVMGetNextUse(use) ? LLVMIsABranchInst(LLVMGetUser(use)) : NULL;
}

/* Whether the branch reaches `block` only when `pointer` is not some function. */
static bool read_guard(LLVMValueRef branch, LLVMBasicBlockRef block, LLVMValueRef pointer, guard *found) {
  LLVMValueRef test = LLVMIsConditional(branch) ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
  if (!test || (LLVMGetICmpPredicate(test) != LLVMIntEQ && LLVMGetICmpPredicate(test) != LLVMIntNE))
    return false;
  unsigned side = LLVMGetOperand(test, 0) == pointer;
  *found = (guard){branch, LLVMGetOperand(test, side), LLVMGetICmpPredicate(test) == LLVMIntNE};
  return LLVMGetOperand(test, !side) == pointer && LLVMIsAFunction(found->target) &&
         LLVMGetSuccessor(branch, found->match) != block;
}

/* Nearest to the call first. */
static guards find_guards(pm_arena *arena, LLVMValueRef call) {
  guards found = {0};
  LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
  LLVMValueRef branch;
  for (int distance = 0; distance < GUARD_DISTANCE_LIMIT && (branch = only_way_to(block)); distance++) {
    guard next;
    if (read_guard(branch, block, LLVMGetCalledValue(call), &next))
      PM_PUSH(arena, found, next);
    block = LLVMGetInstructionParent(branch);
  }
  return found;
}

static int compare_descending(const void *a, const void *b) {
  return PM_COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

static guids read_marks(pm_arena *arena, LLVMValueRef call) {
  guids marks = {0};
  pm_values old = pm_node_operands(arena, pm_prof_get(call));
  if (pm_operand_is(old, 0, "VP") && pm_operand_integer(old, KIND_OPERAND) == INDIRECT_CALL_TARGETS)
    for (uint32_t i = FIRST_TARGET_OPERAND; i + 1 < old.count; i += 2)
      if (pm_operand_integer(old, i + 1) == no_more_promotion)
        PM_PUSH(arena, marks, pm_operand_integer(old, i));
  return marks;
}

void pm_call_keep_history(pm_arena *arena, pm_names *names, LLVMValueRef call) {
  guids marks = read_marks(arena, call);
  guards found = find_guards(arena, call);
  PM_EACH (each, found)
    PM_PUSH(arena, marks, pm_function_name(names, each->target)->guid);
  if (!marks.count) {
    pm_prof_set(call, NULL);
    return;
  }
  PM_SORT(marks, compare_descending);
  pm_tuple history = {.arena = arena, .context = LLVMGetTypeContext(LLVMTypeOf(call))};
  pm_tuple_text(&history, "VP");
  pm_tuple_integer(&history, 32, INDIRECT_CALL_TARGETS);
  pm_tuple_integer(&history, 64, 0);
  PM_EACH (mark, marks) {
    if (mark > marks.items && mark[-1] == *mark)
      continue;
    pm_tuple_integer(&history, 64, *mark);
    pm_tuple_integer(&history, 64, no_more_promotion);
  }
  pm_prof_finish(call, &history);
}

static void weigh_guard(pm_arena *arena, const guard *each, uint64_t matches, uint64_t others) {
  uint64_t divisor = PM_MAX(matches, others) / UINT32_MAX + 1;
  pm_tuple weights = {.arena = arena, .context = LLVMGetTypeContext(LLVMTypeOf(each->branch))};
  pm_tuple_text(&weights, "branch_weights");
  for (unsigned i = 0; i < 2; i++)
    pm_tuple_integer(&weights, 32, (i == each->match ? matches : others) / divisor);
  pm_prof_finish(each->branch, &weights);
}

void pm_outline_weigh_guards(pm_arena *arena, pm_names *names, const pm_outline *outline,
                             const pm_context *counts) {
  const pm_context **contexts = pm_outline_contexts(arena, outline, counts);
  PM_EACH (site, outline->sites) {
    bool is_indirect = site->place.kind == PM_SITE_INDIRECT_CALL && !site->callee;
    const pm_record *record = is_indirect ? pm_outline_record(site, contexts) : NULL;
    if (!record)
      continue;
    uint64_t left = 0;
    PM_EACH (target, record->targets)
      left = pm_count_add(left, target->count);
    guards found = find_guards(arena, site->instruction);
    while (found.count && left) {
      const guard *each = &found.items[--found.count];
      const pm_target *target = pm_record_find(record, pm_function_name(names, each->target));
      uint64_t matches = target ? target->count : 0;
      left = pm_count_subtract(left, matches);
      weigh_guard(arena, each, matches, left);
    }
  }
}
