#include "sampler/stopwatch.h"

#include <signal.h>
#include <sys/ptrace.h>

#include "sampler/thread.h"

enum { ADDRESS_REGISTER = 0, CONTROL_REGISTER = 7, ON_EXECUTION = 1, ON_ACCESS = 1 | 3 << 16 };

static const uint64_t trap_bit = 1 << (SIGTRAP - 1);

static bool set_debug_register(pid_t thread, size_t number, uint64_t value) {
  return !ptrace(PTRACE_POKEUSER, thread,
                 pm_as_pointer(offsetof(struct user, u_debugreg) + number * sizeof value),
                 pm_as_pointer(value));
}

static void set_signal_mask(pid_t thread, uint64_t mask) {
  ptrace(PTRACE_SETSIGMASK, thread, pm_as_pointer(sizeof mask), &mask);
}

/* A trap that finds SIGTRAP ignored or blocked resets its handler and the mask for good. */
void pm_stopwatch_start(pm_stopwatch *watch, pid_t thread, pm_landmark landmark) {
  *watch = (pm_stopwatch){.instructions = landmark.instructions, .started = pm_thread_cpu_time(thread)};
  watch->is_running =
      !pm_thread_ignores(thread, SIGTRAP) &&
      !ptrace(PTRACE_GETSIGMASK, thread, pm_as_pointer(sizeof watch->signal_mask), &watch->signal_mask) &&
      set_debug_register(thread, ADDRESS_REGISTER, landmark.address) &&
      set_debug_register(thread, CONTROL_REGISTER, landmark.is_code ? ON_EXECUTION : ON_ACCESS);
  if (watch->is_running && watch->signal_mask & trap_bit)
    set_signal_mask(thread, watch->signal_mask & ~trap_bit);
}

uint64_t pm_stopwatch_stop(pm_stopwatch *watch, pid_t thread) {
  set_debug_register(thread, CONTROL_REGISTER, 0);
  if (watch->signal_mask & trap_bit)
    set_signal_mask(thread, watch->signal_mask);
  watch->is_running = false;
  return pm_thread_cpu_time(thread) - watch->started;
}

bool pm_stopwatch_has_rung(pid_t thread) {
  siginfo_t signal;
  return !ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal) && signal.si_code == TRAP_HWBKPT;
}
