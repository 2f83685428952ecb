/* Building and reading the tuples of strings and integers that profile metadata consists of. */
#pragma once

#include <llvm-c/Core.h>

#include "support/vector.h"

/* A tuple being built. Set the first two fields and zero the rest. */
typedef struct pm_tuple {
  pm_arena *arena;
  LLVMContextRef context;
  PM_VECTOR(LLVMMetadataRef) operands;
} pm_tuple;

void pm_tuple_add(pm_tuple *tuple, LLVMMetadataRef operand);
void pm_tuple_text(pm_tuple *tuple, const char *text);
void pm_tuple_integer(pm_tuple *tuple, unsigned bits, uint64_t value);

/* Makes the node, and leaves the tuple empty for the next. */
LLVMMetadataRef pm_tuple_finish(pm_tuple *tuple);

typedef PM_VECTOR(LLVMValueRef) pm_values;

/* Both give nothing for what is absent. */
pm_values pm_node_operands(pm_arena *arena, LLVMValueRef node);
pm_values pm_named_node_operands(pm_arena *arena, LLVMModuleRef module, const char *name);

bool pm_operand_is(pm_values operands, uint32_t index, const char *text);
uint64_t pm_operand_integer(pm_values operands, uint32_t index); /* 0 where it is none. */

unsigned pm_metadata_kind(LLVMContextRef context, const char *name);

/* The node of that kind on a function or a variable, or NULL. */
LLVMMetadataRef pm_global_metadata(LLVMValueRef global, unsigned kind);

/* Both are for the attributes that LLVM defines itself, such as "noinline". */
unsigned pm_attribute_kind(const char *name);
bool pm_function_has_attribute(LLVMValueRef function, const char *name);

/* An instruction's !prof. NULL is none. */
LLVMValueRef pm_prof_get(LLVMValueRef instruction);
void pm_prof_set(LLVMValueRef instruction, LLVMValueRef node);
void pm_prof_finish(LLVMValueRef instruction, pm_tuple *tuple);

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a declarator.
#define PM_EACH_DEFINITION(function, module)                           \
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
       function = LLVMGetNextFunction(function))                       \
    if (!LLVMIsDeclaration(function))
#define PM_EACH_BLOCK(block, function)                                    \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; \
       block = LLVMGetNextBasicBlock(block))
#define PM_EACH_INSTRUCTION(instruction, block)                                \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction; \
       instruction = LLVMGetNextInstruction(instruction))
// NOLINTEND(bugprone-macro-parentheses)
