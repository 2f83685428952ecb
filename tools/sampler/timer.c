/* The timer is a perf event on the thread's task clock that excludes the kernel. When it expires in user code
 * it sends SIGSTOP, which cannot be blocked and which the tracer swallows. When it expires in the kernel it
 * sends nothing, and runs for the same gap again. */
#include "sampler/timer.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel stretches shorter gaps. */
static const double shortest_gap = 20e-6;

static uint64_t nanoseconds(double seconds) {
  return (uint64_t)(seconds * 1e9);
}

/* The first gap is a random part of the period, so a thread that lives shorter is sampled in proportion. */
void pm_timer_open(pm_timer *timer, pid_t thread, double period) {
  *timer = (pm_timer){.is_first = true, .gap = shortest_gap + period * drand48(), .weight = period};
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_TASK_CLOCK,
                                  .sample_period = nanoseconds(timer->gap),
                                  .disabled = true,
                                  .exclude_kernel = true,
                                  .exclude_hv = true};
  timer->descriptor = (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
  timer->is_open = timer->descriptor >= 0;
  if (timer->is_open &&
      (fcntl(timer->descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) ||
       fcntl(timer->descriptor, F_SETSIG, SIGSTOP) || fcntl(timer->descriptor, F_SETFL, O_ASYNC) ||
       ioctl(timer->descriptor, PERF_EVENT_IOC_ENABLE, 0)))
    pm_timer_close(timer);
}

void pm_timer_close(pm_timer *timer) {
  if (timer->is_open)
    close(timer->descriptor);
  timer->is_open = false;
}

/* A SIGSTOP from anyone else has the code of kill, of tgkill or of the kernel. */
bool pm_timer_has_fired(pid_t thread) {
  siginfo_t signal;
  return !ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal) && signal.si_code == POLL_IN;
}

/* Gaps vary, so that they fall in step with nothing that the program does. */
double pm_timer_restart(pm_timer *timer, double period) {
  if (!timer->is_open)
    return 0;
  /* A short first gap that had to run again has had more than its one chance. */
  uint64_t elapsed = 0;
  bool is_repeat = timer->is_first && read(timer->descriptor, &elapsed, sizeof elapsed) > 0 &&
                   elapsed >= nanoseconds(2 * timer->gap);
  double weight = is_repeat ? 0 : timer->weight;
  timer->is_first = false;
  timer->weight = timer->gap = period * (0.5 + drand48());
  ioctl(timer->descriptor, PERF_EVENT_IOC_PERIOD, &(uint64_t){nanoseconds(timer->gap)});
  return weight;
}
