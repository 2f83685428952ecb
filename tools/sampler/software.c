/* Sampling without branch hardware: the tracer. It follows every thread and child of the program with ptrace.
 * Each thread has a timer that now and then stops it in its own code, for a burst. Nothing is loaded into the
 * program, so its handlers, masks and timers stay its own.
 *
 * Where the system allows no such timer, the tracer polls: it interrupts a thread that is running, for a
 * burst that stands for the user time that the thread has had since its last one. */
#include "sampler/software.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "sampler/bursts.h"
#include "sampler/deadline.h"
#include "sampler/mean.h"
#include "sampler/resume.h"
#include "sampler/thread.h"
#include "sampler/timer.h"
#include "support/count.h"
#include "support/process.h"

enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80, LOOKS_IN_A_TURN = 16, MISS_LIMIT = 4 };

/* In seconds: the shortest pause between samples, and how long a running thread may take to reach the system
 * call that was foreseen. It never does when another thread has changed its course. */
static const double shortest_pause = 0.0005, patience = 0.05;

/* In seconds of a thread's processor time. */
static const double shortest_gap = 0.0001;

/* In seconds: how long a transfer that we are completing may hold up the end of the recording. */
static const double last_patience = 1;

static const uint64_t trace_options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                      PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;

typedef struct tracee {
  pid_t id;
  uint32_t index;
  bool is_interrupted;      /* The stop that we asked for is still to come. */
  bool is_in_call;          /* Between the two stops of a system call. */
  uint32_t rest, rest_left; /* Turns that it sits out, having been found asleep. */
  double resumed;
  pm_timer timer;
  pm_deadline deadline; /* Of a call that we have restarted. */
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

  double ended; /* When that was. */

  double overhead, next_sample;
  double period;                                  /* The timers' mean gap, in a thread's processor time. */
  double last_sample;                             /* When a timer last gave one. */
  double timed_cost, timed_progress, timed_pause; /* Moving means for those samples, as below. */
  double cost, pause, progress;     /* Moving means for a sample: our time, the pause, the program's time. */
  double own_time, recent_progress; /* Our processor time at the last sample, and the program's since. */
} tracer;

static void start_timer(const tracer *self, tracee *thread) {
  pm_timer_close(&thread->timer);
  if (self->has_started && !self->is_over)
    pm_timer_open(&thread->timer, thread->id, self->period);
}

static tracee *find_tracee(tracer *self, pid_t id) {
  tracee **slot = (tracee **)pm_map_slot(self->arena, &self->by_id, (uint64_t)id);
  if (!*slot)
    *slot = PM_NEW(self->arena, tracee, 1);
  tracee *thread = *slot;
  if (!thread->id) {
    *thread = (tracee){.id = id, .index = self->tracees.count, .sampled.id = id};
    PM_PUSH(self->arena, self->tracees, thread);
    start_timer(self, thread);
  }
  return thread;
}

static void forget(tracer *self, tracee *thread) {
  pm_bursts_end(&self->bursts, &thread->sampled);
  pm_timer_close(&thread->timer);
  pm_buffer_free(&thread->sampled.burst.runs);
  tracee *last = self->tracees.items[--self->tracees.count];
  self->tracees.items[last->index = thread->index] = last;
  thread->id = 0;
}

static void resume(tracee *thread, int signal) {
  /* Any stop cancels a request for one, but a system call that it has woken is still to be mended. */
  if (thread->is_interrupted)
    ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
  bool stops_at_calls =
      thread->resumption.is_active || thread->deadline.time || pm_sampled_is_awaited(&thread->sampled);
  thread->resumed = pm_clock(CLOCK_MONOTONIC);
  ptrace(stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, thread->id, NULL, pm_as_pointer((uint64_t)signal));
}

static bool is_in_system_call(const struct user_regs_struct *registers) {
  return (int64_t)registers->orig_rax >= 0;
}

