#include "ir/summary.h"

#include <string.h>

#include "ir/metadata.h"

static const char flag_name[] = "ProfileSummary";

/* Adds the pair of `key` and what `pair` holds so far. */
static void add_field(pm_tuple *fields, const char *key, pm_tuple *pair) {
  LLVMMetadataRef value = pair->operands.items[--pair->operands.count];
  pm_tuple_text(pair, key);
  pm_tuple_add(pair, value);
  pm_tuple_add(fields, pm_tuple_finish(pair));
}

/* LLVM reads the fields by position. */
static LLVMMetadataRef summary_node(pm_tuple empty, const pm_profile *profile) {
  const pm_summary *summary = &profile->summary;
  const struct {
    const char *key;
    uint64_t value;
  } counts[] = {
      {"TotalCount", summary->total},
      {"MaxCount", summary->max_count},
      {"MaxInternalCount", 0},
      {"MaxFunctionCount", summary->max_function_count},
      {"NumCounts", summary->count_count},
      {"NumFunctions", summary->function_count},
      {"IsPartialProfile", profile->kind.is_partial},
  };
  pm_tuple fields = empty, item = empty, cutoffs = empty;
  pm_tuple_text(&item, "SampleProfile");
  add_field(&fields, "ProfileFormat", &item);
  for (size_t i = 0; i < PM_LENGTH(counts); i++) {
    pm_tuple_integer(&item, 64, counts[i].value);
    add_field(&fields, counts[i].key, &item);
  }
  pm_tuple_add(&item, LLVMValueAsMetadata(LLVMConstReal(LLVMDoubleTypeInContext(empty.context), 0)));
  add_field(&fields, "PartialProfileRatio", &item);

  PM_EACH (cutoff, summary->cutoffs) {
    pm_tuple_integer(&item, 32, cutoff->cutoff);
    pm_tuple_integer(&item, 64, cutoff->min_count);
    pm_tuple_integer(&item, 32, cutoff->count_count);
    pm_tuple_add(&cutoffs, pm_tuple_finish(&item));
  }
  pm_tuple_add(&item, pm_tuple_finish(&cutoffs));
  add_field(&fields, "DetailedSummary", &item);
  return pm_tuple_finish(&fields);
}

void pm_module_set_summary(pm_arena *arena, LLVMModuleRef module, const pm_profile *profile) {
  enum { FLAG_KEY = 1, FLAG_VALUE = 2 };
  LLVMMetadataRef node =
      summary_node((pm_tuple){.arena = arena, .context = LLVMGetModuleContext(module)}, profile);
  pm_values flags = pm_named_node_operands(arena, module, "llvm.module.flags");
  PM_EACH (flag, flags) {
    if (pm_operand_is(pm_node_operands(arena, *flag), FLAG_KEY, flag_name)) {
      LLVMReplaceMDNodeOperandWith(*flag, FLAG_VALUE, node);
      return;
    }
  }
  LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorError, flag_name, strlen(flag_name), node);
}
