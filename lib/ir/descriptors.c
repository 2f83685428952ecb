#include "ir/descriptors.h"

#include "ir/metadata.h"

enum { OPERAND_GUID, OPERAND_CHECKSUM };

pm_map pm_module_descriptors(pm_arena *arena, LLVMModuleRef module) {
  pm_map by_guid = {0};
  pm_values descriptors = pm_named_node_operands(arena, module, PM_DESCRIPTORS_KEY);
  PM_EACH (descriptor, descriptors) {
    void **slot =
        pm_map_slot(arena, &by_guid, pm_operand_integer(pm_node_operands(arena, *descriptor), OPERAND_GUID));
    if (!*slot)
      *slot = *descriptor;
  }
  return by_guid;
}

uint64_t pm_descriptor_checksum(pm_arena *arena, LLVMValueRef descriptor) {
  return pm_operand_integer(pm_node_operands(arena, descriptor), OPERAND_CHECKSUM);
}

void pm_descriptor_set_checksum(LLVMContextRef context, LLVMValueRef descriptor, uint64_t checksum) {
  LLVMReplaceMDNodeOperandWith(
      descriptor, OPERAND_CHECKSUM,
      LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), checksum, false)));
}
