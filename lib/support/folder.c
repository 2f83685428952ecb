#include "support/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *pm_folder_make_temporary(pm_arena *arena, pm_error *error) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent)
    parent = P_tmpdir;
  const char *path = mkdtemp(pm_arena_format(arena, "%s/profmend-XXXXXX", parent));
  if (!path)
    pm_fail(error, "%s: cannot make a temporary folder: %s. Set TMPDIR to another place", parent,
            strerror(errno));
  return path;
}

int pm_folder_open_unnamed_file(pm_error *error) {
  pm_arena *arena = pm_arena_new();
  const char *folder = pm_folder_make_temporary(arena, error);
  int descriptor =
      folder ? open(pm_arena_format(arena, "%s/file", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (folder && descriptor < 0)
    pm_fail(error, "%s: cannot write: %s", folder, strerror(errno));
  pm_folder_remove(folder);
  pm_arena_free(arena);
  return descriptor;
}

const char *pm_folder_of(pm_arena *arena, const char *path) {
  return dirname(pm_arena_string(arena, path));
}

void pm_folder_make_parents(pm_arena *arena, const char *path) {
  char *copy = pm_arena_string(arena, path);
  for (char *slash = strchr(copy + (*copy == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(copy, 0777);
    *slash = '/';
  }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  remove(path);
  return 0;
}

void pm_folder_remove(const char *path) {
  if (path)
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
