#include "linker.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "scratch.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/install.h"

#define SELF "/proc/self/exe"

static const char *own_lld(pm_arena *arena) {
  return pm_llvm_path(arena, "bin/ld.lld");
}

/* A link to this program may well be called ld or ld.lld. */
static bool is_other_program(const char *path) {
  return pm_file_is_regular(path) && !access(path, X_OK) && !pm_file_is_same(path, SELF);
}

static const char *search(pm_arena *arena, const char *folders, const char *name) {
  char *rest = pm_arena_string(arena, folders);
  for (const char *folder; (folder = strsep(&rest, ":"));) {
    const char *path = pm_arena_format(arena, "%s/%s", *folder ? folder : ".", name);
    if (is_other_program(path))
      return path;
  }
  return NULL;
}

/* clang also looks in PREFIX/TRIPLE/bin of its GCC, which has a cross linker or a toolchain's own. The line
 * shows that GCC only in where it looks for libgcc: PREFIX/lib/gcc/TRIPLE/VERSION, or the same with
 * gcc-cross. */
static const char *search_gcc(const pm_line *line, const char *name) {
  PM_EACH (folder, line->library_folders) {
    const char *target = pm_folder_of(line->arena, *folder),
               *gcc = basename(pm_folder_of(line->arena, target));
    if (!strcmp(gcc, "gcc") || !strcmp(gcc, "gcc-cross")) {
      const char *path =
          pm_arena_format(line->arena, "%s/../../../../%s/bin/%s", *folder, basename(target), name);
      return is_other_program(path) ? path : NULL;
    }
  }
  return NULL;
}

/* Looks where clang would, and for a plain lld among profmend's LLVM before PATH. */
static const char *locate(const pm_line *line, const pm_driver *driver, const char *name) {
  const char *found = NULL, *path = getenv("PATH");
  PM_EACH (prefix, driver->prefixes) {
    const char *joined = pm_arena_format(line->arena, "%s%s", *prefix, name);
    if (!found)
      found = is_other_program(joined) ? joined : search(line->arena, *prefix, name);
  }
  if (!found && !strcmp(name, "ld.lld") && is_other_program(own_lld(line->arena)))
    found = own_lld(line->arena);
  const char *folders = pm_arena_format(line->arena, "%s:/usr/bin:/bin", path ? path : "/usr/local/bin");
  if (!found)
    found = search_gcc(line, name);
  return found ? found : search(line->arena, folders, name);
}

/* Linkers that load plugins are known by their names. Any other is asked what it is. */
static bool identify(pm_arena *arena, pm_linker *linker, pm_error *error) {
  char resolved[PATH_MAX];
  const char *name = basename(realpath(linker->path, resolved) ? resolved : linker->path);
  linker->is_lld = pm_file_is_same(linker->path, own_lld(arena));
  linker->version = PROFMEND_LLVM_MAJOR;
  if (linker->is_lld || strstr(name, "ld.bfd") || strstr(name, "ld.gold") || strstr(name, "mold"))
    return true;
  pm_scratch scratch;
  if (!pm_scratch_open(&scratch, arena, error))
    return false;
  pm_run run = {.program = linker->path, .last_argument = "--version", .is_captured = true};
  bool ok = pm_scratch_run(&scratch, &run, error);
  pm_scratch_close(&scratch);
  const char *version = strstr(pm_arena_copy(arena, run.output.data, run.output.size), "LLD ");
  linker->is_lld = version || strstr(name, "lld");
  if (version)
    linker->version = (int)strtol(version + strlen("LLD "), NULL, 10);
  pm_buffer_free(&run.output);
  pm_buffer_free(&run.errors);
  return ok;
}

bool pm_linker_find(const pm_line *line, const pm_driver *driver, pm_linker *linker, pm_error *error) {
  const char *wanted = line->request.linker ? line->request.linker : driver->linker;
  const char *option = line->request.linker ? "profmend-linker" : "-fuse-ld";
  /* With -flto, clang leaves out -plugin only for lld. */
  if (!wanted)
    wanted = !line->has_plugin && line->has_llvm_options ? "lld" : "ld";
  const char *name = strcmp(wanted, "ld") ? pm_arena_format(line->arena, "ld.%s", wanted) : wanted;
  *linker = (pm_linker){.path = strchr(wanted, '/') ? wanted : locate(line, driver, name)};
  if (linker->path && !is_other_program(linker->path))
    return pm_fail(error, "%s=%s: not a linker that can be run", option, wanted);
  if (!linker->path && name != wanted && !pm_is_linker_name(wanted))
    return pm_fail(error,
                   "%s=%s: expected gold, bfd, mold, lld or the path of a linker, and %s is not on PATH",
                   option, wanted, name);
  if (!linker->path)
    return pm_fail(error, "%s is not on PATH. Install it, or choose another with profmend-linker=", name);
  if (!identify(line->arena, linker, error))
    return false;
  const char *own = own_lld(line->arena);
  bool takes_any_lld = !strcmp(wanted, "lld") && is_other_program(own);
  linker->peer = linker->version >= PROFMEND_LLVM_MAJOR ? linker->path : takes_any_lld ? own : NULL;
  if (linker->version < PM_OLDEST_LLD && linker->peer)
    *linker = (pm_linker){own, true, PROFMEND_LLVM_MAJOR, own};
  return true;
}
