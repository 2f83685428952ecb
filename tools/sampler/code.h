/* x86-64 code, decoded once into the form that the machine runs. */
#pragma once

#include "record/mappings.h"
#include "support/bytes.h"

/* General registers have the numbers that instructions give them. The rest serve as parts of addresses. */
enum {
  PM_RAX,
  PM_RCX,
  PM_RDX,
  PM_RBX,
  PM_RSP,
  PM_RBP,
  PM_RSI,
  PM_RDI,
  PM_ZERO = 16,
  PM_BLOCK_ADDRESS,
  PM_FS_BASE,
  PM_GS_BASE,
  PM_REGISTER_COUNT
};

typedef struct pm_registers {
  uint64_t values[PM_REGISTER_COUNT];
  uint16_t flags; /* As `lahf; seto al` leaves them in ax. */
} pm_registers;

/* Carries out one instruction on `registers`, with its memory operand at `memory`. */
typedef void pm_stub(pm_registers *registers, void *memory);

typedef enum pm_operation {
  PM_RUN,        /* The stub. */
  PM_RUN_MEMORY, /* The stub, on `size` bytes at the address. */
  PM_ADDRESS,    /* target = the low `size` bytes of the address. Serves for moves of registers too. */
  PM_PUSH_VALUE, /* These four take the address, or if `is_indirect` what is stored there. */
  PM_JUMP,
  PM_CALL,
  PM_JUMP_IF,
  PM_POP_VALUE,
  PM_LEAVE,
  PM_RETURN,
  PM_COPY_STRING,
  PM_FILL_STRING,
  PM_FALL_THROUGH, /* Ends a block that grew too long. */
  PM_SYSTEM_CALL,
  PM_UNSUPPORTED,
} pm_operation;

/* The address is segment + base + (index << shift) + displacement. */
typedef struct pm_step {
  pm_stub *stub;
  int64_t displacement;
  uint8_t operation, segment, base, index, shift, size;
  uint8_t target; /* A register, or the condition code of a jump. */
  bool is_indirect : 1, is_repeated : 1;
} pm_step;

/* Instructions up to and including one that can branch. It holds no address, so all processes share it. */
typedef struct pm_block {
  pm_code_place place;
  uint32_t *last_run;  /* The last to reach its end, which the blocks that end there share. */
  uint16_t last, size; /* The offset of its last instruction, and of the byte after that. */
  uint16_t instructions;
  uint8_t exit; /* The operation of its last step. */
  pm_step steps[];
} pm_block;

enum { PM_BLOCK_BYTES = 256 };

/* Executable memory for stubs. */
typedef struct pm_stubs {
  uint8_t *start;
  size_t size, capacity;
} pm_stubs;

/* Decodes a block from up to PM_BLOCK_BYTES of code. */
pm_block *pm_block_decode(pm_arena *arena, pm_stubs *stubs, pm_code_place place, pm_bytes code);
