/* Hides the tracer from system calls. Stopping a thread, or sending a traced thread a signal that it ignores,
 * wakes it from a call. The kernel restarts most, but some fail with EINTR, and a long transfer returns what
 * it has moved so far. Neither would happen without a tracer, so both are undone. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/user.h>

/* The rest of a transfer, which the thread makes piece by piece. A zeroed one is inactive. */
typedef struct pm_resumption {
  bool is_active;
  struct user_regs_struct result; /* How the original call will return. */
  uint64_t call, flags;           /* For each piece. */
  struct iovec piece;
  uint64_t next_piece, pieces_left; /* In the program's array of iovec. */
} pm_resumption;

/* For a thread that the tracer woke. If this leaves the resumption active, run the thread with
 * PTRACE_SYSCALL. */
void pm_resumption_begin(pm_resumption *resumption, pid_t thread, const struct user_regs_struct *registers);

/* For the end of each system call while it is active. */
void pm_resumption_advance(pm_resumption *resumption, pid_t thread, int64_t result);

/* Makes the original call return what was moved so far, as it would for a signal of the program's own. */
void pm_resumption_end(pm_resumption *resumption, pid_t thread);
