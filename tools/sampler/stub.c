/* The machine knows the meaning of almost no instruction. It has the processor carry each one out, inside a
 * stub that points it at copies of the program's registers and memory. `add [rbx+8], ecx` becomes
 *
 *     mov rcx, [rdi+RCX]
 *     add [rsi], ecx
 *     lahf; seto al; mov [rdi+FLAGS], ax
 *     ret
 *
 * Vector, mask and x87 registers need no copying: while the machine runs, the real ones are the program's. */
#include "sampler/stub.h"

#include <string.h>
#include <sys/mman.h>

enum { STUBS_CAPACITY = 256 << 20, STUB_BYTES = 256, LARGEST_OPERAND_BITS = 512 };
enum { R8 = 8, CALLEE_SAVED = 1 << PM_RBX | 1 << PM_RBP | 0xf000 };
enum {
  STATUS_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
                 ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF
};

bool pm_stubs_open(pm_stubs *stubs) {
  // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): stubs are added while others are in use.
  void *start = mmap(NULL, STUBS_CAPACITY, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  *stubs = start == MAP_FAILED ? (pm_stubs){0} : (pm_stubs){start, 0, STUBS_CAPACITY};
  return stubs->start;
}

void pm_stubs_close(pm_stubs *stubs) {
  if (stubs->start)
    munmap(stubs->start, stubs->capacity);
}

int pm_register_number(ZydisRegister name) {
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? (int)(whole - ZYDIS_REGISTER_RAX) : -1;
}

static bool is_computation(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands) {
  switch (instruction->meta.category) {
  case ZYDIS_CATEGORY_ADOX_ADCX:
  case ZYDIS_CATEGORY_AES:
  case ZYDIS_CATEGORY_AVX:
  case ZYDIS_CATEGORY_AVX2:
  case ZYDIS_CATEGORY_AVX512:
  case ZYDIS_CATEGORY_AVX512_BITALG:
  case ZYDIS_CATEGORY_AVX512_VBMI:
  case ZYDIS_CATEGORY_BINARY:
  case ZYDIS_CATEGORY_BLEND:
  case ZYDIS_CATEGORY_BMI1:
  case ZYDIS_CATEGORY_BMI2:
  case ZYDIS_CATEGORY_BROADCAST:
  case ZYDIS_CATEGORY_CMOV:
  case ZYDIS_CATEGORY_COMPRESS:
  case ZYDIS_CATEGORY_CONFLICT:
  case ZYDIS_CATEGORY_CONVERT:
  case ZYDIS_CATEGORY_DATAXFER:
  case ZYDIS_CATEGORY_EXPAND:
  case ZYDIS_CATEGORY_FCMOV:
  case ZYDIS_CATEGORY_FLAGOP:
  case ZYDIS_CATEGORY_FP16:
  case ZYDIS_CATEGORY_GFNI:
  case ZYDIS_CATEGORY_IFMA:
  case ZYDIS_CATEGORY_KMASK:
  case ZYDIS_CATEGORY_LOGICAL:
  case ZYDIS_CATEGORY_LOGICAL_FP:
  case ZYDIS_CATEGORY_LZCNT:
  case ZYDIS_CATEGORY_MMX:
  case ZYDIS_CATEGORY_PCLMULQDQ:
  case ZYDIS_CATEGORY_ROTATE:
  case ZYDIS_CATEGORY_SEMAPHORE:
  case ZYDIS_CATEGORY_SETCC:
  case ZYDIS_CATEGORY_SHA:
  case ZYDIS_CATEGORY_SHIFT:
  case ZYDIS_CATEGORY_SSE:
  case ZYDIS_CATEGORY_STTNI:
  case ZYDIS_CATEGORY_VAES:
  case ZYDIS_CATEGORY_VBMI2:
  case ZYDIS_CATEGORY_VEX:
  case ZYDIS_CATEGORY_VFMA:
  case ZYDIS_CATEGORY_VPCLMULQDQ:
  case ZYDIS_CATEGORY_X87_ALU:
    return true;
  case ZYDIS_CATEGORY_BITBYTE: /* `bt [memory], register` reaches far beyond its operand. */
    return operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY || operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER;
  default:
    return instruction->mnemonic == ZYDIS_MNEMONIC_RDTSC || instruction->mnemonic == ZYDIS_MNEMONIC_RDTSCP;
  }
}

static bool is_confined(const ZydisDecodedOperand *operand) {
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
    return operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
           operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && operand->size &&
           operand->size <= LARGEST_OPERAND_BITS;
  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  switch (ZydisRegisterGetClass(operand->reg.value)) {
  case ZYDIS_REGCLASS_SEGMENT:
  case ZYDIS_REGCLASS_IP:
  case ZYDIS_REGCLASS_CONTROL:
  case ZYDIS_REGCLASS_DEBUG:
    return false;
  default:
    return pm_register_number(operand->reg.value) != PM_RSP ||
           (operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT && operand->size >= 32);
  }
}

typedef struct writer {
  uint8_t *at;
  bool failed;
  unsigned taken; /* Registers that the stub uses, a bit each. */
  int state;      /* The one that points to the pm_registers. */
} writer;

static void emit_request(writer *out, const ZydisEncoderRequest *request) {
  ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
  if (ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(request, out->at, &length)))
    out->at += length;
  else
    out->failed = true;
}

