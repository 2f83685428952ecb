#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "elf/old_shapes.h"
#include "profile/edit.h"
#include "profile/io.h"
#include "profile/summary.h"
#include "record/merge.h"
#include "record/recording.h"
#include "shape/store.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/install.h"
#include "support/outputs.h"
#include "support/process.h"

enum { DEFAULT_OVERHEAD = 50 };

/* Below these the profile is noisy. A burst holds hundreds of times the branches of a hardware sample. */
enum { ENOUGH_BURSTS = 1000, ENOUGH_HARDWARE_SAMPLES = 10000 };

void pm_recording_tell(const pm_recording *recording, bool is_warning, const char *message) {
  if (recording->options->listener)
    recording->options->listener(recording->options->user, is_warning, message);
}

static const char *shapes_path(const pm_recording *recording, const char *profile) {
  return pm_shapes_path(recording->arena, profile);
}

/* A long run must not be lost to a mistyped path. */
static bool check_writable(const pm_recording *recording, const char *path, pm_error *error) {
  struct stat status;
  bool exists = !stat(path, &status);
  if (!strcmp(path, "-") || !*path || (exists && !S_ISREG(status.st_mode)))
    return pm_fail(error, "'%s': expected the path of a regular file", path);
  return !access(dirname(pm_arena_string(recording->arena, path)), W_OK | X_OK) ||
         pm_fail(error, "%s: cannot write: %s", path, strerror(errno));
}

/* Where a run goes that cannot be appended. */
static const char *path_aside(const pm_recording *recording) {
  return pm_arena_format(recording->arena, "%s.new", recording->options->output);
}

static bool check_outputs(const pm_recording *recording, char *const *command, pm_error *error) {
  const profmend_record_options *options = recording->options;
  const char *aside = options->appends ? path_aside(recording) : NULL;
  pm_paths outputs = PM_PATHS(options->output, shapes_path(recording, options->output), options->raw_output,
                              aside, aside ? shapes_path(recording, aside) : NULL);
  pm_paths inputs = {0};
  PM_PUSH(recording->arena, inputs, options->binary);
  for (; *command; command++)
    PM_PUSH(recording->arena, inputs, *command);
  return check_writable(recording, options->output, error) &&
         (!options->raw_output || check_writable(recording, options->raw_output, error)) &&
         pm_outputs_check(outputs, inputs, error) && pm_outputs_check_for_code(outputs, error);
}

