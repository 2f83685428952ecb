#include "ir/fingerprint.h"

#include <llvm-c/Core.h>

#include "ir/switches.h"
#include "support/arena.h"
#include "support/hash.h"

static uint32_t bit_of(uint64_t sort, uint64_t detail) {
  return (uint32_t)1 << (pm_hash_add(sort, detail) & 31);
}

static uint64_t type_hash(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMIntegerTypeKind ? 64 + LLVMGetIntTypeWidth(type) : kind;
}

/* Integers and the text of string literals; 0 for any other value. */
static uint64_t constant_hash(LLVMValueRef value) {
  if (LLVMIsAConstantInt(value))
    return LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64 ? 0 : pm_hash_add(1, LLVMConstIntGetSExtValue(value));
  if (LLVMIsAConstantPointerNull(value))
    return 1;
  LLVMValueRef initializer = LLVMIsAGlobalVariable(value) ? LLVMGetInitializer(value) : NULL;
  if (!initializer || !LLVMIsAConstantDataSequential(initializer) || !LLVMIsConstantString(initializer))
    return 0;
  size_t length;
  const char *text = LLVMGetAsString(initializer, &length);
  return pm_hash_bytes(text, length < 256 ? length : 256);
}

static uint32_t call_fingerprint(LLVMValueRef call) {
  uint32_t bits = 0;
  for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++) {
    uint64_t constant = constant_hash(LLVMGetOperand(call, i));
    if (constant)
      bits |= bit_of(i, constant) | bit_of(constant, i);
  }
  return bits;
}

static uint32_t intrinsic_fingerprint(LLVMValueRef intrinsic) {
  static const char *const markers[] = {"lifetime", "dbg",          "pseudoprobe",
                                        "assume",   "experimental", "invariant"};
  size_t length;
  const char *name = LLVMGetValueName2(intrinsic, &length) + strlen("llvm.");
  length = strcspn(name, ".");
  for (size_t i = 0; i < sizeof markers / sizeof *markers; i++)
    if (!strncmp(name, markers[i], length) && !markers[i][length])
      return 0;
  return bit_of(LLVMCall, pm_hash_bytes(name, length));
}

uint32_t pm_instruction_fingerprint(LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  switch (opcode) {
  case LLVMCall:
  case LLVMInvoke: {
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return LLVMIsAFunction(callee) && LLVMGetIntrinsicID(callee) ? intrinsic_fingerprint(callee)
                                                                 : call_fingerprint(instruction);
  }
  case LLVMLoad:
    return bit_of(opcode, type_hash(LLVMTypeOf(instruction)));
  case LLVMStore: {
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    return bit_of(opcode, type_hash(LLVMTypeOf(value)) + constant_hash(value));
  }
  case LLVMICmp: {
    /* A test and its inverse are alike. */
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    bool is_equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
    return bit_of(opcode, is_equality + constant_hash(LLVMGetOperand(instruction, 1)));
  }
  case LLVMSwitch:
  case LLVMIndirectBr:
  case LLVMFCmp:
  case LLVMFNeg:
  case LLVMFPToSI:
  case LLVMSIToFP:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    return bit_of(opcode, 0);
  default:
    if (opcode != LLVMGetElementPtr && !LLVMIsABinaryOperator(instruction))
      return 0;
    return bit_of(opcode, constant_hash(LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1)));
  }
}

uint32_t pm_case_fingerprint(LLVMValueRef switch_instruction, unsigned successor) {
  if (!successor)
    return 0;
  uint64_t value = constant_hash(pm_switch_case_value(switch_instruction, successor));
  return bit_of(LLVMSwitch, value) | bit_of(value, LLVMSwitch);
}

uint64_t pm_code_hash_add(uint64_t hash, LLVMValueRef instruction) {
  if (LLVMIsAIntrinsicInst(instruction) && !pm_instruction_fingerprint(instruction))
    return hash;
  uint64_t facts = LLVMGetInstructionOpcode(instruction) * 256 + LLVMGetICmpPredicate(instruction);
  hash = pm_hash_add(hash, facts << 32 | type_hash(LLVMTypeOf(instruction)));
  for (int i = 0, count = LLVMGetNumOperands(instruction); i < count; i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
    if (!LLVMIsAConstant(operand))
      continue;
    size_t length = 0;
    const char *name = LLVMGetValueName2(operand, &length);
    uint64_t constant = constant_hash(operand);
    hash = pm_hash_add(hash, constant ? constant : pm_hash_bytes(name, length));
  }
  return hash;
}

uint32_t pm_function_type_hash(LLVMTypeRef type) {
  unsigned count = LLVMCountParamTypes(type);
  LLVMTypeRef *parameters = pm_checked(calloc(count + 1, sizeof(LLVMTypeRef)));
  LLVMGetParamTypes(type, parameters);
  uint64_t hash = pm_hash_add(LLVMIsFunctionVarArg(type), type_hash(LLVMGetReturnType(type)));
  for (unsigned i = 0; i < count; i++)
    hash = pm_hash_add(hash, type_hash(parameters[i]));
  free(parameters);
  return (uint32_t)hash | 1;
}