/* The period follows the mean cost of a sample, and grows with the number of threads that run at once. */
static void take_timed_sample(tracer *self, tracee *thread, const struct user_regs_struct *registers) {
  pm_bursts_end(&self->bursts, &thread->sampled);
  double seconds = pm_timer_restart(&thread->timer, self->period);
  if (!seconds || is_in_system_call(registers))
    return;
  pm_bursts_begin(&self->bursts, &thread->sampled, registers, seconds * 1e9);
  double now = pm_clock(CLOCK_MONOTONIC), own_time = pm_clock(CLOCK_PROCESS_CPUTIME_ID);
  pm_blend(&self->timed_cost, own_time - self->own_time);
  pm_blend(&self->timed_progress, seconds);
  pm_blend(&self->timed_pause, now - self->last_sample);
  self->own_time = own_time;
  self->last_sample = now;
  self->period = fmax(shortest_gap,
                      self->timed_cost / self->overhead * fmax(1, self->timed_progress / self->timed_pause));
}

/* On a busy machine a thread that often sleeps is mostly found waiting for a processor, inside a system call.
 * Its time is then kept for the next stop in its own code. If none comes for long, the thread runs only in
 * short stretches, and a burst that starts after a system call sees them as well. */
static void take_polled_sample(tracer *self, pm_sampled *thread, const struct user_regs_struct *registers) {
  thread->misses = is_in_system_call(registers) ? thread->misses + 1 : 0;
  if (thread->misses % MISS_LIMIT)
    return;
  uint64_t user_time = pm_thread_user_time(thread->id);
  double seconds = (double)pm_count_subtract(user_time, thread->user_time) * 1e-9;
  /* A first sample stands for a whole pause, and so also for threads that came and went unseen. */
  if (!thread->user_time)
    seconds = fmax(seconds, (self->pause - self->cost) * pm_thread_cpu_share(thread->id));
  thread->user_time = PM_MAX(thread->user_time, user_time);
  self->recent_progress += seconds;
  if (seconds > 0 && thread->misses)
    pm_bursts_begin_after_call(&self->bursts, thread, seconds * 1e9);
  else if (seconds > 0)
    pm_bursts_begin(&self->bursts, thread, registers, seconds * 1e9);
}

/* For a stop that an untraced thread would not have made. */
static void hide_stop(tracee *thread, const struct user_regs_struct *registers) {
  if (!is_in_system_call(registers) || thread->resumption.is_active)
    return;
  double now = pm_clock(CLOCK_MONOTONIC);
  bool was_woken = (int64_t)registers->rax == -EINTR && registers->cs == PM_CODE_SEGMENT_64;
  if (was_woken && !thread->deadline.time)
    thread->deadline = pm_deadline_of(thread->id, registers, now);
  if (was_woken && thread->deadline.time && now >= thread->deadline.time) {
    struct user_regs_struct timed_out = *registers;
    timed_out.rax = (uint64_t)thread->deadline.result;
    ptrace(PTRACE_SETREGS, thread->id, NULL, &timed_out);
    thread->deadline.time = 0;
  } else {
    pm_resumption_begin(&thread->resumption, thread->id, registers);
  }
}

static void on_system_call(tracer *self, tracee *thread, const struct user_regs_struct *registers) {
  thread->is_in_call = !thread->is_in_call;
  if (thread->is_in_call)
    return;
  if ((int64_t)registers->rax != -EINTR)
    thread->deadline.time = 0;
  if (thread->resumption.is_active)
    pm_resumption_advance(&thread->resumption, thread->id, (int64_t)registers->rax);
  else
    pm_bursts_continue(&self->bursts, &thread->sampled, registers);
}

/* A thread that calls exec takes over the id of its process. */
static void on_exec(tracer *self, tracee *thread) {
  bool is_first = !self->has_started;
  self->has_started = true;
  if (is_first)
    start_timer(self, thread);
  unsigned long former;
  if (ptrace(PTRACE_GETEVENTMSG, thread->id, NULL, &former) || (pid_t)former == thread->id)
    return;
  forget(self, find_tracee(self, (pid_t)former));
  pm_bursts_end(&self->bursts, &thread->sampled);
  thread->resumption.is_active = thread->is_in_call = false;
  thread->deadline.time = 0;
  start_timer(self, thread);
}

/* The kernel wakes a traced thread even for a signal that it ignores. One may also come just before the
 * thread enters a call that we have set up for it. */
