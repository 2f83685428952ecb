/* lld packs each file that it read under its absolute path, and writes a response file with those paths. It
 * leaves the paths in --remap-inputs as they were, and packs the replacements but not the files that a
 * library search must find. So each replacement moves to the path of its original, and the remappings go. */
#include "reproducer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"
#include "support/folder.h"
#include "support/process.h"

const char *pm_reproducer_path(const pm_line *line) {
  return line->reproducer ? line->reproducer : getenv("LLD_REPRODUCE");
}

/* As lld spells it: from the root, with dots resolved by the text alone. */
static const char *absolute_path(pm_arena *arena, const char *path) {
  char *folder = pm_checked(get_current_dir_name());
  char *rest = pm_arena_format(arena, "%s/%s", *path == '/' ? "" : folder, path);
  free(folder);
  char *result = PM_NEW(arena, char, strlen(rest) + 1), *end = result;
  for (const char *part; (part = strsep(&rest, "/"));) {
    if (!strcmp(part, "..") && end > result)
      *(end = strrchr(result, '/')) = '\0';
    else if (*part && strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
      end = stpcpy(stpcpy(end, "/"), part);
  }
  return result;
}

static bool move_replacements(const char *root, const pm_replacements *replacements, pm_error *error) {
  pm_arena *arena = replacements->arena;
  PM_EACH (each, replacements->sources) {
    const pm_bitcode_input *source = *each;
    if (!source->replacement)
      continue;
    const char *to = pm_arena_format(arena, "%s%s", root, absolute_path(arena, source->path));
    pm_folder_make_parents(arena, to);
    if (rename(pm_arena_format(arena, "%s%s", root, source->replacement), to))
      return pm_fail(error, "%s: %s", source->path, strerror(errno));
  }
  return true;
}

static bool drop_remappings(pm_arena *arena, const char *root, pm_error *error) {
  const char *path = pm_arena_format(arena, "%s/response.txt", root);
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  char *rest = pm_arena_copy(arena, file.bytes.data, file.bytes.size);
  pm_file_close(&file);
  pm_buffer kept = {0};
  for (const char *row; (row = strsep(&rest, "\n"));)
    if (*row && !pm_after(row + (*row == '"'), "--remap-inputs"))
      pm_buffer_format(&kept, "%s\n", row);
  bool ok = pm_file_write(path, pm_buffer_bytes(&kept), error);
  pm_buffer_free(&kept);
  return ok;
}

bool pm_reproducer_amend(const char *tarball, const pm_replacements *replacements, const pm_scratch *scratch,
                         pm_error *error) {
  if (!replacements->replaced.count || !pm_file_is_regular(tarball))
    return true;
  pm_arena *arena = replacements->arena;
  const char *name = basename(tarball), *dot = strrchr(name, '.');
  const char *stem = pm_arena_copy(arena, name, dot ? (size_t)(dot - name) : strlen(name));
  const char *folder = pm_scratch_path(scratch, "reproducer/"),
             *root = pm_arena_format(arena, "%s%s", folder, stem);
  const char *file = pm_arena_format(arena, "--file=%s", tarball);
  const char *unpack[] = {"tar", "--extract", "--force-local", file, "-C", folder, NULL};
  const char *pack[] = {
      "tar",       "--create",  "--force-local",   file,           "-C", folder, "--sort=name", "--mtime=@0",
      "--owner=0", "--group=0", "--numeric-owner", "--no-unquote", "--", stem,   NULL};
  pm_folder_make_parents(arena, folder);
  return (pm_process_run(unpack, (pm_launch){0}, error) && move_replacements(root, replacements, error) &&
          drop_remappings(arena, root, error) && pm_process_run(pack, (pm_launch){0}, error)) ||
         pm_fail_within(error, "%s: cannot put the rewritten bitcode in place", tarball);
}
