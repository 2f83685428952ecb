#include "sampler/code.h"

#include <string.h>

#include "sampler/stub.h"

static const pm_step blank = {.segment = PM_ZERO, .base = PM_ZERO, .index = PM_ZERO};
static const pm_step unsupported = {.operation = PM_UNSUPPORTED};

static uint8_t address_part(ZydisRegister name) {
  int number = pm_register_number(name);
  return number < 0 ? PM_ZERO : (uint8_t)number;
}

/* A step whose address is the operand's address, or the value of a register or a constant. `next` is the
 * offset of the following instruction in its block. */
static pm_step step_on(pm_operation operation, const ZydisDecodedOperand *operand, size_t next) {
  pm_step step = blank;
  step.operation = operation;
  step.size = (uint8_t)(operand->size / 8);
  bool is_relative = false;
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    step.base = address_part(operand->reg.value);
  } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    step.displacement = operand->imm.value.s;
    is_relative = operand->imm.is_relative;
  } else {
    step.is_indirect = operand->mem.type == ZYDIS_MEMOP_TYPE_MEM;
    if (step.is_indirect && operand->mem.segment == ZYDIS_REGISTER_FS)
      step.segment = PM_FS_BASE;
    if (step.is_indirect && operand->mem.segment == ZYDIS_REGISTER_GS)
      step.segment = PM_GS_BASE;
    step.base = address_part(operand->mem.base);
    step.index = address_part(operand->mem.index);
    step.shift = operand->mem.scale ? (uint8_t)__builtin_ctz(operand->mem.scale) : 0;
    step.displacement = operand->mem.disp.value;
    is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
  }
  if (is_relative) {
    step.base = PM_BLOCK_ADDRESS;
    step.displacement += (int64_t)next;
  }
  return step;
}

static bool is_wide_register(const ZydisDecodedOperand *operand) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32 &&
         pm_register_number(operand->reg.value) >= 0;
}

static pm_step assignment(const ZydisDecodedOperand *operands, size_t next) {
  pm_step step = step_on(PM_ADDRESS, &operands[1], next);
  step.target = address_part(operands[0].reg.value);
  step.size = (uint8_t)(operands[0].size / 8);
  return step;
}

static pm_step string_step(const ZydisDecodedInstruction *instruction) {
  enum { MOVS = 0xa4, STOS = 0xaa };
  unsigned opcode = instruction->opcode & ~1U;
  if (opcode != MOVS && opcode != STOS)
    return unsupported;
  return (pm_step){.operation = opcode == MOVS ? PM_COPY_STRING : PM_FILL_STRING,
                   .size = instruction->operand_width / 8,
                   .is_repeated = instruction->attributes & ZYDIS_ATTRIB_HAS_REP};
}

static pm_step conditional_jump(const ZydisDecodedInstruction *instruction,
                                const ZydisDecodedOperand *operands, size_t next) {
  /* jrcxz, loop and xbegin have other opcodes than the sixteen jumps on flags. */
  if ((instruction->opcode & 0xf0) != (instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x70 : 0x80))
    return unsupported;
  pm_step step = step_on(PM_JUMP_IF, operands, next);
  step.target = instruction->opcode & 0xf;
  return step;
}

static pm_step stub_step(pm_stubs *stubs, const ZydisDecodedInstruction *instruction,
                         const ZydisDecodedOperand *operands, size_t next) {
  pm_step step = {.operation = PM_RUN};
  for (int i = 0; i < instruction->operand_count; i++)
    if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
      step = step_on(PM_RUN_MEMORY, &operands[i], next);
  step.stub = pm_stub_make(stubs, instruction, operands);
  return step.stub ? step : unsupported;
}

static pm_step translate(pm_stubs *stubs, const ZydisDecodedInstruction *instruction,
                         const ZydisDecodedOperand *operands, size_t next) {
  /* Linkers pad a relaxed call with the prefix for 32-bit addresses, where it means nothing. */
  if ((instruction->address_width != 64 && !instruction->raw.imm[0].is_relative) ||
      instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
    return unsupported;
  if (instruction->meta.category == ZYDIS_CATEGORY_COND_BR)
    return conditional_jump(instruction, operands, next);
  if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
    return string_step(instruction);
  switch (instruction->mnemonic) {
  case ZYDIS_MNEMONIC_JMP:
    return step_on(PM_JUMP, operands, next);
  case ZYDIS_MNEMONIC_CALL:
    return step_on(PM_CALL, operands, next);
  case ZYDIS_MNEMONIC_RET:
    return instruction->operand_count_visible ? unsupported : (pm_step){.operation = PM_RETURN};
  case ZYDIS_MNEMONIC_PUSH:
    return instruction->operand_width == 64 ? step_on(PM_PUSH_VALUE, operands, next) : unsupported;
  case ZYDIS_MNEMONIC_POP:
    return is_wide_register(operands)
               ? (pm_step){.operation = PM_POP_VALUE, .target = address_part(operands->reg.value)}
               : unsupported;
  case ZYDIS_MNEMONIC_LEAVE:
    return (pm_step){.operation = PM_LEAVE};
  case ZYDIS_MNEMONIC_LEA:
    return is_wide_register(operands) ? assignment(operands, next) : unsupported;
  case ZYDIS_MNEMONIC_MOV:
    if (is_wide_register(operands) &&
        (is_wide_register(&operands[1]) || operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE))
      return assignment(operands, next);
    break;
  case ZYDIS_MNEMONIC_SYSCALL:
    return (pm_step){.operation = PM_SYSTEM_CALL};
  default:
    break;
  }
  return stub_step(stubs, instruction, operands, next);
}

static bool has_no_effect(const ZydisDecodedInstruction *instruction) {
  switch (instruction->mnemonic) {
  case ZYDIS_MNEMONIC_NOP:
  case ZYDIS_MNEMONIC_ENDBR64:
  case ZYDIS_MNEMONIC_RDSSPQ:
  case ZYDIS_MNEMONIC_LFENCE:
  case ZYDIS_MNEMONIC_MFENCE:
  case ZYDIS_MNEMONIC_SFENCE:
    return true;
  default:
    return instruction->meta.category == ZYDIS_CATEGORY_PREFETCH;
  }
}

static bool ends_block(pm_operation operation) {
  return operation == PM_JUMP || operation == PM_JUMP_IF || operation == PM_CALL || operation == PM_RETURN ||
         operation >= PM_FALL_THROUGH;
}

pm_block *pm_block_decode(pm_arena *arena, pm_stubs *stubs, pm_code_place place, pm_bytes code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  pm_step steps[PM_BLOCK_BYTES + 1];
  size_t count = 0;
  pm_block head = {.place = place};
  while (!count || !ends_block(steps[count - 1].operation)) {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (head.size + ZYDIS_MAX_INSTRUCTION_LENGTH > PM_BLOCK_BYTES) {
      steps[count++] = (pm_step){.operation = PM_FALL_THROUGH};
    } else if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data + head.size, code.size - head.size,
                                                    &instruction, operands))) {
      steps[count++] = unsupported;
    } else {
      head.last = head.size;
      head.size += instruction.length;
      head.instructions++;
      if (!has_no_effect(&instruction))
        steps[count++] = translate(stubs, &instruction, operands, head.size);
    }
  }
  head.exit = steps[count - 1].operation;
  pm_block *block = pm_arena_alloc(arena, 1, sizeof head + count * sizeof *steps);
  *block = head;
  memcpy(block->steps, steps, count * sizeof *steps);
  return block;
}