static bool prepare(pm_recording *recording, char *const *command, pm_error *error) {
  const profmend_record_options *options = recording->options;
  if (!check_outputs(recording, command, error))
    return false;
  if (options->binary && access(options->binary, R_OK))
    return pm_fail(error, "%s: cannot read: %s", options->binary, strerror(errno));
  if (access(pm_profgen, X_OK))
    return pm_fail(error, "%s is missing. Install llvm-%d", pm_profgen, PROFMEND_LLVM_MAJOR);
  if (!options->appends || access(options->output, F_OK))
    return true;
  const char *shapes = shapes_path(recording, options->output);
  recording->earlier = pm_profile_load(recording->arena, &recording->names, options->output, error);
  return recording->earlier &&
         (access(shapes, F_OK) ||
          pm_old_shapes_load(recording->arena, &recording->names, shapes, &recording->earlier_shapes, error));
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

static bool sample(pm_recording *recording, char *const *command, const sigset_t *signals, pm_error *error) {
  pm_arena *arena = recording->arena;
  const profmend_record_options *options = recording->options;
  PM_VECTOR(const char *) arguments = {0};
  PM_PUSH(arena, arguments, pm_helper_path(arena, PM_SAMPLER_NAME));
  PM_PUSH(arena, arguments, recording->scripts.folder);
  PM_PUSH(arena, arguments, pm_arena_format(arena, "%d", options->hardware));
  PM_PUSH(arena, arguments,
          pm_arena_format(arena, "%u", options->overhead ? options->overhead : DEFAULT_OVERHEAD));
  PM_PUSH(arena, arguments, options->shows_progress ? "1" : "0");
  for (; *command; command++)
    PM_PUSH(arena, arguments, *command);
  PM_PUSH(arena, arguments, NULL);
  pid_t sampler = pm_process_start(arguments.items, (pm_launch){.mask = &recording->mask}, error);
  if (!sampler)
    return false;
  int status = await(sampler, signals);
  pm_file reason;
  if (pm_file_open(&reason, pm_arena_format(arena, "%s/error", recording->scripts.folder), error)) {
    pm_fail(error, "%.*s", (int)reason.bytes.size, (const char *)reason.bytes.data);
    pm_file_close(&reason);
    return false;
  }
  return pm_process_check("the sampler", status, NULL, error) && pm_scripts_load(&recording->scripts, error);
}

static bool save(pm_recording *recording, const char *path, pm_error *error) {
  pm_buffer profile = {0}, shapes = {0};
  recording->profile->summary = pm_summary_compute(recording->arena, recording->profile);
  pm_profile_write(recording->profile, recording->options->is_text ? PM_FORMAT_TEXT : PM_FORMAT_EXTBINARY,
                   &profile);
  bool ok = pm_file_write(path, pm_buffer_bytes(&profile), error);
  if (ok && (recording->has_shapes || recording->shapes.binaries.count > 1)) {
    pm_shapes_write(&recording->shapes, &shapes);
    ok = pm_file_write(shapes_path(recording, path), pm_buffer_bytes(&shapes), error);
  } else if (ok) {
    unlink(shapes_path(recording, path)); /* They were another binary's. */
  }
  pm_buffer_free(&profile);
  pm_buffer_free(&shapes);
  return ok;
}

static bool add_to_earlier(pm_recording *recording, pm_error *error) {
  pm_profile *earlier = recording->earlier, *latest = recording->profile;
  bool had_shapes = recording->earlier_shapes.list.count;
  if (earlier->kind.has_probes == latest->kind.has_probes && !pm_profile_add_run(earlier, latest) &&
      (!pm_shapes_add_run(recording->arena, &recording->earlier_shapes, &recording->shapes) ||
       latest->kind.has_probes)) {
    recording->profile = earlier;
    recording->has_shapes |= had_shapes;
    recording->shapes = recording->earlier_shapes;
    return true;
  }
  const char *output = recording->options->output, *aside = path_aside(recording);
  return save(recording, aside, error) &&
         pm_fail(error, "%s is a profile of other code, and was left as it is. This run's profile is in %s",
                 output, aside);
}

static bool keep_raw_samples(const pm_recording *recording, pm_error *error) {
  pm_file script;
  bool ok = pm_file_open(&script, recording->hottest->path, error) &&
            pm_file_write(recording->options->raw_output, script.bytes, error);
  pm_file_close(&script);
  return ok;
}

static void summarise(const pm_recording *recording) {
  bool is_from_hardware = recording->scripts.is_from_hardware;
  const pm_profile_kind *kind = &recording->profile->kind;
  pm_recording_tell(
      recording, false,
      pm_arena_format(
          recording->arena, "%s: %s %" PRIu64 " %s; %s-based%s%s, %s shapes", recording->options->output,
          recording->earlier ? "added" : "wrote", recording->samples,
          is_from_hardware ? "hardware samples" : "software samples", kind->has_probes ? "probe" : "line",
          kind->is_context_sensitive ? ", context-sensitive" : "",
          kind->is_flow_sensitive ? ", flow-sensitive" : "", recording->has_shapes ? "with" : "without"));
  int enough = is_from_hardware ? ENOUGH_HARDWARE_SAMPLES : ENOUGH_BURSTS;
  if (recording->samples < (uint64_t)enough && !recording->earlier)
    pm_recording_tell(
        recording, true,
        pm_arena_format(recording->arena,
                        "too few samples: a steady profile needs about %d. Give the program more "
                        "work, or add runs with --append",
                        enough));
}

bool profmend_record(char *const *command, const profmend_record_options *options, int *status,
                     profmend_error *error) {
  pm_arena *arena = pm_arena_new();
  pm_recording recording = {arena, {.arena = arena}, options, .scripts = {.arena = arena, .status = -1}};
  sigset_t signals = pm_relayed_signals();
  sigaddset(&signals, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &signals, &recording.mask);

  recording.scripts.folder = pm_folder_make_temporary(arena, error);
  bool ok = recording.scripts.folder && prepare(&recording, command, error) &&
            sample(&recording, command, &signals, error) && pm_recording_symbolise(&recording, error) &&
            (!options->raw_output || keep_raw_samples(&recording, error)) &&
            (!recording.earlier || add_to_earlier(&recording, error)) &&
            save(&recording, options->output, error);
  if (ok)
    summarise(&recording);
  *status = recording.scripts.status;

  pm_folder_remove(recording.scripts.folder);
  pthread_sigmask(SIG_SETMASK, &recording.mask, NULL);
  pm_arena_free(arena);
  return ok;
}
