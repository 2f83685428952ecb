#include <unistd.h>

#include "common/output.h"
#include "dependencies.h"
#include "routes.h"
#include "support/file.h"
#include "support/install.h"

static void add_option(const pm_line *line, pm_words *words, const char *name, const char *value) {
  PM_PUSH(line->arena, *words, pm_arena_format(line->arena, "-plugin-opt=%s%s", name, value));
}

/* A plugin gets the options that follow it, so profmend's come right after it. */
static pm_words make_arguments(const pm_line *line, const char *input_list) {
  pm_words words = {0};
  pm_words_append(line->arena, &words, line->arguments.items, line->plugin_index);
  PM_WORDS_ADD(line->arena, &words, "-plugin", pm_installed_path(line->arena, "lib/" PM_PLUGIN_NAME));
  add_option(line, &words, "profmend-input-list=", input_list);
  if (line->llvmgold)
    add_option(line, &words, "profmend-llvmgold=", line->llvmgold);
  PM_EACH (option, line->taken)
    add_option(line, &words, "", *option);
  pm_words_append(line->arena, &words, line->arguments.items + line->plugin_index,
                  line->arguments.count - line->plugin_index);
  if (line->reproducer)
    PM_PUSH(line->arena, words, pm_arena_format(line->arena, "--reproduce=%s", line->reproducer));
  return words;
}

/* mold loads the plugin only when it meets bitcode. Without any, the stage runs here, to warn that the
 * profile went unused. */
static bool find_dependencies(pm_arena *arena, profmend_link *link, const char *input_list, pm_words *paths,
                              pm_error *error) {
  if (access(input_list, F_OK))
    return profmend_link_run(link, error);
  pm_file file;
  if (!pm_file_open(&file, input_list, error))
    return false;
  for (pm_cursor cursor = pm_cursor_over(file.bytes); cursor.left;)
    PM_PUSH(arena, *paths, pm_arena_string(arena, pm_cursor_string(&cursor)));
  pm_file_close(&file);
  return true;
}

bool pm_link_with_plugin(const pm_line *line, const pm_linker *linker, profmend_link *link, int *status,
                         pm_error *error) {
  pm_scratch scratch;
  if (!pm_scratch_open(&scratch, line->arena, error))
    return false;
  const char *input_list = pm_scratch_path(&scratch, "inputs");
  pm_run run = {.program = linker->path,
                .arguments = make_arguments(line, input_list),
                .needs_response_file = line->had_response_file,
                .loads_plugin = true,
                .runs_backends = pm_request_has_profile(&line->request),
                .serves_profile = pm_request_has_thinlto_cache(&line->request)};
  pm_words paths = {0};
  bool ok = pm_scratch_run(&scratch, &run, error) &&
            (run.status || (find_dependencies(line->arena, link, input_list, &paths, error) &&
                            pm_dependencies_amend(line, &scratch, paths, error)));
  if (!ok)
    pm_line_remove_output(line);
  *status = run.status;
  pm_scratch_close(&scratch);
  return ok;
}
