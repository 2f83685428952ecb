#pragma once

#include "backend/llvm_options.h"
#include "ir/module.h"

/* Has LLVM's sample loader infer flows and write entry counts, weights and value profiles, and neither inline
 * nor promote. Takes over the process's standard input. */
bool pm_module_load_profile(pm_module *module, const pm_profile *profile, bool is_flow_sensitive,
                            const pm_llvm_options *options, pm_error *error);
