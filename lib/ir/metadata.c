#include "ir/metadata.h"

#include <string.h>

/* LLVM gives the kinds that it defines itself fixed numbers. */
enum { KIND_PROF = 2 };

void pm_tuple_add(pm_tuple *tuple, LLVMMetadataRef operand) {
  PM_PUSH(tuple->arena, tuple->operands, operand);
}

void pm_tuple_text(pm_tuple *tuple, const char *text) {
  pm_tuple_add(tuple, LLVMMDStringInContext2(tuple->context, text, strlen(text)));
}

void pm_tuple_integer(pm_tuple *tuple, unsigned bits, uint64_t value) {
  if (bits < 64)
    value = PM_MIN(value, ((uint64_t)1 << bits) - 1);
  pm_tuple_add(tuple,
               LLVMValueAsMetadata(LLVMConstInt(LLVMIntTypeInContext(tuple->context, bits), value, 0)));
}

LLVMMetadataRef pm_tuple_finish(pm_tuple *tuple) {
  uint32_t count = tuple->operands.count;
  tuple->operands.count = 0;
  return LLVMMDNodeInContext2(tuple->context, tuple->operands.items, count);
}

static pm_values new_values(pm_arena *arena, uint32_t count) {
  return (pm_values){PM_NEW(arena, LLVMValueRef, count), count, count};
}

pm_values pm_node_operands(pm_arena *arena, LLVMValueRef node) {
  if (!node)
    return (pm_values){0};
  pm_values operands = new_values(arena, LLVMGetMDNodeNumOperands(node));
  LLVMGetMDNodeOperands(node, operands.items);
  return operands;
}

pm_values pm_named_node_operands(pm_arena *arena, LLVMModuleRef module, const char *name) {
  pm_values operands = new_values(arena, LLVMGetNamedMetadataNumOperands(module, name));
  LLVMGetNamedMetadataOperands(module, name, operands.items);
  return operands;
}

bool pm_operand_is(pm_values operands, uint32_t index, const char *text) {
  unsigned length = 0;
  const char *found = index < operands.count && operands.items[index]
                          ? LLVMGetMDString(operands.items[index], &length)
                          : NULL;
  return found && length == strlen(text) && !memcmp(found, text, length);
}

uint64_t pm_operand_integer(pm_values operands, uint32_t index) {
  bool is_integer = index < operands.count && LLVMIsAConstantInt(operands.items[index]);
  return is_integer ? LLVMConstIntGetZExtValue(operands.items[index]) : 0;
}

unsigned pm_metadata_kind(LLVMContextRef context, const char *name) {
  return LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name));
}

LLVMMetadataRef pm_global_metadata(LLVMValueRef global, unsigned kind) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  LLVMMetadataRef found = NULL;
  for (unsigned i = 0; i < count; i++)
    if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
      found = LLVMValueMetadataEntriesGetMetadata(entries, i);
  LLVMDisposeValueMetadataEntries(entries);
  return found;
}

unsigned pm_attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool pm_function_has_attribute(LLVMValueRef function, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, pm_attribute_kind(name));
}

LLVMValueRef pm_prof_get(LLVMValueRef instruction) {
  return LLVMGetMetadata(instruction, KIND_PROF);
}

void pm_prof_set(LLVMValueRef instruction, LLVMValueRef node) {
  LLVMSetMetadata(instruction, KIND_PROF, node);
}

void pm_prof_finish(LLVMValueRef instruction, pm_tuple *tuple) {
  pm_prof_set(instruction, LLVMMetadataAsValue(tuple->context, pm_tuple_finish(tuple)));
}
