/* lld has no way to just list its choices, so it is run once with nothing to compile. That dry link writes
 * OUTPUT.resolution.txt, in which a line names a module and the lines after it give its symbols:
 *
 *   lib.a(f.o at 104)
 *   -r=lib.a(f.o at 104),f,plx        "p" marks the definition that prevails, and "l" a symbol that the
 * output defines
 *
 * --verbose adds the files that it read. Even with nothing to compile, LLVM would go on to merge the modules
 * of a full LTO link. It opens its statistics file before that, so it is given one that cannot be opened. */
#include "resolution.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profmend/input.h"
#include "scratch.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/map.h"

static void read_modules(pm_arena *arena, char *text, pm_resolution *resolution) {
  pm_map provided = {0};
  pm_words own = {0};
  pm_chosen *module = NULL;
  for (char *row; (row = strsep(&text, "\n")) && *row;) {
    const char *rest = module ? pm_after(row, "-r=") : NULL;
    rest = rest ? pm_after(rest, module->name) : NULL;
    char *flags = strrchr(row, ',');
    if (!rest || *rest != ',' || flags == rest) {
      module = PM_INSERT(arena, resolution->modules, resolution->modules.count);
      module->name = row;
      continue;
    }
    *flags++ = '\0';
    const char *symbol = rest + 1;
    if (*flags == 'p')
      *pm_map_slot(arena, &provided, pm_hash_text(symbol)) = row;
    else if (!pm_map_get(&provided, pm_hash_text(symbol)))
      PM_PUSH(arena, module->discarded, symbol);
    if (*flags == 'l')
      PM_PUSH(arena, own, symbol);
  }
  PM_EACH (symbol, own) {
    void **slot = pm_map_slot(arena, &provided, pm_hash_text(*symbol));
    if (!*slot)
      PM_PUSH(arena, resolution->native, *symbol);
    *slot = resolution;
  }
}

/* Each is on a line of its own, after lld's name. */
static bool read_files(pm_arena *arena, char *log, pm_resolution *resolution, pm_error *error) {
  for (char *row; (row = strsep(&log, "\n"));) {
    const char *separator = strstr(row, ": ");
    struct stat status;
    if (!separator || stat(separator + 2, &status))
      continue;
    if (S_ISFIFO(status.st_mode))
      return pm_fail(error, "%s: is a pipe, but lld reads its inputs twice under profmend. Use a file",
                     separator + 2);
    if (S_ISREG(status.st_mode))
      PM_PUSH(arena, resolution->files, separator + 2);
  }
  return true;
}

static bool run_dry(const pm_line *line, const char *lld, const pm_scratch *scratch, bool is_verbose,
                    pm_run *run, pm_error *error) {
  *run = (pm_run){.program = lld, .needs_response_file = true, .is_captured = true};
  pm_words_append(line->arena, &run->arguments, line->arguments.items, line->arguments.count);
  PM_WORDS_ADD(line->arena, &run->arguments, "--save-temps=resolution", "--lto-emit-llvm", "--lto-O0",
               "--thinlto-single-module=//none//", "--thinlto-cache-dir=", "--no-fatal-warnings",
               "--plugin-opt=stats-file=/", "-o", pm_scratch_path(scratch, "dry"));
  if (line->distributor)
    PM_PUSH(line->arena, run->arguments, "--thinlto-distributor=");
  if (getenv("LLD_REPRODUCE"))
    PM_PUSH(line->arena, run->arguments, "--reproduce=/dev/null");
  if (is_verbose)
    PM_WORDS_ADD(line->arena, &run->arguments, "--verbose", "--color-diagnostics=never");
  bool ok = pm_scratch_run(scratch, run, error);
  pm_buffer_free(&run->output);
  const char *stop = pm_arena_format(line->arena, ": error: %s\n", strerror(EISDIR));
  if (run->errors.size && memmem(run->errors.data, run->errors.size, stop, strlen(stop)))
    run->status = 0;
  return ok;
}

/* LLVM's own complaint about bitcode from a later release names neither the cause nor the cure. */
static bool check_versions(const pm_words *files, const char *complaint, pm_error *error) {
  bool ok = true;
  for (uint32_t i = 0; ok && i < files->count; i++) {
    pm_error ignored;
    profmend_input *input =
        strstr(complaint, files->items[i]) ? profmend_input_open(files->items[i], &ignored) : NULL;
    for (size_t j = 0; ok && input && j < input->member_count; j++)
      ok = profmend_bitcode_check_version(profmend_object_bitcode(input->members[j].bytes), error) ||
           pm_fail_within(error, "%s", input->members[j].label);
    profmend_input_close(input);
  }
  return ok;
}

/* Runs lld again, so that its complaint is not buried in `log`, the list of files. */
static bool pass_on_rejection(const pm_line *line, const char *lld, const pm_scratch *scratch, pm_bytes log,
                              pm_error *error) {
  pm_run run;
  bool ok = run_dry(line, lld, scratch, false, &run, error);
  pm_descriptor_write(STDERR_FILENO, pm_buffer_bytes(&run.errors));
  const char *complaint = pm_arena_copy(line->arena, run.errors.data, run.errors.size);
  pm_buffer_free(&run.errors);
  pm_resolution read = {0};
  return ok && read_files(line->arena, pm_arena_copy(line->arena, log.data, log.size), &read, error) &&
         check_versions(&read.files, complaint, error);
}

static bool read_result(pm_arena *arena, const pm_scratch *scratch, pm_bytes log, pm_resolution *resolution,
                        pm_error *error) {
  if (!read_files(arena, pm_arena_copy(arena, log.data, log.size), resolution, error))
    return false;
  const char *path = pm_scratch_path(scratch, "dry.resolution.txt");
  if (!pm_file_is_regular(path))
    return true;
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  read_modules(arena, pm_arena_copy(arena, file.bytes.data, file.bytes.size), resolution);
  pm_file_close(&file);
  return true;
}

bool pm_resolution_ask(const pm_line *line, const char *lld, pm_resolution *resolution, int *status,
                       pm_error *error) {
  *resolution = (pm_resolution){0};
  pm_scratch scratch;
  if (!pm_scratch_open(&scratch, line->arena, error))
    return false;
  pm_run run;
  bool ok =
      run_dry(line, lld, &scratch, true, &run, error) &&
      (run.status ? pass_on_rejection(line, lld, &scratch, pm_buffer_bytes(&run.errors), error)
                  : read_result(line->arena, &scratch, pm_buffer_bytes(&run.errors), resolution, error));
  pm_buffer_free(&run.errors);
  *status = run.status;
  pm_scratch_close(&scratch);
  return ok;
}
