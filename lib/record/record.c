#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/perf_data.h"
#include "record/profgen.h"
#include "shape/store.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/install.h"
#include "support/outputs.h"
#include "support/process.h"

enum { DEFAULT_OVERHEAD = 50 };

/* With fewer samples the profile is noisy, and for bursts even the estimate of its error is. */
enum { ENOUGH_BURSTS = 20, ENOUGH_HARDWARE_SAMPLES = 10000 };

/* The share of misplaced counts that is worth a warning. */
static const double tolerable_error = 0.05;

void pm_recording_tell(const pm_recording *recording, bool is_warning, const char *message) {
  if (recording->options->listener)
    recording->options->listener(recording->options->user, is_warning, message);
}

static bool check_outputs(const pm_recording *recording, char *const *command, pm_error *error) {
  const profmend_record_options *options = recording->options;
  pm_paths outputs =
      PM_PATHS(options->output, pm_shapes_path(recording->arena, options->output), options->raw_output);
  pm_paths inputs = {0};
  PM_PUSH(recording->arena, inputs, options->binary);
  PM_PUSH(recording->arena, inputs, options->from);
  for (; *command; command++)
    PM_PUSH(recording->arena, inputs, *command);
  return pm_outputs_check_profile(options->output, error) &&
         (!options->raw_output || pm_outputs_check_profile(options->raw_output, error)) &&
         pm_outputs_check(outputs, inputs, error) && pm_outputs_check_for_code(outputs, error);
}

/* The profile is read again when the run is added, as other runs may have changed it by then. */
static bool check_earlier_profile(const char *path, pm_error *error) {
  pm_names names = {.arena = pm_arena_new()};
  pm_shaped_profile earlier;
  bool ok = access(path, F_OK) || pm_shaped_load(names.arena, &names, path, &earlier, error);
  pm_arena_free(names.arena);
  return ok;
}

/* A long run must not be lost to a mistake that can be seen before it. */
static bool check(const pm_recording *recording, char *const *command, profmend_sampler sampler,
                  pm_error *error) {
  const profmend_record_options *options = recording->options;
  if (options->capture)
    return !mkdir(options->capture, 0777) ||
           pm_fail(error, "%s: cannot make a new folder: %s", options->capture, strerror(errno));
  if (options->binary && access(options->binary, R_OK))
    return pm_fail(error, "%s: cannot read: %s", options->binary, strerror(errno));
  if (!options->from && sampler != PROFMEND_SAMPLER_COUNTERS &&
      access(pm_llvm_path(recording->arena, PM_PROFGEN), X_OK))
    return pm_fail(error, "llvm-profgen is missing. Install llvm-%d, or record with --capture",
                   PROFMEND_LLVM_MAJOR);
  return check_outputs(recording, command, error) &&
         (!options->appends || check_earlier_profile(options->output, error));
}

static profmend_sampler choose_sampler(pm_arena *arena, char *const *command,
                                       const profmend_record_options *options) {
  if (options->sampler != PROFMEND_SAMPLER_AUTO || !*command)
    return options->sampler;
  const char *program = options->binary ? options->binary : pm_process_find_program(arena, *command);
  return program && pm_binary_is_counting(program) ? PROFMEND_SAMPLER_COUNTERS : PROFMEND_SAMPLER_AUTO;
}

/* Passes on signals until the sampler ends. The timeout serves where another thread takes SIGCHLD. */
static int await(pid_t sampler, const sigset_t *signals) {
  int status = 0;
  while (!waitpid(sampler, &status, WNOHANG)) {
    int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 1});
    if (number > 0 && number != SIGCHLD)
      sigqueue(sampler, SIGRTMIN, (union sigval){.sival_int = number});
  }
  return status;
}

static bool run_sampler(pm_recording *recording, char *const *command, profmend_sampler sampler,
                        const sigset_t *signals, pm_error *error) {
  pm_arena *arena = recording->arena;
  const profmend_record_options *options = recording->options;
  const char *reason_path = pm_arena_format(arena, "%s/error", recording->scratch);
  pm_paths arguments = {0},
           own = PM_PATHS(
               pm_installed_path(arena, "lib/profmend/" PM_SAMPLER_NAME), recording->samples.folder,
               reason_path, pm_arena_format(arena, "%d", sampler),
               pm_arena_format(arena, "%u", options->overhead ? options->overhead : DEFAULT_OVERHEAD),
               options->shows_progress ? "1" : "0", pm_arena_format(arena, "%d", options->process),
               pm_arena_format(arena, "%.0f", options->duration * 1000));
  PM_EACH (argument, own)
    PM_PUSH(arena, arguments, *argument);
  for (; *command; command++)
    PM_PUSH(arena, arguments, *command);
  PM_PUSH(arena, arguments, NULL);
  pid_t process = pm_process_start(arguments.items, (pm_launch){.mask = &recording->mask}, error);
  if (!process)
    return false;
  int status = await(process, signals);
  pm_file reason;
  if (pm_file_open(&reason, reason_path, &(pm_error){{0}})) {
    pm_fail(error, "%.*s", (int)reason.bytes.size, (const char *)reason.bytes.data);
    pm_file_close(&reason);
    return false;
  }
  return pm_process_check("the sampler", status, NULL, error) && pm_samples_load(&recording->samples, error);
}

/* Reads what was recorded earlier. Sets the samples' folder to the one that holds the samples or the counts.
 */
