/* profmend-sampler FOLDER METHOD OVERHEAD PROGRESS COMMAND...
 *
 * Runs a command and leaves its branch samples in a folder, or the reason why not in FOLDER/error. It is a
 * process of its own because a tracer must own its children and its signals, and so that no link loads Zydis.
 */
#include "profmend/record.h"
#include "sampler/hardware.h"
#include "sampler/software.h"
#include "support/file.h"

#include <string.h>

enum { FOLDER = 1, METHOD, OVERHEAD, PROGRESS, COMMAND };

static bool sample(pm_recorded *program, pm_scripts *scripts, long method, double overhead, pm_error *error) {
  if (method == PROFMEND_ON || (method == PROFMEND_AUTO && pm_hardware_exists())) {
    pid_t perf = pm_hardware_attach(program, scripts, error);
    if (perf || method == PROFMEND_ON)
      return perf && pm_hardware_sample(perf, program, scripts, error);
  }
#ifdef __x86_64__
  return pm_software_sample(program, scripts, overhead, error);
#else
  (void)overhead;
  return pm_fail(error, "perf cannot sample branches on this machine, and sampling in software needs x86-64");
#endif
}

int main(int argc, char **argv) {
  if (argc <= COMMAND) {
    fputs("This program is a part of `profmend record`.\n", stderr);
    return EXIT_FAILURE;
  }
  pm_arena *arena = pm_arena_new();
  pm_code_modules modules = {.arena = arena};
  pm_scripts scripts = {.arena = arena, .folder = argv[FOLDER], .modules = &modules};
  pm_recorded program = {.shows_progress = *argv[PROGRESS] == '1'};
  pm_error error, ignored;
  bool ok = pm_recorded_hold(&program, argv + COMMAND, &error);
  if (ok) {
    ok = sample(&program, &scripts, strtol(argv[METHOD], NULL, 10), strtod(argv[OVERHEAD], NULL) / 100,
                &error);
    ok = pm_recorded_close(&program, &error) && ok && pm_scripts_finish(&scripts, &error);
  }
  if (!ok)
    pm_file_write(pm_arena_format(arena, "%s/error", scripts.folder),
                  (pm_bytes){(const uint8_t *)error.message, strlen(error.message)}, &ignored);
  pm_arena_free(arena);
  return !ok;
}
