#include "support/install.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "support/folder.h"

const char *pm_own_path(pm_arena *arena) {
  static const char marker;
  struct link_map *file = NULL;
  dladdr1(&marker, &(Dl_info){0}, (void **)&file, RTLD_DL_LINKMAP);
  char *resolved = realpath(file && *file->l_name ? file->l_name : "/proc/self/exe", NULL);
  const char *path = pm_arena_string(arena, resolved ? resolved : "./");
  free(resolved);
  return path;
}

const char *pm_installed_path(pm_arena *arena, const char *name) {
  return pm_arena_format(arena, "%s/%s", pm_folder_of(arena, pm_folder_of(arena, pm_own_path(arena))), name);
}

const char *pm_llvm_path(pm_arena *arena, const char *name) {
  return pm_installed_path(arena, pm_arena_format(arena, "lib/profmend/llvm/%s", name));
}
