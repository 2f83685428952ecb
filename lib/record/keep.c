/* Where a run's profile goes. No run is lost, and none that failed replaces a profile. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "merge/merge.h"
#include "record/recording.h"
#include "support/file.h"
#include "support/folder.h"

/* Takes the first free name of FILE.new, FILE.new2 and so on, even when other runs look for one too. */
static const char *put_aside(const pm_recording *recording, const pm_shaped_profile *run, pm_error *error) {
  const char *output = recording->options->output, *path;
  int descriptor;
  unsigned number = 1;
  do {
    path = pm_arena_format(recording->arena, "%s.new%.0u", output, number > 1 ? number : 0);
    descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    number++;
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor >= 0)
    close(descriptor);
  return pm_shaped_save(run, path, recording->options->is_text, error) ? path : NULL;
}

/* The folder is locked and not the file, which is replaced and may not exist yet. Returns a descriptor or -1.
 */
static int lock_folder(const pm_recording *recording, pm_error *error) {
  const char *folder = pm_folder_of(recording->arena, recording->options->output);
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0 && !TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)))
    return descriptor;
  pm_fail(error, "%s: cannot lock: %s", folder, strerror(errno));
  if (descriptor >= 0)
    close(descriptor);
  return -1;
}

/* A failure leaves `run` fit to be saved: as it was, or as the sum that could not be written. */
static bool append(pm_recording *recording, pm_shaped_profile *run, pm_error *error) {
  const profmend_record_options *options = recording->options;
  if (access(options->output, F_OK))
    return pm_shaped_save(run, options->output, options->is_text, error);
  pm_merge_input inputs[] = {{options->output, .weight = 1}, {"this run", *run, 1}};
  if (!pm_shaped_load(recording->arena, &recording->names, options->output, &inputs[0].shaped, error) ||
      !pm_merge_check(inputs, PM_LENGTH(inputs), error))
    return false;
  bool is_text = options->is_text || inputs[0].shaped.profile->was_text;
  *run = pm_merge(inputs, PM_LENGTH(inputs),
                  &(pm_merge_options){.listener = options->listener, .user = options->user});
  return pm_shaped_save(run, options->output, is_text, error);
}

static const char *append_or_put_aside(pm_recording *recording, pm_shaped_profile run, pm_error *error) {
  int lock = lock_folder(recording, error);
  bool ok = lock >= 0 && append(recording, &run, error);
  if (lock >= 0)
    close(lock);
  if (ok)
    return recording->options->output;
  const char *cause = pm_arena_string(recording->arena, error->message),
             *aside = put_aside(recording, &run, error);
  if (aside)
    pm_fail(error, "%s. This run's profile is in %s", cause, aside);
  return NULL;
}

const char *pm_recording_keep(pm_recording *recording, pm_shaped_profile run, bool has_failed,
                              pm_error *error) {
  const profmend_record_options *options = recording->options;
  if (options->appends)
    return append_or_put_aside(recording, run, error);
  if (!has_failed || access(options->output, F_OK))
    return pm_shaped_save(&run, options->output, options->is_text, error) ? options->output : NULL;
  const char *aside = put_aside(recording, &run, error);
  if (aside)
    pm_recording_tell(
        recording, true,
        pm_arena_format(
            recording->arena,
            "the command failed with status %d, so %s was left as it is. This run's profile is in %s",
            recording->samples.status, options->output, aside));
  return aside;
}