static void on_signal(tracee *thread, int signal, const struct user_regs_struct *registers) {
  thread->is_in_call = false;
  bool has_call = is_in_system_call(registers) || thread->resumption.is_active || thread->deadline.time;
  if (has_call && pm_thread_ignores(thread->id, signal)) {
    hide_stop(thread, registers);
  } else {
    pm_resumption_end(&thread->resumption, thread->id);
    thread->deadline.time = 0;
  }
  resume(thread, signal);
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
    if (self->is_over && thread->resumption.is_active)
      pm_resumption_end(&thread->resumption, thread->id);
    else
      hide_stop(thread, &registers);
    pm_bursts_end(&self->bursts, &thread->sampled);
    if (was_asked && self->has_started && !self->is_over && !thread->timer.is_open)
      take_polled_sample(self, &thread->sampled, &registers);
  } else if (event == PTRACE_EVENT_EXEC) {
    on_exec(self, thread);
  } else if (signal == SYSTEM_CALL_STOP) {
    on_system_call(self, thread, &registers);
  } else if (!event && signal == SIGSTOP && pm_timer_has_fired(thread->id)) {
    thread->is_in_call = false;
    hide_stop(thread, &registers);
    take_timed_sample(self, thread, &registers);
  } else if (!event && !has_rung) {
    on_signal(thread, signal, &registers);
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
  if (thread->timer.is_open || thread->is_interrupted || thread->resumption.is_active)
    return false;
  if (pm_sampled_is_awaited(&thread->sampled) && (thread->is_in_call || now - thread->resumed < patience))
    return false;
  return !self->is_over || thread->sampled.watch.is_running;
}

static void interrupt(tracee *thread) {
  thread->is_interrupted = !ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
}

/* Threads take turns, and one that sleeps is left asleep. */
static void interrupt_next(tracer *self, double now) {
  for (uint32_t tried = 0; tried < self->tracees.count; tried++) {
    tracee *thread = self->tracees.items[self->turn++ % self->tracees.count];
    if (may_interrupt(self, thread, now) && is_awake(self, thread)) {
      interrupt(thread);
      return;
    }
  }
}

/* The pause follows the mean cost of a sample, and grows where a busy machine keeps the program waiting. Its
 * length is random, so that it falls in step with nothing that the program does. */
static void plan_next_sample(tracer *self, double now) {
  double own_time = pm_clock(CLOCK_PROCESS_CPUTIME_ID);
  pm_blend(&self->cost, own_time - self->own_time);
  pm_blend(&self->progress, self->recent_progress);
  self->own_time = own_time;
  self->recent_progress = 0;
  const double least_share = 0.05;
  double share = PM_MIN(1, PM_MAX(least_share, self->progress / self->pause));
  double pause = PM_MAX(shortest_pause, self->cost / self->overhead / share) * (0.5 + drand48());
  pm_blend(&self->pause, pause + self->cost);
  self->next_sample = now + self->cost + pause;
}

/* Interrupts the threads whose restarted calls are due to time out, and polls those that have no timer.
 * Returns the time at which to come again. */
static double attend(tracer *self, double now) {
  double next = INFINITY;
  bool polls = self->is_over;
  PM_EACH (entry, self->tracees) {
    tracee *thread = *entry;
    polls |= self->has_started && !thread->timer.is_open;
    bool is_late = self->is_over && thread->resumption.is_active && now > self->ended + last_patience;
    if (!thread->is_interrupted && (is_late || (thread->deadline.time && now >= thread->deadline.time)))
      interrupt(thread);
    else if (thread->deadline.time > now)
      next = fmin(next, thread->deadline.time);
  }
  if (polls && now >= self->next_sample) {
    interrupt_next(self, now);
    plan_next_sample(self, now);
  }
  return polls ? fmin(next, self->next_sample) : next;
}

/* Threads that outlive the recording must not be left in a state of our making, or with a timer's signal. One
 * that cannot stop, as the parent of a vfork, takes no harm from a request to stop that is dropped. */
static bool has_unfinished_work(const tracer *self, double now) {
  PM_EACH (entry, self->tracees) {
    const tracee *thread = *entry;
    bool is_about_to_stop = thread->is_interrupted || pm_thread_has_pending(thread->id, SIGSTOP);
    if (thread->sampled.watch.is_running || thread->resumption.is_active ||
        (is_about_to_stop && now < self->ended + last_patience))
      return true;
  }
  return false;
}

