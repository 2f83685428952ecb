/* Joins profiles of several runs, hosts and releases. docs/merge.md explains how. */
#pragma once

#include "merge/shaped.h"
#include "profmend/link.h"

typedef struct pm_merge_input {
  const char *name; /* For messages. */
  pm_shaped_profile shaped;
  double weight;
} pm_merge_input;

typedef struct pm_merge_options {
  /* Two profiles of one binary each are of the same program even if the binaries' names differ, as those of
   * releases may, unless `main` shows otherwise. */
  bool allows_new_names;
  profmend_listener *listener; /* Hears of the samples that each input loses. May be NULL. */
  void *user;
} pm_merge_options;

/* Fails when the inputs cannot be added up, and then leaves them as they were. */
bool pm_merge_check(const pm_merge_input *inputs, size_t count, pm_error *error);

/* Uses up the inputs, which share one arena and one table of names. The last has the newest code. */
pm_shaped_profile pm_merge(pm_merge_input *inputs, size_t count, const pm_merge_options *options);
