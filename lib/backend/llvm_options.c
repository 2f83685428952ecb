#include "backend/llvm_options.h"

#include <fnmatch.h>
#include <string.h>

#include "profile/summary.h"

/* Options that print, name files or remove probes are left to the backends alone. */
static const char *const followed[] = {
    "-enable-fs-discriminator",
    "-improved-fs-discriminator",
    "-profile-isfs",
    "-profile-summary-*",
    "-profile-sample-accurate",
    "-profile-accurate-for-symsinlist",
    "-disable-sample-loader-inlining",
    "-overwrite-existing-weights",
    "-sample-profile-use-profi",
    "-sample-profile-profi-*",
    "-sample-profile-even-flow-distribution",
    "-sample-profile-rebalance-unknown",
    "-sample-profile-join-islands",
    "-sample-profile-max-propagate-iterations",
    "-sample-profile-icp-max-prom",
};

bool pm_llvm_options_add(pm_arena *arena, pm_llvm_options *options, const char *option) {
  option += !strncmp(option, "--", 2);
  const char *name = pm_arena_copy(arena, option, strcspn(option, "="));
  for (size_t i = 0; i < PM_LENGTH(followed); i++)
    if (!fnmatch(followed[i], name, 0)) {
      PM_PUSH(arena, *options, pm_arena_string(arena, option));
      return true;
    }
  return false;
}

/* The last value, which is "" for a bare switch; NULL if the option was not given. */
static const char *value_of(const pm_llvm_options *options, const char *name) {
  const char *value = NULL;
  size_t length = strlen(name);
  PM_EACH (option, *options)
    if (strcspn(*option, "=") == length && !strncmp(*option, name, length))
      value = *option + length + ((*option)[length] == '=');
  return value;
}

bool pm_llvm_options_switch(const pm_llvm_options *options, const char *name, bool otherwise) {
  const char *value = value_of(options, name);
  return value ? strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0 : otherwise;
}

static uint64_t number_of(const pm_llvm_options *options, const char *name, uint64_t otherwise) {
  const char *value = value_of(options, name);
  return value ? strtoull(value, NULL, 0) : otherwise;
}

pm_fit_options pm_llvm_options_for_fitting(const pm_llvm_options *options, const pm_profile *profile) {
  uint64_t hot_cutoff = number_of(options, "-profile-summary-cutoff-hot", PM_CUTOFF_HOT);
  uint64_t cold_cutoff = number_of(options, "-profile-summary-cutoff-cold", PM_CUTOFF_COLD);
  return (pm_fit_options){
      .hot = number_of(options, "-profile-summary-hot-count",
                       pm_summary_threshold(&profile->summary, hot_cutoff)),
      .cold = number_of(options, "-profile-summary-cold-count",
                        pm_summary_threshold(&profile->summary, cold_cutoff)),
      .never_inlines = pm_llvm_options_switch(options, "-disable-sample-loader-inlining", false),
  };
}

void pm_llvm_options_write(const pm_llvm_options *options, pm_buffer *out) {
  PM_EACH (option, *options)
    pm_buffer_append(out, *option, strlen(*option) + 1);
}