static void emit(writer *out, ZydisMnemonic mnemonic, ZydisEncoderOperand first, ZydisEncoderOperand second) {
  emit_request(out, &(ZydisEncoderRequest){.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                           .mnemonic = mnemonic,
                                           .operand_count = !!first.type + !!second.type,
                                           .operands = {first, second}});
}

static const ZydisEncoderOperand none;

static ZydisEncoderOperand named(ZydisRegister name) {
  return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

static ZydisEncoderOperand general(int number) {
  return named(ZYDIS_REGISTER_RAX + number);
}

static ZydisEncoderOperand memory(int base, size_t offset, uint16_t size) {
  return (ZydisEncoderOperand){
      .type = ZYDIS_OPERAND_TYPE_MEMORY,
      .mem = {.base = ZYDIS_REGISTER_RAX + base, .displacement = (int64_t)offset, .size = size}};
}

static ZydisEncoderOperand saved(const writer *out, int number) {
  return memory(out->state, offsetof(pm_registers, values) + sizeof(uint64_t) * (size_t)number, 8);
}

static ZydisEncoderOperand saved_flags(const writer *out) {
  return memory(out->state, offsetof(pm_registers, flags), 2);
}

/* The first free register from `first` on. No instruction names so many that none is left. */
static int take(writer *out, int first) {
  int number = first;
  while (out->taken >> number & 1)
    number++;
  out->taken |= 1U << number;
  return number;
}

/* Points the memory operand at `pointer`, and names `stack` instead of rsp. */
static void redirect(ZydisEncoderRequest *request, int pointer, int stack) {
  request->prefixes = 0;
  request->address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
  for (ZydisEncoderOperand *operand = request->operands; operand < request->operands + request->operand_count;
       operand++)
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
      *operand = memory(pointer, 0, operand->mem.size);
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && pm_register_number(operand->reg.value) == PM_RSP)
      operand->reg.value = ZydisRegisterEncode(ZydisRegisterGetClass(operand->reg.value), (uint8_t)stack);
}

static unsigned written_flags(const ZydisDecodedInstruction *instruction) {
  const ZydisAccessedFlags *flags = instruction->cpu_flags;
  return flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
}

/* Flags that an instruction may leave alone count as read. A shift by zero leaves them all. */
static bool reads_flags(const ZydisDecodedInstruction *instruction) {
  unsigned written = written_flags(instruction);
  return instruction->cpu_flags->tested ||
         (written && (written != STATUS_FLAGS || instruction->meta.category == ZYDIS_CATEGORY_SHIFT));
}

