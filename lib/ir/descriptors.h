/* A module's probe descriptors, each of which is a node {GUID, checksum, name}. */
#pragma once

#include <llvm-c/Types.h>

#include "support/map.h"

#define PM_DESCRIPTORS_KEY "llvm.pseudo_probe_desc"

/* By GUID. Where there are several, LLVM believes the first. */
pm_map pm_module_descriptors(pm_arena *arena, LLVMModuleRef module);

/* 0 for a NULL descriptor. */
uint64_t pm_descriptor_checksum(pm_arena *arena, LLVMValueRef descriptor);
void pm_descriptor_set_checksum(LLVMContextRef context, LLVMValueRef descriptor, uint64_t checksum);
