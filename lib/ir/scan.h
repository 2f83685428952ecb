#pragma once

#include <llvm-c/Types.h>

#include "shape/scan.h"

/* Flattens the inline stacks of a fully loaded module into shapes: of probes if it has them, else of lines.
 * The result does not point into the module. */
pm_scan *pm_module_scan(pm_arena *arena, pm_names *names, LLVMModuleRef module);
