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

#include "record/perf_script.h"
#include "support/process.h"

/* Branches between samples. Counting branches and not cycles keeps slow code from being favoured, and a prime
 * falls in step with no loop. */
enum { PERIOD = 400009 };

static const char *file_named(const pm_scripts *scripts, const char *name) {
  return pm_arena_format(scripts->arena, "%s/%s", scripts->folder, name);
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

pid_t pm_hardware_attach(const pm_recorded *program, const pm_scripts *scripts, pm_error *error) {
  int control[2]; /* Ours stays open, since perf may take its closing for an error. */
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, control))
    return pm_fail(error, "cannot start perf: %s", strerror(errno));
  fcntl(control[0], F_SETFD, FD_CLOEXEC);
  pm_arena *arena = scripts->arena;
  const char *arguments[] = {"perf",
                             "record",
                             "-b",
                             "-g",
                             "--event=branches:uP",
                             "--no-buildid",
                             "--no-buildid-cache",
                             "--delay=-1",
                             pm_arena_format(arena, "--count=%d", PERIOD),
                             pm_arena_format(arena, "--control=fd:%d,%d", control[1], control[1]),
                             pm_arena_format(arena, "--pid=%d", program->process),
                             pm_arena_format(arena, "--output=%s", file_named(scripts, "perf.data")),
                             NULL};
  sigset_t none;
  sigemptyset(&none);
  pm_launch launch = {.log = file_named(scripts, "perf.log"), .mask = &none, .is_apart = true};
  pid_t perf = pm_process_start(arguments, launch, error);
  close(control[1]);
  char answer[16];
  if (!perf || (send(control[0], "enable\n", strlen("enable\n"), MSG_NOSIGNAL) > 0 &&
                recv(control[0], answer, sizeof answer, 0) > 0))
    return perf;
  int status = 0;
  waitpid(perf, &status, 0);
  return pm_process_check("perf record", status, launch.log, error) &&
         pm_fail(error, "perf record ended before it began to sample");
}

static bool read_samples(pm_scripts *scripts, pm_error *error) {
  const char *arguments[] = {"perf",
                             "script",
                             "--fields=pid,ip,dso,brstack",
                             "--show-mmap-events",
                             "--show-task-events",
                             "--no-inline",
                             pm_arena_format(scripts->arena, "--input=%s", file_named(scripts, "perf.data")),
                             NULL};
  pm_launch launch = {.output = file_named(scripts, "perf.text"), .log = file_named(scripts, "perf.log")};
  if (!pm_process_run(arguments, launch, error))
    return false;
  FILE *text = fopen(launch.output, "re");
  if (!text)
    return pm_fail(error, "%s: cannot read: %s", launch.output, strerror(errno));
  pm_perf_script_read(text, scripts);
  fclose(text);
  return true;
}

bool pm_hardware_sample(pid_t perf, pm_recorded *program, pm_scripts *scripts, pm_error *error) {
  pm_recorded_release(program);
  int status = 0;
  while (!waitpid(program->process, &status, WNOHANG))
    pm_recorded_wait(program, 1, NULL);
  scripts->status = pm_process_exit_status(status);
  scripts->is_from_hardware = true;
  kill(perf, SIGINT);
  waitpid(perf, &status, 0);
  /* perf completes its file, then ends by the signal that it was sent. */
  return (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT
              ? true
              : pm_process_check("perf record", status, file_named(scripts, "perf.log"), error)) &&
         read_samples(scripts, error);
}
