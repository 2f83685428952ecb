/* perf attaches to the program instead of starting it: as a parent it would end the program on Ctrl-C, where
 * the program may have a handler of its own. */
#include "sampler/hardware.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/perf_data.h"
#include "support/process.h"

/* Taken branches between samples. Counting branches and not cycles keeps slow code from being favoured, and a
 * prime falls in step with no loop. */
enum { PERIOD = 400009 };

static const char *file_named(const pm_samples *samples, const char *name) {
  return pm_arena_format(samples->arena, "%s/%s", samples->folder, name);
}

bool pm_hardware_exists(void) {
  struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
                                  .sample_period = PERIOD,
                                  .sample_type = PERF_SAMPLE_BRANCH_STACK,
                                  .branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
                                  .disabled = true,
                                  .exclude_kernel = true,
                                  .exclude_hv = true};
  long descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
  return descriptor >= 0 && !close((int)descriptor);
}

static pid_t start_perf(const pm_recorded *program, const pm_samples *samples, const char *event,
                        pm_error *error) {
  int control[2]; /* Ours stays open, since perf may take its closing for an error. */
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, control))
    return pm_fail(error, "cannot start perf: %s", strerror(errno));
  fcntl(control[0], F_SETFD, FD_CLOEXEC);
  pm_arena *arena = samples->arena;
  const char *arguments[] = {"perf",
                             "record",
                             "-b",
                             "--call-graph=fp",
                             pm_arena_format(arena, "--event=%s", event),
                             "--no-buildid",
                             "--no-buildid-cache",
                             "--delay=-1",
                             pm_arena_format(arena, "--count=%d", PERIOD),
                             pm_arena_format(arena, "--control=fd:%d,%d", control[1], control[1]),
                             pm_arena_format(arena, "--pid=%d", program->process),
                             pm_arena_format(arena, "--output=%s", file_named(samples, "perf.data")),
                             NULL};
  sigset_t none;
  sigemptyset(&none);
  pm_launch launch = {.log = file_named(samples, "perf.log"), .mask = &none, .is_apart = true};
  pid_t perf = pm_process_start(arguments, launch, error);
  close(control[1]);
  char answer[16];
  if (!perf || (send(control[0], "enable\n", strlen("enable\n"), MSG_NOSIGNAL) > 0 &&
                recv(control[0], answer, sizeof answer, 0) > 0))
    return perf;
  close(control[0]);
  return pm_process_check("perf record", pm_process_wait(perf), launch.log, error) &&
         pm_fail(error, "perf record ended before it began to sample");
}

/* A branch record holds taken branches, so only an event that counts those samples all code evenly. These are
 * Intel's and AMD's. */
pid_t pm_hardware_attach(const pm_recorded *program, const pm_samples *samples, pm_error *error) {
  static const char *const events[] = {"br_inst_retired.near_taken:uP", "ex_ret_brn_tkn:u"};
  pid_t perf = 0;
  for (size_t i = 0; !perf && i < PM_LENGTH(events); i++)
    perf = start_perf(program, samples, events[i], error);
  if (!perf)
    pm_fail_within(error, "perf can sample neither %s nor %s", events[0], events[1]);
  return perf;
}

bool pm_hardware_sample(pid_t perf, pm_recorded *program, pm_samples *samples, pm_error *error) {
  pm_recorded_run(program, samples);
  kill(perf, SIGINT);
  int status = pm_process_wait(perf);
  /* perf completes its file, then ends by the signal that it was sent. */
  if (!(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) &&
      !pm_process_check("perf record", status, file_named(samples, "perf.log"), error))
    return false;
  bool ok = pm_perf_data_read(file_named(samples, "perf.data"), samples, error);
  unlink(file_named(samples, "perf.data"));
  PM_EACH (module, samples->modules->list)
    pm_code_module_identify(samples->arena, *module, (*module)->path);
  return ok;
}