static bool read_earlier_run(pm_recording *recording, pm_error *error) {
  const char *from = recording->options->from;
  if (pm_file_is_regular(from)) {
    pm_samples converted = {recording->arena, recording->scratch,
                            .modules = &(pm_code_modules){.arena = recording->arena}};
    return pm_perf_data_read(from, &converted, error) && pm_samples_finish(&converted, error) &&
           pm_samples_load(&recording->samples, error);
  }
  recording->samples.folder = from;
  if (access(from, R_OK))
    return pm_fail(error, "%s: cannot read: %s", from, strerror(errno));
  if (pm_samples_exist(recording->arena, from))
    return pm_samples_load(&recording->samples, error);
  return pm_folder_has_counts(recording->arena, from) ||
         pm_fail(error, "%s holds neither counts nor samples from `profmend record --capture`", from);
}

/* A server ends by Ctrl-C or SIGTERM, with whatever status it likes. */
static bool has_failed(const pm_samples *samples) {
  enum { BY_SIGNAL = 128 };
  return samples->status && samples->status != BY_SIGNAL + SIGINT && samples->status != BY_SIGNAL + SIGTERM &&
         !samples->was_stopped;
}

/* The error falls with the square root of the number of samples. */
static void warn_if_noisy(const pm_recording *recording) {
  static const char cure[] = "Give the program more work, or add runs with --append";
  pm_arena *arena = recording->arena;
  double error = recording->samples.error, excess = error / tolerable_error;
  int enough = recording->samples.is_from_hardware ? ENOUGH_HARDWARE_SAMPLES : ENOUGH_BURSTS;
  if (recording->sample_count < (uint64_t)enough)
    pm_recording_tell(
        recording, true,
        pm_arena_format(arena, "too few samples: a steady profile needs at least %d. %s", enough, cure));
  else if (excess > 1)
    pm_recording_tell(
        recording, true,
        pm_arena_format(
            arena,
            "too few samples: chance has misplaced about %.0f%% of the counts, and %.0f%% would take %.0f samples. %s",
            100 * error, 100 * tolerable_error, (double)recording->sample_count * excess * excess, cure));
}

static void summarise(const pm_recording *recording, const char *path, pm_profile_kind kind,
                      bool has_shapes) {
  pm_arena *arena = recording->arena;
  bool is_from_hardware = recording->samples.is_from_hardware, appends = recording->options->appends;
  uint64_t count = recording->sample_count;
  const char *what = count ? pm_arena_format(arena, "%" PRIu64 " %s samples", count,
                                             is_from_hardware ? "hardware" : "software")
                           : "exact counts";
  pm_recording_tell(recording, false,
                    pm_arena_format(arena, "%s: %s %s; %s-based%s%s, %s shapes", path,
                                    appends ? "added" : "wrote", what, kind.has_probes ? "probe" : "line",
                                    kind.is_context_sensitive ? ", context-sensitive" : "",
                                    kind.is_flow_sensitive ? ", flow-sensitive" : "",
                                    has_shapes ? "with" : "without"));
  if (count && !appends)
    warn_if_noisy(recording);
}

static bool make_profile(pm_recording *recording, bool is_counted, pm_error *error) {
  if (!(is_counted ? pm_recording_collect(recording, recording->samples.folder, error)
                   : pm_recording_symbolise(recording, error)))
    return false;
  pm_shaped_profile run = pm_binaries_join(recording->binaries);
  pm_profile_kind kind = run.profile->kind;
  bool has_shapes = pm_shaped_knows_code(&run);
  const char *path = pm_recording_keep(recording, run, has_failed(&recording->samples), error);
  if (path)
    summarise(recording, path, kind, has_shapes);
  return path;
}

static bool record(pm_recording *recording, char *const *command, const sigset_t *signals, int *status,
                   pm_error *error) {
  const profmend_record_options *options = recording->options;
  profmend_sampler sampler = choose_sampler(recording->arena, command, options);
  recording->samples.folder = options->capture ? options->capture : recording->scratch;
  if (!check(recording, command, sampler, error))
    return false;
  if (!(options->from ? read_earlier_run(recording, error)
                      : run_sampler(recording, command, sampler, signals, error))) {
    if (options->capture)
      rmdir(options->capture); /* If it is empty, so that the next try can use the name. */
    return false;
  }
  *status = options->from ? 0 : recording->samples.status;
  if (options->capture)
    return true;
  return make_profile(recording,
                      sampler == PROFMEND_SAMPLER_COUNTERS ||
                          pm_folder_has_counts(recording->arena, recording->samples.folder),
                      error);
}

bool profmend_record(char *const *command, const profmend_record_options *options, int *status,
                     profmend_error *error) {
  pm_arena *arena = pm_arena_new();
  pm_recording recording = {arena, {.arena = arena}, options, .samples = {.arena = arena}};
  sigset_t signals = pm_relayed_signals();
  sigaddset(&signals, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &signals, &recording.mask);

  *status = -1;
  recording.scratch = pm_folder_make_temporary(arena, error);
  bool ok = recording.scratch && record(&recording, command, &signals, status, error);
  if (ok)
    *error->message = 0;

  pm_folder_remove(recording.scratch);
  pthread_sigmask(SIG_SETMASK, &recording.mask, NULL);
  pm_arena_free(arena);
  return ok;
}
