/* Fingerprints say roughly what a piece of code does, in a way that survives inlining and small edits. Each
 * telling instruction sets one bit of 32, so fingerprints join by OR and compare by their shared bits. They
 * are stored in binaries: changing how they are made needs a new version of the shapes format. */
#pragma once

#include <llvm-c/Types.h>
#include <stdint.h>

/* 0 for instructions that optimisation adds and removes freely. A call's is made of its constant arguments.
 */
uint32_t pm_instruction_fingerprint(LLVMValueRef instruction);

/* The bits that a switch gives to the block of one of its successors; 0 for the default. */
uint32_t pm_case_fingerprint(LLVMValueRef switch_instruction, unsigned successor);

/* Adds an instruction to a hash of the machine code that a function will have. Names of the function's own
 * values and its probes play no part. */
uint64_t pm_code_hash_add(uint64_t hash, LLVMValueRef instruction);

/* Equal for function types that one call could use, also across modules. Never 0. */
uint32_t pm_function_type_hash(LLVMTypeRef type);
