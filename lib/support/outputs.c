#include "support/outputs.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file.h"
#include "support/folder.h"
#include "support/hash.h"
#include "support/map.h"

/* A file that does not exist yet is known by its folder and name, at the end of any symbolic links. Returns 0
 * for what cannot be overwritten. */
static uint64_t identity_of(pm_arena *arena, const char *path) {
  enum { LINK_LIMIT = 40 };
  struct stat status;
  if (!path || !strcmp(path, "-"))
    return 0;
  if (!stat(path, &status))
    return S_ISREG(status.st_mode) ? pm_hash_add(status.st_dev, status.st_ino) : 0;
  const char *folder = pm_folder_of(arena, path);
  for (int i = 0; i < LINK_LIMIT && !lstat(path, &status) && S_ISLNK(status.st_mode); i++) {
    char *target = PM_NEW(arena, char, (size_t)status.st_size + 1);
    if (readlink(path, target, (size_t)status.st_size) <= 0)
      return 0;
    path = *target == '/' ? target : pm_arena_format(arena, "%s/%s", folder, target);
    folder = pm_folder_of(arena, path);
  }
  if (stat(folder, &status))
    return 0;
  return pm_hash_add(pm_hash_add(status.st_dev, status.st_ino),
                     pm_hash_text(basename(pm_arena_string(arena, path))));
}

static bool check(pm_arena *arena, pm_paths outputs, pm_paths inputs, pm_error *error) {
  pm_map written = {0};
  PM_EACH (path, outputs) {
    uint64_t identity = identity_of(arena, *path);
    if (identity && pm_map_get(&written, identity))
      return pm_fail(error, "%s: two outputs would go to this file; give one another name", *path);
    if (identity)
      *pm_map_slot(arena, &written, identity) = (void *)*path;
  }
  for (uint32_t i = 0; written.count && i < inputs.count; i++) {
    const char *output = pm_map_get(&written, identity_of(arena, inputs.items[i]));
    if (output)
      return pm_fail(error, "%s: the output would replace the input; give it another name", output);
  }
  return true;
}

bool pm_outputs_check(pm_paths outputs, pm_paths inputs, pm_error *error) {
  pm_arena *arena = pm_arena_new();
  bool ok = check(arena, outputs, inputs, error);
  pm_arena_free(arena);
  return ok;
}

static bool holds_code(const char *path) {
  static const char *const magics[] = {"\177ELF", "!<arch>\n", "!<thin>\n", "BC\xc0\xde", "\xde\xc0\x17\x0b"};
  FILE *file = path && strcmp(path, "-") != 0 && pm_file_is_regular(path) ? fopen(path, "re") : NULL;
  if (!file)
    return false;
  char start[8];
  size_t size = fread(start, 1, sizeof start, file);
  fclose(file);
  for (size_t i = 0; i < PM_LENGTH(magics); i++)
    if (size >= strlen(magics[i]) && !memcmp(start, magics[i], strlen(magics[i])))
      return true;
  return false;
}

bool pm_outputs_check_for_code(pm_paths outputs, pm_error *error) {
  PM_EACH (path, outputs)
    if (holds_code(*path))
      return pm_fail(error, "%s: the output would replace a program, object or archive; give it another name",
                     *path);
  return true;
}

bool pm_outputs_check_profile(const char *path, pm_error *error) {
  struct stat status;
  bool exists = !stat(path, &status);
  if (!strcmp(path, "-") || !*path || (exists && !S_ISREG(status.st_mode)))
    return pm_fail(error, "'%s': expected the path of a regular file", path);
  pm_arena *arena = pm_arena_new();
  bool ok = !access(pm_folder_of(arena, path), W_OK | X_OK) ||
            pm_fail(error, "%s: cannot write: %s", path, strerror(errno));
  pm_arena_free(arena);
  return ok;
}
