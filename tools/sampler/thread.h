/* What the kernel tells about a thread of another process. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

enum { PM_CODE_SEGMENT_64 = 0x33 };

/* System calls take other processes' addresses, and ptrace plain numbers, as pointers. */
static inline void *pm_as_pointer(uint64_t number) {
  return (void *)number; // NOLINT(performance-no-int-to-ptr)
}

bool pm_thread_read(pid_t thread, uint64_t address, void *to, size_t size);

/* Running or waiting for a processor, as against asleep or stopped. */
bool pm_thread_is_runnable(pid_t thread);

/* In nanoseconds; exact while the thread is stopped. 0 where the kernel keeps no such count. */
uint64_t pm_thread_cpu_time(pid_t thread);

/* The same without its time in the kernel, which is known only to a hundredth of a second. */
uint64_t pm_thread_user_time(pid_t thread);

/* The part of its runnable time in which it really ran, from 0 to 1. */
double pm_thread_cpu_share(pid_t thread);

/* Whether the signal would have no effect on it, by default or by its own choice. */
bool pm_thread_ignores(pid_t thread, int signal);

/* Whether the signal was sent to this very thread, and waits for it. */
bool pm_thread_has_pending(pid_t thread, int signal);

/* The id of its process. */
pid_t pm_thread_process(pid_t thread);
