/* profmend-sampler FOLDER ERROR_FILE SAMPLER OVERHEAD PROGRESS PID MILLISECONDS COMMAND...
 *
 * Runs a command, or attaches to a process if PID is not 0, and leaves its branch samples in a folder, or the
 * reason why not in a file. It is a process of its own because a tracer must own its children and its
 * signals, and so that no link loads Zydis. */
#include <errno.h>
#include <string.h>

#include "count/layout.h"
#include "profmend/record.h"
#include "sampler/hardware.h"
#include "sampler/software.h"
#include "support/file.h"

enum { FOLDER = 1, ERROR_FILE, SAMPLER, OVERHEAD, PROGRESS, PID, MILLISECONDS, COMMAND };

static bool sample(pm_recorded *program, pm_samples *samples, profmend_sampler sampler, double overhead,
                   pm_error *error) {
  if (sampler == PROFMEND_SAMPLER_COUNTERS) {
    pm_recorded_run(program, samples);
    return true;
  }
  if (sampler == PROFMEND_SAMPLER_HARDWARE || (sampler == PROFMEND_SAMPLER_AUTO && pm_hardware_exists())) {
    pid_t perf = pm_hardware_attach(program, samples, error);
    if (perf || sampler == PROFMEND_SAMPLER_HARDWARE)
      return perf && pm_hardware_sample(perf, program, samples, error);
  }
#ifdef __x86_64__
  return pm_software_sample(program, samples, overhead, error);
#else
  (void)overhead;
  return pm_fail(error,
                 "perf cannot sample branches on this machine, and sampling in software needs x86-64. Link "
                 "with profmend-count");
#endif
}

/* The program may change its working folder before it starts another. */
static bool send_counts_to(const char *folder, pm_error *error) {
  char *absolute = realpath(folder, NULL);
  bool ok = (absolute && !setenv(PM_COUNTS_VARIABLE, absolute, true)) ||
            pm_fail(error, "%s: %s", folder, strerror(errno));
  free(absolute);
  return ok;
}

static bool run(char **argv, pm_samples *samples, pm_error *error) {
  profmend_sampler sampler = (profmend_sampler)strtol(argv[SAMPLER], NULL, 10);
  pm_recorded program = {.process = (pid_t)strtol(argv[PID], NULL, 10),
                         .duration = strtod(argv[MILLISECONDS], NULL) / 1000,
                         .shows_progress = *argv[PROGRESS] == '1'};
  if (sampler == PROFMEND_SAMPLER_COUNTERS && !send_counts_to(samples->folder, error))
    return false;
  if (!pm_recorded_hold(&program, argv + COMMAND, error))
    return false;
  bool ok = sample(&program, samples, sampler, strtod(argv[OVERHEAD], NULL) / 100, error);
  samples->was_stopped = program.was_asked_to_stop;
  return pm_recorded_close(&program, error) && ok && pm_samples_finish(samples, error);
}

int main(int argc, char **argv) {
  if (argc < COMMAND) {
    fputs("This program is a part of `profmend record`.\n", stderr);
    return EXIT_FAILURE;
  }
  pm_arena *arena = pm_arena_new();
  pm_code_modules modules = {.arena = arena};
  pm_samples samples = {.arena = arena, .folder = argv[FOLDER], .modules = &modules};
  pm_error error, ignored;
  bool ok = run(argv, &samples, &error);
  if (!ok)
    pm_file_write(argv[ERROR_FILE], (pm_bytes){(const uint8_t *)error.message, strlen(error.message)},
                  &ignored);
  pm_arena_free(arena);
  return !ok;
}