static void end_recording(tracer *self) {
  self->is_over = true;
  self->ended = pm_clock(CLOCK_MONOTONIC);
  PM_EACH (thread, self->tracees)
    pm_timer_close(&(*thread)->timer);
}

static void on_end(tracer *self, pid_t id, int status, const pm_recorded *program, pm_samples *samples) {
  tracee *thread = pm_map_get(&self->by_id, (uint64_t)id);
  if (thread && thread->id)
    forget(self, thread);
  if (id != program->process)
    return;
  samples->status = program->is_attached ? 0 : pm_process_exit_status(status);
  if (!self->is_over)
    end_recording(self);
}

/* The kernel lets go of the remaining threads when the sampler exits, and wakes none of them for that. */
static void trace(tracer *self, pm_recorded *program, pm_samples *samples) {
  for (double next = 0;;) {
    double now = pm_clock(CLOCK_MONOTONIC);
    if (!self->is_over && pm_recorded_is_over(program))
      end_recording(self);
    /* A signal that is no longer pending has stopped its thread, so this must come before the wait. */
    bool may_leave = self->is_over && !has_unfinished_work(self, now);
    int status;
    pid_t id = waitpid(-1, &status, __WALL | WNOHANG);
    if (id < 0 || (!id && may_leave))
      return;
    if (id && WIFSTOPPED(status))
      on_stop(self, find_tracee(self, id), status);
    else if (id)
      on_end(self, id, status, program, samples);
    if (!id || now >= next)
      next = attend(self, now = pm_clock(CLOCK_MONOTONIC));
    if (!id)
      pm_recorded_wait(program, next - now, samples);
  }
}

static bool seize(tracer *self, pid_t thread) {
  if (ptrace(PTRACE_SEIZE, thread, NULL, pm_as_pointer(trace_options)))
    return false;
  find_tracee(self, thread);
  return true;
}

/* A thread that is not yet traced may start another, so the list is read until it has no new one. */
static void seize_other_threads(tracer *self, pid_t process) {
  for (bool has_found = true; has_found;) {
    has_found = false;
    DIR *folder = opendir(pm_arena_format(self->arena, "/proc/%d/task", process));
    if (!folder)
      return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
      pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
      has_found |= thread && !pm_map_get(&self->by_id, (uint64_t)thread) && seize(self, thread);
    }
    closedir(folder);
  }
}

/* Each timer is a descriptor. The program was forked earlier, and keeps its own limit. */
static void allow_many_timers(void) {
  struct rlimit limit;
  if (!getrlimit(RLIMIT_NOFILE, &limit))
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool pm_software_sample(pm_recorded *program, pm_samples *samples, double overhead, pm_error *error) {
  tracer self = {
      .arena = samples->arena,
      .bursts = {.machine = pm_machine_new(samples->modules, error), .tally = pm_tally_new(samples)},
      .has_started = program->is_attached,
      .overhead = overhead,
      .period = fmax(shortest_gap, shortest_pause / overhead),
      .last_sample = pm_clock(CLOCK_MONOTONIC),
      .timed_cost = shortest_pause,
      .timed_pause = shortest_pause,
      .cost = shortest_pause,
      .pause = 2 * shortest_pause,
      .progress = shortest_pause,
      .own_time = pm_clock(CLOCK_PROCESS_CPUTIME_ID)};
  if (!self.bursts.machine)
    return false;
  allow_many_timers();
  bool ok = seize(&self, program->process) ||
            pm_fail(error,
                    "cannot trace %s: %s. Sampling in software needs ptrace: run outside any debugger, with "
                    "kernel.yama.ptrace_scope at most %d, and in a container with --cap-add=SYS_PTRACE",
                    program->name, strerror(errno), !program->is_attached);
  if (ok) {
    seize_other_threads(&self, program->process);
    pm_recorded_release(program);
    trace(&self, program, samples);
  }
  while (self.tracees.count)
    forget(&self, self.tracees.items[0]);
  pm_tally_write(self.bursts.tally);
  pm_machine_free(self.bursts.machine);
  return ok;
}
