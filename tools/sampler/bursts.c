/* A trap costs microseconds, so a sample takes just one: the machine works out the stopped thread's next
 * tens of thousands of instructions on a copy, and the thread goes on untouched.
 *
 * Long bursts depend less on where they start, but many short ones see more of a program's phases. So bursts
 * are short while each finds much code that the last few did not, as in a compiler, and samples are still
 * few.
 *
 * The machine cannot know the result of a system call, or of a few rare instructions. There the thread itself
 * runs past that point, and the burst goes on from its real state; else the code that follows would seldom be
 * seen.
 *
 * Bursts start at random times, so they favour slow code: a phase that misses the cache gets several times
 * the samples of one that runs as many instructions from it. A profile counts executions, so some bursts are
 * made long enough to be timed when the thread runs them for real, and the tally multiplies by the speed. */
#include "sampler/bursts.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "sampler/mean.h"
#include "sampler/thread.h"

/* In instructions. */
enum { BURST_LENGTH = 100000, SHORT_LENGTH = 5000, GROWTH_PER_BURST = 8 };

/* How often a burst goes on after a system call or the like. A server's loop has dozens of them, and a burst
 * that ended within it would favour the code between calls, which runs slowly in cold caches. */
enum { STOP_LIMIT = 64 };

/* Bursts are short while their traces find more new blocks than this. */
enum { MANY_NEW_BLOCKS = 50 };

/* In instructions. The stops around a timing take as long as 200,000 of them, and vary by a fifth. */
enum { TIMED_LENGTH = 1000000, SHORTEST_TIMING = 250000, ROUND_LENGTH = 4000000 };

/* In each round of bursts, the first times the stops alone, and the second is long. */
enum { BLANK_TURN, TIMED_TURN };

static int64_t next_length(pm_bursts *bursts) {
  int64_t grown = SHORT_LENGTH + GROWTH_PER_BURST * bursts->count++;
  return bursts->new_blocks > MANY_NEW_BLOCKS ? PM_MIN(grown, BURST_LENGTH) : BURST_LENGTH;
}

void pm_bursts_end(pm_bursts *bursts, pm_sampled *thread) {
  pm_tally_burst(bursts->tally, &thread->burst);
  thread->budget = thread->stops = 0;
}

static void end_if_done(pm_bursts *bursts, pm_sampled *thread) {
  if (!pm_sampled_is_awaited(thread))
    pm_bursts_end(bursts, thread);
}

static void run_ahead(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers) {
  struct iovec vectors = {&bursts->vectors, sizeof bursts->vectors};
  ptrace(PTRACE_GETREGSET, thread->id, pm_as_pointer(NT_X86_XSTATE), &vectors);
  const pm_trace *trace =
      pm_machine_run(bursts->machine, thread->id, registers, &bursts->vectors, (uint64_t)thread->budget);
  pm_blend(&bursts->new_blocks, trace->new_blocks);
  thread->budget = ++thread->stops < STOP_LIMIT ? thread->budget - (int64_t)trace->instructions : 0;
  pm_tally_trace(bursts->tally, &thread->burst, bursts->machine, trace);
  thread->is_passing = trace->end == PM_TRACE_UNSUPPORTED && thread->budget > 0;
  if (thread->is_passing)
    pm_stopwatch_start(&thread->watch, thread->id, (pm_landmark){.address = trace->sequel, .is_code = true});
  else if (trace->landmark.instructions >= SHORTEST_TIMING)
    pm_stopwatch_start(&thread->watch, thread->id, trace->landmark);
  if (trace->end != PM_TRACE_SYSTEM_CALL && !(thread->is_passing && thread->watch.is_running))
    thread->budget = 0;
}

void pm_bursts_begin(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers,
                     double nanoseconds) {
  if (bursts->round_length >= ROUND_LENGTH)
    bursts->round_length = bursts->turn = 0;
  int64_t turn = bursts->turn++;
  thread->budget = turn == TIMED_TURN ? TIMED_LENGTH : next_length(bursts);
  bursts->round_length += thread->budget;
  thread->burst.nanoseconds = nanoseconds;
  run_ahead(bursts, thread, registers);
  if (turn == BLANK_TURN && !thread->watch.is_running)
    pm_stopwatch_start(&thread->watch, thread->id, (pm_landmark){.address = registers->rip, .is_code = true});
  end_if_done(bursts, thread);
}

void pm_bursts_begin_after_call(pm_bursts *bursts, pm_sampled *thread, double nanoseconds) {
  thread->budget = next_length(bursts);
  thread->burst.nanoseconds = nanoseconds;
}

void pm_bursts_continue(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers) {
  if (thread->budget > 0)
    run_ahead(bursts, thread, registers);
  end_if_done(bursts, thread);
}

static int compare_times(const void *a, const void *b) {
  return PM_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t median_blank(const pm_bursts *bursts) {
  uint64_t sorted[PM_BLANK_TIMINGS];
  size_t count = PM_MIN(bursts->blank_count, PM_BLANK_TIMINGS);
  for (size_t i = 0; i < count; i++)
    sorted[i] = bursts->blanks[i];
  qsort(sorted, count, sizeof *sorted, compare_times);
  return count ? sorted[(count - 1) / 2] : 0;
}

void pm_bursts_stop_watch(pm_bursts *bursts, pm_sampled *thread, const struct user_regs_struct *registers,
                          bool has_rung) {
  if (!thread->watch.is_running)
    return;
  uint64_t elapsed = pm_stopwatch_stop(&thread->watch, thread->id), instructions = thread->watch.instructions;
  if (thread->is_passing && has_rung) {
    run_ahead(bursts, thread, registers);
  } else if (thread->is_passing) {
    thread->budget = 0;
  } else if (has_rung && elapsed && instructions) {
    double net = PM_MAX((double)elapsed - (double)median_blank(bursts), (double)elapsed / 3);
    pm_tally_speed(bursts->tally, &thread->burst, instructions, net);
  } else if (has_rung) {
    bursts->blanks[bursts->blank_count++ % PM_BLANK_TIMINGS] = elapsed;
  }
  end_if_done(bursts, thread);
}
