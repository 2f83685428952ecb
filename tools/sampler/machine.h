/* Runs ahead of a stopped thread, on private copies of its registers and of the pages that it touches, to
 * learn which branches it is about to take. The thread itself is only read. */
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include "sampler/code.h"
#include "support/error.h"

/* A taken branch, with the stack and frame pointers just after it. */
typedef struct pm_transfer {
  const pm_block *from, *to;
  uint64_t stack, frame;
} pm_transfer;

typedef enum pm_trace_end {
  PM_TRACE_FULL,
  PM_TRACE_SYSTEM_CALL,
  PM_TRACE_UNSUPPORTED, /* At an instruction that only the thread itself can carry out. */
  PM_TRACE_STUCK,       /* At a fault, or at an address that the machine cannot follow. */
} pm_trace_end;

/* An address that the thread first runs, reads or writes after that many instructions. */
typedef struct pm_landmark {
  uint64_t address, instructions;
  bool is_code;
} pm_landmark;

typedef struct pm_trace {
  pm_transfer *transfers; /* The first is no branch: it holds the state at the start. */
  size_t count;
  uint64_t instructions;
  uint32_t new_blocks; /* Those that none of the last PM_RECENT_RUNS reached. */
  pm_trace_end end;
  uint64_t sequel;      /* The address after a system call or an unsupported instruction. */
  pm_landmark landmark; /* The last one. */
} pm_trace;

enum { PM_RECENT_RUNS = 64, PM_PAGE_BYTES = 4096, PM_TRACE_INSTRUCTION_LIMIT = 1 << 21 };

/* Registers of the vector units, as xsave and ptrace lay them out. */
typedef struct pm_vector_state {
  alignas(64) uint8_t bytes[16 << 10];
} pm_vector_state;

typedef struct pm_machine pm_machine;

/* Takes over the signals that faults raise, so a process has one machine at most. */
pm_machine *pm_machine_new(pm_code_modules *modules, pm_error *error);
void pm_machine_free(pm_machine *machine);

/* Runs about that many instructions. The trace lasts until the next run. */
const pm_trace *pm_machine_run(pm_machine *machine, pid_t thread, const struct user_regs_struct *registers,
                               const pm_vector_state *vectors, uint64_t instructions);

/* Memory as the last run left it, and the code of that run's process. */
bool pm_machine_read(pm_machine *machine, uint64_t address, uint64_t *value);
pm_code_place pm_machine_place(const pm_machine *machine, uint64_t address);
