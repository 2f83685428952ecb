#include "support/install.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const char *pm_library_path(pm_arena *arena) {
  static const char marker;
  Dl_info library;
  char *resolved = dladdr(&marker, &library) ? realpath(library.dli_fname, NULL) : NULL;
  const char *path = pm_arena_string(arena, resolved ? resolved : "./");
  free(resolved);
  return path;
}

const char *pm_helper_path(pm_arena *arena, const char *name) {
  const char *library = pm_library_path(arena);
  return pm_arena_format(arena, "%.*s/profmend/%s", (int)(strrchr(library, '/') - library), library, name);
}
