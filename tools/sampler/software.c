/* Sampling without branch hardware: the tracer. It follows every thread and child of the program with ptrace,
 * and now and then stops one that is running, for a burst that stands for the processor time that the thread
 * has used since its last one. Nothing is loaded into the program, so its handlers, masks and timers stay its
 * own. */
#include "sampler/software.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "sampler/bursts.h"
#include "sampler/resume.h"
#include "sampler/thread.h"
#include "support/count.h"
#include "support/process.h"

enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80, LOOKS_IN_A_TURN = 16 };

/* In seconds: the shortest pause between samples, and how long a running thread may take to reach the system
 * call that was foreseen. It never does when another thread has changed its course. */
static const double shortest_pause = 0.0005, patience = 0.05;

typedef struct tracee {
  pid_t id;
  uint32_t index;
  bool is_interrupted;      /* The stop that we asked for is still to come. */
  bool is_in_call;          /* Between the two stops of a system call. */
  uint32_t rest, rest_left; /* Turns that it sits out, having been found asleep. */
  double resumed;
  pm_resumption resumption;
  pm_sampled sampled;
} tracee;

typedef struct tracer {
  pm_bursts bursts;
  pm_arena *arena;
  pm_map by_id;
  PM_VECTOR(tracee *) tracees;
  uint32_t turn;
  bool has_started; /* Until its first exec, the process runs our code. */
  bool is_over;     /* The program has ended, though some of its children may not have. */

  double overhead, next_sample;
  double cost, pause, progress;     /* Moving means for a sample: our time, the pause, the program's time. */
  double own_time, recent_progress; /* Our processor time at the last sample, and the program's since. */
} tracer;

static tracee *find_tracee(tracer *self, pid_t id) {
  tracee **slot = (tracee **)pm_map_slot(self->arena, &self->by_id, (uint64_t)id);
  if (!*slot)
    *slot = PM_NEW(self->arena, tracee, 1);
  tracee *thread = *slot;
  if (!thread->id) {
    *thread = (tracee){.id = id, .index = self->tracees.count, .sampled.id = id};
    PM_PUSH(self->arena, self->tracees, thread);
  }
  return thread;
}

static void forget(tracer *self, tracee *thread) {
  pm_bursts_end(&self->bursts, &thread->sampled);
  pm_buffer_free(&thread->sampled.burst.runs);
  tracee *last = self->tracees.items[--self->tracees.count];
  self->tracees.items[last->index = thread->index] = last;
  thread->id = 0;
}

static void resume(tracee *thread, int signal) {
  /* Any stop cancels a request for one, but a system call that it has woken is still to be mended. */
  if (thread->is_interrupted)
    ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
  bool stops_at_calls = thread->resumption.is_active || pm_sampled_is_awaited(&thread->sampled);
  thread->resumed = pm_clock(CLOCK_MONOTONIC);
  ptrace(stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, thread->id, NULL, pm_as_pointer((uint64_t)signal));
}

static bool is_in_system_call(const struct user_regs_struct *registers) {
  return (int64_t)registers->orig_rax >= 0;
}

static void take_sample(tracer *self, pm_sampled *thread, const struct user_regs_struct *registers) {
  uint64_t cpu_time = pm_thread_cpu_time(thread->id);
  double seconds = (double)pm_count_subtract(cpu_time, thread->cpu_time) * 1e-9;
  /* A first sample stands for a whole pause, and so also for threads that came and went unseen. */
  if (!thread->cpu_time)
    seconds = fmax(seconds, (self->pause - self->cost) * pm_thread_cpu_share(thread->id));
  thread->cpu_time = cpu_time;
  self->recent_progress += seconds;
  if (!is_in_system_call(registers))
    pm_bursts_begin(&self->bursts, thread, registers, seconds * 1e9);
}

/* For a stop that an untraced thread would not have made. */
static void hide_stop(tracee *thread, const struct user_regs_struct *registers) {
  if (is_in_system_call(registers) && !thread->resumption.is_active)
    pm_resumption_begin(&thread->resumption, thread->id, registers);
}

static void on_system_call(tracer *self, tracee *thread, const struct user_regs_struct *registers) {
  thread->is_in_call = !thread->is_in_call;
  if (thread->is_in_call)
    return;
  if (thread->resumption.is_active)
    pm_resumption_advance(&thread->resumption, thread->id, (int64_t)registers->rax);
  else
    pm_bursts_continue(&self->bursts, &thread->sampled, registers);
}

/* A thread that calls exec takes over the id of its process. */
static void on_exec(tracer *self, tracee *thread) {
  unsigned long former;
  if (ptrace(PTRACE_GETEVENTMSG, thread->id, NULL, &former) || (pid_t)former == thread->id)
    return;
  forget(self, find_tracee(self, (pid_t)former));
  pm_bursts_end(&self->bursts, &thread->sampled);
  thread->resumption.is_active = thread->is_in_call = false;
}

