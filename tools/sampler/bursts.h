/* What the sampler does with a thread that it has stopped. */
#pragma once

#include "sampler/stopwatch.h"
#include "sampler/tally.h"

/* One thread's part. Set `id` and zero the rest. */
typedef struct pm_sampled {
  pid_t id;
  uint64_t user_time; /* At the start of its last burst. */
  uint32_t misses;    /* How many polls in a row have found it in a system call. */
  pm_burst burst;
  int64_t budget; /* In instructions. Positive while the burst waits for the thread to get past one. */
  int stops;      /* Of this burst. */
  pm_stopwatch watch;
  bool is_passing; /* The watch times nothing, and only stops the thread after an unsupported instruction. */
} pm_sampled;

enum { PM_BLANK_TIMINGS = 9 };

/* Set the first two fields and zero the rest. */
typedef struct pm_bursts {
  pm_machine *machine;
  pm_tally *tally;
  int64_t count;              /* Of the bursts that were not timed. */
  int64_t turn, round_length; /* The bursts of this round so far, and their instructions. */
  double new_blocks;          /* A moving mean over the traces. */
  uint64_t blank_count;
  uint64_t blanks[PM_BLANK_TIMINGS]; /* What the stopwatch has lately shown for no instructions at all. */
  pm_vector_state vectors;
} pm_bursts;

/* Whether the thread must run with PTRACE_SYSCALL, for its burst to go on. */
static inline bool pm_sampled_is_awaited(const pm_sampled *thread) {
  return thread->budget > 0 || thread->watch.is_running;
}

/* Begins a burst that stands for that many nanoseconds. */
void pm_bursts_begin(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers,
                     double nanoseconds);

/* For the end of a system call, and for any other stop of an awaited thread. */
void pm_bursts_continue(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers);
void pm_bursts_stop_watch(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers,
                          bool has_rung);

/* Counts what the thread's burst has seen, if it has one. */
void pm_bursts_end(pm_bursts *bursts, pm_sampled *thread);

/* Begins a burst where the thread's next system call returns. */
void pm_bursts_begin_after_call(pm_bursts *bursts, pm_sampled *thread, double nanoseconds);
