#pragma once

#include <llvm-c/Types.h>

#include "profile/profile.h"

/* Gives the module the profile's ProfileSummary flag, in place of any that it had. Modules whose flags
 * differ cannot be linked. */
void pm_module_set_summary(pm_arena *arena, LLVMModuleRef module, const pm_profile *profile);
