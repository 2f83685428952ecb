/* The globals and the support code that a counted module gains. */
#pragma once

#include "ir/module.h"
#include "support/arena.h"

/* The integer type of a pointer. */
LLVMTypeRef pm_module_size_type(const pm_module *module);

/* Adds a record of zeros to the counters section, and returns it. */
LLVMValueRef pm_module_add_counters(pm_module *module, const char *symbol, uint64_t id, uint64_t words);

/* Adds records to the tables section, and the declarations and the helpers of module.ll. */
bool pm_module_add_table(pm_arena *arena, pm_module *module, const char *symbol, pm_bytes records,
                         pm_error *error);

/* Adds runtime.ll, with room for that many pairs of an indirect call and its target, which is a power of two.
 */
bool pm_module_add_runtime(pm_arena *arena, pm_module *module, uint64_t target_capacity, pm_error *error);
