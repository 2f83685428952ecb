/* A job names its module and those that it imports from, but lld copies archive members to names of its own.
 * So a module's slice is found by the hash of the module's bytes. */
#include "distributor.h"

#include <errno.h>
#include <jansson.h>
#include <unistd.h>

#include "profmend/offline.h"
#include "support/file.h"
#include "support/install.h"
#include "support/key.h"
#include "support/map.h"

#define PROFILE_OPTION "-fprofile-sample-use="

static const char *slice_path(pm_arena *arena, const char *folder, pm_bytes bitcode) {
  pm_key key = pm_key_of(bitcode);
  return pm_arena_format(arena, "%s/" PM_KEY_FORMAT ".slice", folder, PM_KEY_PARTS(key));
}

bool pm_distributor_prepare(const pm_line *line, profmend_link *link, const pm_scratch *scratch,
                            pm_words *before, pm_words *after, pm_error *error) {
  pm_arena *arena = line->arena;
  /* lld does not pass its own -mllvm options on. */
  for (const char *const *option = profmend_link_llvm_options(link); *option; option++)
    PM_WORDS_ADD(arena, before, "--thinlto-remote-compiler-arg=-mllvm",
                 pm_arena_format(arena, "--thinlto-remote-compiler-arg=%s", *option));
  if (!profmend_link_backend_profile(link).size)
    return true;
  for (size_t module = 0; module < profmend_link_module_count(link); module++) {
    pm_bytes slice = profmend_link_slice(link, module);
    if (slice.size &&
        !pm_file_write(slice_path(arena, scratch->alias, profmend_link_bitcode(link, module)), slice, error))
      return false;
  }
  const char *const own[] = {PM_DISTRIBUTE_OPTION, scratch->alias, line->distributor};
  for (size_t i = 0; i < PM_LENGTH(own); i++)
    PM_PUSH(arena, *before, pm_arena_format(arena, "--thinlto-distributor-arg=%s", own[i]));
  PM_PUSH(arena, *after, pm_arena_format(arena, "--thinlto-distributor=%s", pm_own_path(arena)));
  return true;
}

typedef struct distribution {
  pm_arena *arena;
  const char *folder;
  pm_map slices; /* By the path of an input: its slice's, or "" if it has none. */
} distribution;

static const char *find_slice(distribution *self, const char *input, pm_error *error) {
  void **known = pm_map_slot(self->arena, &self->slices, pm_hash_text(input));
  pm_file file;
  if (*known || !pm_file_open(&file, input, error))
    return *known;
  const char *path = slice_path(self->arena, self->folder, file.bytes);
  pm_file_close(&file);
  return *known = (void *)(pm_file_is_regular(path) ? path : "");
}

/* The profile is named after the slices in it, so its path changes only when they do. */
static bool give_profile(distribution *self, json_t *job, pm_error *error) {
  json_t *inputs = json_object_get(job, "inputs"), *input;
  pm_words slices = {0};
  size_t index;
  json_array_foreach(inputs, index, input) {
    const char *slice = find_slice(self, json_string_value(input), error);
    if (!slice)
      return false;
    if (*slice)
      PM_PUSH(self->arena, slices, slice);
  }
  if (!slices.count)
    return true;
  pm_key key = {0};
  PM_EACH (slice, slices)
    key = pm_key_add_text(key, *slice);
  const char *profile =
      pm_arena_format(self->arena, "%s/" PM_KEY_FORMAT ".prof", self->folder, PM_KEY_PARTS(key));
  json_array_append_new(inputs, json_string(profile));
  json_array_append_new(json_object_get(job, "args"), json_sprintf(PROFILE_OPTION "%s", profile));
  return profmend_join_slices(slices.items, slices.count, profile, error);
}

static void remove_text(json_t *array, const char *text) {
  for (size_t i = json_array_size(array); i--;)
    if (!strcmp(json_string_value(json_array_get(array, i)), text))
      json_array_remove(array, i);
}

static void remove_whole_profile(json_t *common) {
  json_t *arguments = json_object_get(common, "args");
  for (size_t i = json_array_size(arguments); i--;) {
    const char *profile = pm_after(json_string_value(json_array_get(arguments, i)), PROFILE_OPTION);
    if (profile) {
      remove_text(json_object_get(common, "inputs"), profile);
      json_array_remove(arguments, i);
    }
  }
}

static bool rewrite_jobs(distribution *self, const char *path, pm_error *error) {
  json_error_t trouble;
  json_t *root = json_load_file(path, 0, &trouble);
  if (!root)
    return pm_fail(error, "%s: cannot read lld's jobs: %s", path, trouble.text);
  remove_whole_profile(json_object_get(root, "common"));
  json_t *jobs = json_object_get(root, "jobs");
  bool ok = true;
  for (size_t i = 0; ok && i < json_array_size(jobs); i++)
    ok = give_profile(self, json_array_get(jobs, i), error);
  ok = ok && (!json_dump_file(root, path, JSON_COMPACT) ||
              pm_fail(error, "%s: cannot write: %s", path, strerror(errno)));
  json_decref(root);
  return ok;
}

void pm_distributor_run(pm_arena *arena, pm_words arguments, pm_error *error) {
  if (arguments.count < 3) {
    pm_fail(error, PM_DISTRIBUTE_OPTION
            " is for lld to pass. Give your distributor to clang as -fthinlto-distributor=");
    return;
  }
  if (!rewrite_jobs(&(distribution){arena, arguments.items[0], {0}}, arguments.items[arguments.count - 1],
                    error))
    return;
  execvp(arguments.items[1], (char **)arguments.items + 1);
  pm_fail(error, "%s: cannot run the distributor: %s", arguments.items[1], strerror(errno));
}
