#pragma once

#include "ir/module.h"
#include "profile/profile.h"
#include "stage/job.h"
#include "stage/llvm_options.h"

/* Rewrites a module's profile metadata from its slice of the mended profile. Without a slice it only prepares
 * the discriminators. */
bool pm_module_apply(pm_module *module, const pm_profile *slice, const pm_request *request,
                     const pm_llvm_options *options, pm_error *error);
