/* From the folder that counting binaries wrote to the profile of each. */
#include <dirent.h>
#include <fnmatch.h>

#include "count/counts.h"
#include "count/layout.h"
#include "profile/edit.h"
#include "record/recording.h"
#include "support/file.h"
#include "support/outputs.h"

static int is_tables_file(const struct dirent *entry) {
  return !fnmatch("*" PM_TABLES_SUFFIX, entry->d_name, 0);
}

/* The paths of the folder's files of tables, without their suffix. */
static pm_paths list_stems(pm_arena *arena, const char *folder) {
  pm_paths stems = {0};
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_tables_file, NULL);
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    PM_PUSH(arena, stems,
            pm_arena_format(arena, "%s/%.*s", folder, (int)(strlen(name) - strlen(PM_TABLES_SUFFIX)), name));
    free(entries[i]);
  }
  free((void *)entries);
  return stems;
}

bool pm_folder_has_counts(pm_arena *arena, const char *folder) {
  return list_stems(arena, folder).count;
}

typedef struct counted {
  const char *tables_path;
  pm_file tables;
  pm_counts counts;
  pm_profile *profile;
  uint64_t total;
} counted;

/* The first file is whole. A later one that is shorter was cut off by a full disk or a kill before anything
 * was counted in it. */
static bool read_counts(pm_arena *arena, counted *binary, const char *stem, pm_error *error) {
  binary->tables_path = pm_arena_format(arena, "%s" PM_TABLES_SUFFIX, stem);
  if (!pm_file_open(&binary->tables, binary->tables_path, error))
    return false;
  if (!pm_counts_read_tables(&binary->counts, binary->tables.bytes, error))
    return pm_fail_within(error, "%s", binary->tables_path);
  size_t whole = 0;
  for (unsigned number = 0;; number++) {
    const char *path = pm_arena_format(arena, "%s.%u", stem, number);
    pm_file file;
    if (number && !pm_file_is_regular(path))
      return true;
    if (!pm_file_open(&file, path, error))
      return false;
    whole = number ? whole : file.bytes.size;
    bool ok = file.bytes.size < whole || pm_counts_add(&binary->counts, file.bytes, error) ||
              pm_fail_within(error, "%s", path);
    pm_file_close(&file);
    if (!ok)
      return false;
  }
}

static const char *name_of(const counted *binary) {
  return binary->counts.shapes.binaries.items->name;
}

static int compare_hottest_first(const void *a, const void *b) {
  const counted *first = a, *second = b;
  int by_name = strcmp(name_of(first), name_of(second));
  return first->total != second->total ? PM_COMPARE(second->total, first->total)
         : by_name                     ? by_name
                                       : strcmp(first->tables_path, second->tables_path);
}

static bool make_profiles(pm_recording *recording, counted *binaries, uint32_t count, pm_error *error) {
  for (counted *binary = binaries; binary < binaries + count; binary++) {
    binary->profile = pm_counts_make_profile(&binary->counts, error);
    if (!binary->profile)
      return pm_fail_within(error, "%s", binary->tables_path);
    binary->total = pm_profile_samples(binary->profile);
  }
  qsort(binaries, count, sizeof *binaries, compare_hottest_first);
  const char *wanted = recording->options->binary;
  for (const counted *binary = binaries; binary < binaries + count; binary++)
    if (!wanted || !strcmp(basename(wanted), name_of(binary)))
      PM_PUSH(recording->arena, recording->binaries,
              (pm_shaped_profile){binary->profile, binary->counts.shapes});
  return recording->binaries.count ||
         pm_fail(error, "no counting binary named %s ran", wanted ? basename(wanted) : "so");
}

bool pm_recording_collect(pm_recording *recording, const char *folder, pm_error *error) {
  pm_arena *arena = recording->arena;
  pm_paths stems = list_stems(arena, folder);
  if (!stems.count)
    return pm_fail(
        error, "no counting binary ran, or none could write to %s. Link with -Wl,-plugin-opt=profmend-count",
        folder);
  counted *binaries = PM_NEW(arena, counted, stems.count);
  bool ok = true;
  for (uint32_t i = 0; ok && i < stems.count; i++) {
    binaries[i].counts = (pm_counts){arena, .names = &recording->names};
    ok = read_counts(arena, &binaries[i], stems.items[i], error);
  }
  ok = ok && make_profiles(recording, binaries, stems.count, error);
  for (uint32_t i = 0; i < stems.count; i++)
    pm_file_close(&binaries[i].tables);
  return ok;
}
