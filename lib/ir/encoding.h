#pragma once

#include <llvm-c/Types.h>

#include "support/arena.h"

/* Changes the discriminators of a module without probes from one of LLVM's two encodings to the other.
 * Afterwards no debug location may be created in it. */
void pm_module_recode_discriminators(pm_arena *arena, LLVMModuleRef module, bool to_flow_sensitive);
