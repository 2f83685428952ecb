/* The blocks of one line have the base discriminators 1, 2, 3 in a module compiled with
 * -enable-fs-discriminator, and 2, 4, 6 in any other, where a prefix code leaves room for more fields. The
 * backends read all modules one way.
 *
 * A discriminator lives in a scope that locations, inlined calls, loops and variables all point to, so the
 * scope is changed in place. */
#include "ir/encoding.h"

#include <llvm-c/DebugInfo.h>

#include "ir/frames.h"
#include "ir/metadata.h"

static uint32_t recoded(uint32_t discriminator, bool to_flow_sensitive) {
  if (to_flow_sensitive)
    return pm_prefix_decode(discriminator) & PM_FS_BASE_MASK;
  uint32_t base = discriminator & PM_FS_BASE_MASK;
  return (base < 32 ? base : (base & ~31U) << 1 | 32 | (base & 31)) << 1;
}

void pm_module_recode_discriminators(pm_arena *arena, LLVMModuleRef module, bool to_flow_sensitive) {
  pm_map done = {0};
  PM_EACH_DEFINITION (function, module) {
    PM_EACH_BLOCK (block, function) {
      PM_EACH_INSTRUCTION (instruction, block) {
        for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction); location;
             location = LLVMDILocationGetInlinedAt(location)) {
          uint32_t old = pm_discriminator_of(location);
          void **seen = old ? pm_map_slot(arena, &done, (uintptr_t)LLVMDILocationGetScope(location)) : NULL;
          if (seen && !*seen) {
            *seen = location;
            pm_discriminator_overwrite(location, recoded(old, to_flow_sensitive));
          }
        }
      }
    }
  }
}
