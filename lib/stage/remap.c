/* Remapping rules make parts of mangled names equal, through substitutions and all. llvm-cxxmap applies them
 * as the compiler does, so it is given the names that are only in the profile and those that are only in the
 * program. Its files exist only in memory. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/words.h"
#include "stage/renames.h"
#include "support/file.h"
#include "support/install.h"
#include "support/process.h"

enum { RULES, OLD_NAMES, NEW_NAMES, OUTPUT, LOG, FILE_COUNT };

typedef struct memory_file {
  int descriptor;
  const char *path;
} memory_file;

static bool write_names(const pm_name_lookup *side, const pm_name_lookup *other, pm_map *by_guid,
                        int descriptor) {
  pm_map taken = {0};
  PM_EACH (name, other->names)
    *pm_map_slot(side->arena, &taken, (*name)->guid) = (void *)*name;
  pm_buffer lines = {0};
  PM_EACH (name, side->names)
    if ((*name)->text && !pm_map_get(&taken, (*name)->guid) && !strpbrk((*name)->text, " \n")) {
      *pm_map_slot(side->arena, by_guid, (*name)->guid) = (void *)*name;
      pm_buffer_format(&lines, "%s\n", (*name)->text);
    }
  bool ok = pm_descriptor_write(descriptor, pm_buffer_bytes(&lines));
  pm_buffer_free(&lines);
  return ok;
}

static char *read_text(pm_arena *arena, const char *path, pm_error *error) {
  pm_file file;
  char *text =
      pm_file_open(&file, path, error) ? pm_arena_copy(arena, file.bytes.data, file.bytes.size) : NULL;
  pm_file_close(&file);
  return text;
}

/* llvm-cxxmap names the file in memory, and the line of the rule. */
static bool blame_rule(pm_arena *arena, const char *path, const memory_file *files, pm_error *error) {
  char *place = strstr(error->message, files[RULES].path);
  if (!place)
    return pm_fail_within(error, "%s", path);
  char *cause = pm_arena_string(arena, place + strlen(files[RULES].path));
  cause[strcspn(cause, "\n")] = 0;
  return pm_fail(error, "%s%s", path, pm_printable(arena, cause));
}

static bool remap(pm_rename_reader *reader, const char *path, pm_bytes rules, const memory_file *files,
                  pm_error *error) {
  pm_map names = {0};
  if (!pm_descriptor_write(files[RULES].descriptor, rules) ||
      !write_names(&reader->old, &reader->new, &names, files[OLD_NAMES].descriptor) ||
      !write_names(&reader->new, &reader->old, &names, files[NEW_NAMES].descriptor))
    return pm_fail(error, "%s: cannot pass names to llvm-cxxmap: %s", path, strerror(errno));
  const char *tool = pm_llvm_path(reader->arena, "bin/llvm-cxxmap");
  const char *arguments[] = {tool, "-r", files[RULES].path, files[OLD_NAMES].path, files[NEW_NAMES].path,
                             NULL};
  if (!pm_process_run(arguments, (pm_launch){.output = files[OUTPUT].path, .log = files[LOG].path}, error))
    return blame_rule(reader->arena, path, files, error);
  char *pairs = read_text(reader->arena, files[OUTPUT].path, error);
  for (char *line; (line = strsep(&pairs, "\n"));) {
    char *old = strsep(&line, " ");
    if (!line)
      return true;
    pm_rename rename = {pm_map_get(&names, pm_guid(old, strlen(old))),
                        pm_map_get(&names, pm_guid(line, strlen(line)))};
    if (rename.old_name && rename.new_name)
      PM_PUSH(reader->arena, reader->renames, rename);
  }
  return false;
}

bool pm_rename_reader_remap(pm_rename_reader *reader, const char *path, pm_bytes rules, pm_error *error) {
  memory_file files[FILE_COUNT];
  int count = 0;
  for (int descriptor; count < FILE_COUNT && (descriptor = memfd_create("profmend", MFD_CLOEXEC)) >= 0;
       count++)
    files[count] =
        (memory_file){descriptor, pm_arena_format(reader->arena, "/proc/%d/fd/%d", getpid(), descriptor)};
  bool ok = count == FILE_COUNT
                ? remap(reader, path, rules, files, error)
                : pm_fail(error, "%s: cannot make a file in memory: %s", path, strerror(errno));
  while (count--)
    close(files[count].descriptor);
  return ok;
}