static void on_stop(tracer *self, tracee *thread, int status) {
  int signal = WSTOPSIG(status), event = status >> 16;
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, thread->id, NULL, &registers))
    return;
  bool has_rung = signal == SIGTRAP && !event && pm_stopwatch_has_rung(thread->id);
  pm_bursts_stop_watch(&self->bursts, &thread->sampled, &registers, has_rung);
  if (event == PTRACE_EVENT_STOP) {
    bool was_asked = thread->is_interrupted;
    thread->is_interrupted = thread->is_in_call = false;
    if (signal != SIGTRAP) { /* Job control has stopped it. */
      ptrace(PTRACE_LISTEN, thread->id, NULL, NULL);
      return;
    }
    hide_stop(thread, &registers);
    pm_bursts_end(&self->bursts, &thread->sampled);
    if (was_asked && self->has_started && !self->is_over)
      take_sample(self, &thread->sampled, &registers);
  } else if (event == PTRACE_EVENT_EXEC) {
    self->has_started = true;
    on_exec(self, thread);
  } else if (signal == SYSTEM_CALL_STOP) {
    on_system_call(self, thread, &registers);
  } else if (!event && !has_rung) {
    thread->is_in_call = false;
    if (is_in_system_call(&registers) && pm_thread_ignores(thread->id, signal))
      hide_stop(thread, &registers);
    else
      pm_resumption_end(&thread->resumption, thread->id);
    resume(thread, signal);
    return;
  }
  resume(thread, 0);
}

/* Looking costs microseconds too, so among many threads those that keep sleeping are looked at ever less. */
static bool is_awake(const tracer *self, tracee *thread) {
  if (thread->rest_left) {
    thread->rest_left--;
    return false;
  }
  bool is_runnable = pm_thread_is_runnable(thread->id);
  thread->rest_left = thread->rest =
      is_runnable ? 0 : PM_MIN(4 * thread->rest + 1, self->tracees.count / LOOKS_IN_A_TURN);
  return is_runnable;
}

static bool may_interrupt(const tracer *self, const tracee *thread, double now) {
  if (thread->is_interrupted || thread->resumption.is_active)
    return false;
  if (pm_sampled_is_awaited(&thread->sampled) && (thread->is_in_call || now - thread->resumed < patience))
    return false;
  return !self->is_over || thread->sampled.watch.is_running;
}

/* Threads take turns, and one that sleeps is left asleep. */
static void interrupt_next(tracer *self, double now) {
  for (uint32_t tried = 0; tried < self->tracees.count; tried++) {
    tracee *thread = self->tracees.items[self->turn++ % self->tracees.count];
    if (may_interrupt(self, thread, now) && is_awake(self, thread)) {
      thread->is_interrupted = !ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
      return;
    }
  }
}

static void blend(double *mean, double value) {
  *mean += (value - *mean) / 16;
}

/* The pause follows the mean cost of a sample, and grows where a busy machine keeps the program waiting. Its
 * length is random, so that it falls in step with nothing that the program does. */
static void plan_next_sample(tracer *self, double now) {
  double own_time = pm_clock(CLOCK_PROCESS_CPUTIME_ID);
  blend(&self->cost, own_time - self->own_time);
  blend(&self->progress, self->recent_progress);
  self->own_time = own_time;
  self->recent_progress = 0;
  const double least_share = 0.05;
  double share = PM_MIN(1, PM_MAX(least_share, self->progress / self->pause));
  double pause = PM_MAX(shortest_pause, self->cost / self->overhead / share) * (0.5 + drand48());
  blend(&self->pause, pause + self->cost);
  self->next_sample = now + self->cost + pause;
}

/* Threads that outlive the program must not be left in a state of our making. */
static bool has_unfinished_work(const tracer *self) {
  PM_EACH (entry, self->tracees) {
    const tracee *thread = *entry;
    if (thread->resumption.is_active || thread->sampled.watch.is_running || thread->is_interrupted)
      return true;
  }
  return false;
}

static void trace(tracer *self, pm_recorded *program, pm_scripts *scripts) {
  for (;;) {
    int status;
    pid_t id = waitpid(-1, &status, __WALL | WNOHANG);
    if (id < 0 || (!id && self->is_over && !has_unfinished_work(self)))
      return;
    if (id && WIFSTOPPED(status)) {
      on_stop(self, find_tracee(self, id), status);
    } else if (id) {
      forget(self, find_tracee(self, id));
      self->is_over |= id == program->process;
      if (id == program->process)
        scripts->status = pm_process_exit_status(status);
    }
    double now = pm_clock(CLOCK_MONOTONIC);
    if (now >= self->next_sample) {
      interrupt_next(self, now);
      plan_next_sample(self, now);
    }
    if (!id)
      pm_recorded_wait(program, self->next_sample - now, scripts);
  }
}

bool pm_software_sample(pm_recorded *program, pm_scripts *scripts, double overhead, pm_error *error) {
  const uint64_t options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
  if (ptrace(PTRACE_SEIZE, program->process, NULL, pm_as_pointer(options)))
    return pm_fail(error,
                   "cannot trace %s: %s. Sampling in software needs ptrace: run outside any debugger, with "
                   "kernel.yama.ptrace_scope at most 1, and in a container with --cap-add=SYS_PTRACE",
                   program->name, strerror(errno));
  tracer self = {
      .arena = scripts->arena,
      .bursts = {.machine = pm_machine_new(scripts->modules, error), .tally = pm_tally_new(scripts)},
      .overhead = overhead,
      .cost = shortest_pause,
      .pause = 2 * shortest_pause,
      .progress = shortest_pause,
      .own_time = pm_clock(CLOCK_PROCESS_CPUTIME_ID)};
  if (!self.bursts.machine)
    return false;
  find_tracee(&self, program->process);
  pm_recorded_release(program);
  trace(&self, program, scripts);
  while (self.tracees.count)
    forget(&self, self.tracees.items[0]);
  pm_tally_write(self.bursts.tally);
  pm_machine_free(self.bursts.machine);
  return true;
}