static void write_stub(writer *out, const ZydisDecodedInstruction *instruction, ZydisEncoderRequest *request,
                       unsigned used, unsigned written) {
  out->taken = used | 1 << PM_RAX | 1 << PM_RSP;
  /* Beside ah, bh, ch or dh, an instruction can name only the first eight registers. */
  int pointer = take(out, used >> PM_RSI & 1 ? PM_RCX : PM_RSI);
  out->state = take(out, PM_RDI);
  int stack = take(out, R8);
  redirect(request, pointer, stack);

  unsigned kept = out->taken & CALLEE_SAVED;
  for (int number = 0; number < PM_ZERO; number++)
    if (kept >> number & 1)
      emit(out, ZYDIS_MNEMONIC_PUSH, general(number), none);
  if (out->state != PM_RDI)
    emit(out, ZYDIS_MNEMONIC_MOV, general(out->state), general(PM_RDI));
  if (pointer != PM_RSI)
    emit(out, ZYDIS_MNEMONIC_MOV, general(pointer), general(PM_RSI));
  if (reads_flags(instruction)) {
    emit(out, ZYDIS_MNEMONIC_MOVZX, named(ZYDIS_REGISTER_EAX), saved_flags(out));
    emit(out, ZYDIS_MNEMONIC_ADD, named(ZYDIS_REGISTER_AL), /* Overflows when al is 1. */
         (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = INT8_MAX});
    emit(out, ZYDIS_MNEMONIC_SAHF, none, none);
  }
  for (int number = 0; number < PM_ZERO; number++)
    if (used >> number & 1)
      emit(out, ZYDIS_MNEMONIC_MOV, general(number == PM_RSP ? stack : number), saved(out, number));

  emit_request(out, request);

  for (int number = 0; number < PM_ZERO; number++)
    if (written >> number & 1)
      emit(out, ZYDIS_MNEMONIC_MOV, saved(out, number), general(number == PM_RSP ? stack : number));
  if (written_flags(instruction)) {
    emit(out, ZYDIS_MNEMONIC_LAHF, none, none);
    emit(out, ZYDIS_MNEMONIC_SETO, named(ZYDIS_REGISTER_AL), none);
    emit(out, ZYDIS_MNEMONIC_MOV, saved_flags(out), named(ZYDIS_REGISTER_AX));
  }
  for (int number = PM_ZERO; number--;)
    if (kept >> number & 1)
      emit(out, ZYDIS_MNEMONIC_POP, general(number), none);
  emit(out, ZYDIS_MNEMONIC_RET, none, none);
}

pm_stub *pm_stub_make(pm_stubs *stubs, const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operands) {
  if (!is_computation(instruction, operands) || instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
      written_flags(instruction) & ~(unsigned)STATUS_FLAGS || stubs->capacity - stubs->size < STUB_BYTES)
    return NULL;
  unsigned used = 0, written = 0;
  for (const ZydisDecodedOperand *operand = operands; operand < operands + instruction->operand_count;
       operand++) {
    if (!is_confined(operand))
      return NULL;
    int number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? pm_register_number(operand->reg.value) : -1;
    if (number >= 0)
      used |= 1U << number;
    if (number >= 0 && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
      written |= 1U << number;
  }
  ZydisEncoderRequest request;
  if (!ZYAN_SUCCESS(ZydisEncoderDecodedInstructionToEncoderRequest(
          instruction, operands, instruction->operand_count_visible, &request)))
    return NULL;

  uint8_t *start = stubs->start + stubs->size;
  writer out = {.at = start};
  write_stub(&out, instruction, &request, used, written);
  if (out.failed)
    return NULL;
  stubs->size += ((size_t)(out.at - start) + 15) & ~(size_t)15;
  return (pm_stub *)start;
}
