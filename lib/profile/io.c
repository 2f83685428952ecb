#include "profile/io.h"

#include <string.h>

#include "profile/formats.h"
#include "profile/summary.h"
#include "profile/unsorted.h"
#include "support/file.h"

#define INSTRUMENTATION                                                                                     \
  "this is an instrumentation profile, which goes to the compiler as -fprofile-use; take a sample profile " \
  "with `profmend record` or llvm-profgen"
#define WIDE_TEXT "this text is UTF-16 or UTF-32; save it as UTF-8"
#define COMPRESSED(tool) "this file is compressed; unpack it with " tool " first"
#define STARTS(bytes) bytes, sizeof(bytes) - 1

/* Files that are easily taken for a sample profile. */
static const struct {
  const char *magic;
  size_t size;
  const char *message;
} lookalikes[] = {
    {STARTS("\xfflprofi\x81"), INSTRUMENTATION},
    {STARTS("\x81rforpl\xff"), INSTRUMENTATION},
    {STARTS("\x81Rforpl\xff"), INSTRUMENTATION},
    {STARTS("# IR level Instrumentation"), INSTRUMENTATION},
    {STARTS("PERFILE2"),
     "this is perf's raw data; make a profile of it with `profmend record --from=FILE -o PROFILE`"},
    {STARTS("adcg"),
     "this is a gcov file, as GCC's AutoFDO uses; convert it with `llvm-profdata merge --sample "
     "--extbinary`, or make the profile with create_llvm_prof"},
    {STARTS("\xff\xfe"), WIDE_TEXT},
    {STARTS("\xfe\xff"), WIDE_TEXT},
    {STARTS("\x7f"
            "ELF"),
     "this is a program or an object file, not a profile; take one with `profmend record`"},
    {STARTS("\x1f\x8b"), COMPRESSED("gunzip")},
    {STARTS("\x28\xb5\x2f\xfd"), COMPRESSED("unzstd")},
    {STARTS("version https://git-lfs"), "this is a Git LFS pointer; fetch the profile with `git lfs pull`"},
};

static bool read_any(pm_profile *profile, pm_bytes bytes, pm_error *error) {
  pm_cursor cursor = pm_cursor_over(bytes);
  if (pm_cursor_uleb(&cursor) >> 8 == PM_BINARY_MAGIC >> 8)
    return pm_binary_read(profile, bytes, error);
  for (size_t i = 0; i < PM_LENGTH(lookalikes); i++)
    if (bytes.size >= lookalikes[i].size && !memcmp(bytes.data, lookalikes[i].magic, lookalikes[i].size))
      return pm_fail(error, "%s", lookalikes[i].message);
  profile->was_text = true;
  return pm_text_read(profile, bytes, error);
}

static pm_profile *finish(pm_profile *profile) {
  PM_EACH (root, profile->roots)
    pm_context_sort(profile->arena, *root);
  if (!profile->summary.cutoffs.count)
    profile->summary = pm_summary_compute(profile->arena, profile);
  return profile;
}

pm_profile *pm_profile_parse(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_error *error) {
  pm_profile *profile = pm_profile_new(arena, names, (pm_profile_kind){0});
  return read_any(profile, bytes, error) ? finish(profile) : NULL;
}

pm_profile *pm_profile_load(pm_arena *arena, pm_names *names, const char *path, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return NULL;
  pm_profile *profile = pm_profile_new(arena, names, (pm_profile_kind){0});
  bool ok = read_any(profile, file.bytes, error) || pm_fail_within(error, "%s", path);
  pm_file_close(&file);
  return ok ? finish(profile) : NULL;
}

void pm_profile_write(const pm_profile *profile, pm_profile_format format, pm_buffer *out) {
  if (format == PM_FORMAT_TEXT)
    pm_text_write(profile, out);
  else
    pm_binary_write(profile, format == PM_FORMAT_COMPRESSED_EXTBINARY, out);
}

int pm_name_compare(const pm_name *a, const pm_name *b) {
  if (a->text && b->text)
    return strcmp(a->text, b->text);
  return a->text || b->text ? PM_COMPARE(!a->text, !b->text) : PM_COMPARE(a->guid, b->guid);
}
