#include "linker.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file.h"

#define SELF "/proc/self/exe"
#define CROSS_FOLDER "/gcc-cross/"

const char *pm_own_library(pm_arena *arena, const char *name) {
  char path[PATH_MAX] = {0};
  const char *slash = readlink(SELF, path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
  return pm_arena_format(arena, "%.*s/../lib/%s", slash ? (int)(slash - path) : 0, path, name);
}

/* A link to this program may well be called ld or ld.lld. */
static bool is_other_program(const char *path) {
  struct stat found, self;
  return !stat(path, &found) && S_ISREG(found.st_mode) && !access(path, X_OK) &&
         (stat(SELF, &self) || found.st_dev != self.st_dev || found.st_ino != self.st_ino);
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

/* clang runs a cross linker as TRIPLE-ld, and tells us the triple only in where it looks for libgcc. */
static const char *cross_name(const pm_line *line, const char *name) {
  PM_EACH (folder, line->library_folders) {
    const char *triple = strstr(*folder, CROSS_FOLDER);
    if (triple) {
      triple += strlen(CROSS_FOLDER);
      return pm_arena_format(line->arena, "%.*s-%s", (int)strcspn(triple, "/"), triple, name);
    }
  }
  return name;
}

/* The last of the compiler driver's arguments that starts with the prefix; "" without one. */
static const char *driver_argument(pm_arena *arena, const char *prefix) {
  pm_file file;
  pm_error ignored;
  if (!pm_file_open(&file, pm_arena_format(arena, "/proc/%d/cmdline", (int)getppid()), &ignored))
    return "";
  pm_words words = {0};
  for (pm_cursor cursor = pm_cursor_over(file.bytes); cursor.left;)
    PM_PUSH(arena, words, pm_cursor_string(&cursor));
  words = pm_expand_response_files(arena, words);
  pm_file_close(&file);
  const char *found = "";
  PM_EACH (word, words)
    if (pm_after(*word, prefix))
      found = *word;
  return found;
}

static bool is_known(const char *name) {
  return !strcmp(name, "gold") || !strcmp(name, "bfd") || !strcmp(name, "mold") || !strcmp(name, "lld");
}

/* What clang would have run but for --ld-path=; NULL for the system's ld. With -flto it leaves out -plugin
 * only for lld. Otherwise nothing on the line tells. */
static const char *expected_by_clang(const pm_line *line) {
  if (!line->has_plugin && line->has_llvm_options)
    return "lld";
  const char *name = pm_after(driver_argument(line->arena, "-fuse-ld="), "-fuse-ld=");
  return name && is_known(name) ? name : NULL;
}

void pm_line_adapt_to_lld(pm_line *line) {
  if (line->has_plugin && *driver_argument(line->arena, "-ffat-lto-objects"))
    *PM_INSERT(line->arena, line->arguments, 0) = "--fat-lto-objects";
}

bool pm_linker_find(const pm_line *line, pm_linker *linker, pm_error *error) {
  const char *wanted = line->request.linker;
  if (wanted && strchr(wanted, '/')) {
    *linker = (pm_linker){wanted, strstr(basename(wanted), "lld") != NULL};
    return is_other_program(wanted) ||
           pm_fail(error, "profmend-linker=%s: not a linker that can be run", wanted);
  }
  if (wanted && !is_known(wanted))
    return pm_fail(error, "profmend-linker=%s: expected gold, bfd, mold, lld or the path of a linker",
                   wanted);
  if (!wanted)
    wanted = expected_by_clang(line);
  const char *name = wanted ? pm_arena_format(line->arena, "ld.%s", wanted) : "ld";
  const char *path = getenv("PATH");
  const char *folders = pm_arena_format(line->arena, "%s:/usr/bin:/bin", path ? path : "/usr/local/bin");
  /* The lld of profmend's own LLVM comes first, since an older one could not read rewritten bitcode. */
  *linker = (pm_linker){.is_lld = !strcmp(name, "ld.lld")};
  linker->path = linker->is_lld ? search(line->arena, PROFMEND_LLVM_BINDIR, name)
                                : search(line->arena, folders, cross_name(line, name));
  if (!linker->path)
    linker->path = search(line->arena, folders, name);
  if (!linker->path)
    return pm_fail(error, "%s is not on PATH. Install it, or choose another with profmend-linker=", name);
  char resolved[PATH_MAX];
  linker->is_lld |= realpath(linker->path, resolved) && strstr(basename(resolved), "lld");
  return true;
}
