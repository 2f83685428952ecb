/* Promotion turns `p()` into `if (p == f) f(); else p();` and marks f in the value profile of the call that
 * is left, so that no later pass compares with f again. Some passes promote without marking, or erase the
 * marks, but the comparisons remain: each guards the only way to the next, and the last the way to the call.
 *
 * Later passes promote a target that has a large enough share of the total, so the total must not count what
 * the comparisons already catch. LLVM's loader leaves a promoted target out only if it was not inlined. */
#include "ir/promotion.h"

#include "ir/metadata.h"
#include "support/count.h"

enum { KIND_OPERAND = 1, FIRST_TARGET_OPERAND = 3, INDIRECT_CALL_TARGETS = 0 };

/* LLVM promotes at most three targets of a call, each with one comparison. Optimisation may put other
 * branches between those. */
enum { LIVE_TARGET_LIMIT = 3, GUARD_DISTANCE_LIMIT = 32 };

static const uint64_t no_more_promotion = UINT64_MAX;

typedef struct guard {
  LLVMValueRef branch, target;
  unsigned match; /* The successor that is taken for the target. */
} guard;

typedef PM_VECTOR(guard) guards;

typedef struct entry {
  uint64_t guid, count;
} entry;

typedef PM_VECTOR(entry) entries;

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
  for (int distance = 0; distance < GUARD_DISTANCE_LIMIT && (branch = pm_block_only_way_in(block));
       distance++) {
    guard next;
    if (LLVMIsABranchInst(branch) && read_guard(branch, block, LLVMGetCalledValue(call), &next))
      PM_PUSH(arena, found, next);
    block = LLVMGetInstructionParent(branch);
  }
  return found;
}

/* LLVM's order: by count, so that marks lead, then by GUID. */
static int compare_entries(const void *a, const void *b) {
  const entry *left = a, *right = b;
  return left->count != right->count ? PM_COMPARE(right->count, left->count)
                                     : PM_COMPARE(right->guid, left->guid);
}

static bool is_marked(const entries *marks, uint32_t count, uint64_t guid) {
  for (uint32_t i = 0; i < count; i++)
    if (marks->items[i].guid == guid)
      return true;
  return false;
}

static entries read_history(pm_arena *arena, pm_names *names, LLVMValueRef call) {
  entries marks = {0};
  pm_values old = pm_node_operands(arena, pm_prof_get(call));
  if (pm_operand_is(old, 0, "VP") && pm_operand_integer(old, KIND_OPERAND) == INDIRECT_CALL_TARGETS)
    for (uint32_t i = FIRST_TARGET_OPERAND; i + 1 < old.count; i += 2)
      if (pm_operand_integer(old, i + 1) == no_more_promotion)
        PM_PUSH(arena, marks, (entry){pm_operand_integer(old, i), no_more_promotion});
  guards found = find_guards(arena, call);
  PM_EACH (each, found) {
    uint64_t guid = pm_function_name(names, each->target)->guid;
    if (!is_marked(&marks, marks.count, guid))
      PM_PUSH(arena, marks, (entry){guid, no_more_promotion});
  }
  return marks;
}

/* Writes the marks, and `factor` times the counts of the hottest other targets of `record`. */
static void write_value_profile(pm_arena *arena, LLVMValueRef call, entries list, const pm_record *record,
                                double factor) {
  uint32_t mark_count = list.count;
  uint64_t total = 0;
  PM_EACH (target, record->targets) {
    uint64_t count = PM_MIN(pm_count_scale(target->count, factor), no_more_promotion - 1);
    if (count && !is_marked(&list, mark_count, target->name->guid)) {
      PM_PUSH(arena, list, (entry){target->name->guid, count});
      total = pm_count_add(total, count);
    }
  }
  pm_prof_set(call, NULL);
  if (!list.count)
    return;
  PM_SORT(list, compare_entries);
  list.count = PM_MIN(list.count, mark_count + LIVE_TARGET_LIMIT);
  pm_tuple node = {.arena = arena, .context = LLVMGetTypeContext(LLVMTypeOf(call))};
  pm_tuple_text(&node, "VP");
  pm_tuple_integer(&node, 32, INDIRECT_CALL_TARGETS);
  pm_tuple_integer(&node, 64, total);
  PM_EACH (each, list) {
    pm_tuple_integer(&node, 64, each->guid);
    pm_tuple_integer(&node, 64, each->count);
  }
  pm_prof_finish(call, &node);
}

void pm_call_keep_history(pm_arena *arena, pm_names *names, LLVMValueRef call) {
  write_value_profile(arena, call, read_history(arena, names, call), &(pm_record){0}, 0);
}

static void weigh_guard(pm_arena *arena, const guard *each, uint64_t matches, uint64_t others) {
  uint64_t divisor = PM_MAX(matches, others) / UINT32_MAX + 1;
  pm_tuple weights = {.arena = arena, .context = LLVMGetTypeContext(LLVMTypeOf(each->branch))};
  pm_tuple_text(&weights, "branch_weights");
  for (unsigned i = 0; i < 2; i++)
    pm_tuple_integer(&weights, 32, (i == each->match ? matches : others) / divisor);
  pm_prof_finish(each->branch, &weights);
}

static void weigh_guards(pm_arena *arena, pm_names *names, LLVMValueRef call, const pm_record *record) {
  uint64_t left = 0;
  PM_EACH (target, record->targets)
    left = pm_count_add(left, target->count);
  guards found = find_guards(arena, call);
  while (found.count && left) {
    const guard *each = &found.items[--found.count];
    const pm_target *target = pm_record_find(record, pm_function_name(names, each->target));
    uint64_t matches = target ? target->count : 0;
    left = pm_count_subtract(left, matches);
    weigh_guard(arena, each, matches, left);
  }
}

void pm_outline_profile_targets(pm_arena *arena, pm_names *names, const pm_outline *outline,
                                const pm_context *counts) {
  const pm_context **contexts = pm_outline_contexts(arena, outline, counts);
  PM_EACH (site, outline->sites) {
    bool is_indirect = site->place.kind == PM_SITE_INDIRECT_CALL && !site->callee;
    const pm_record *record = is_indirect ? pm_outline_record(site, contexts) : NULL;
    if (!record)
      continue;
    write_value_profile(arena, site->instruction, read_history(arena, names, site->instruction), record,
                        site->factor);
    weigh_guards(arena, names, site->instruction, record);
  }
}
