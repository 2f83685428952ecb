#pragma once

#include "backend/llvm_options.h"
#include "backend/options.h"
#include "ir/module.h"
#include "profile/profile.h"

/* Rewrites a module's profile metadata from its slice of the mended profile. Without a slice it only prepares
 * the discriminators. */
bool pm_module_apply(pm_module *module, const pm_profile *slice, const pm_rewriting *rewriting,
                     const pm_llvm_options *options, pm_error *error);
