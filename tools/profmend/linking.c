#include "linking.h"

#include <libiberty/libiberty.h>
#include <stdio.h>

void pm_message_print(void *user, bool is_warning, const char *message) {
  (void)user;
  fprintf(stderr, "profmend: %s%s\n", is_warning ? "warning: " : "", message);
}

pm_paths pm_arguments_expand(pm_arena *arena, int *argc, char ***argv) {
  static char **volatile kept; /* The arguments live as long as the process. */
  pm_paths files = {0};
  for (int i = 1; i < *argc; i++)
    if (*(*argv)[i] == '@')
      PM_PUSH(arena, files, (*argv)[i] + 1);
  expandargv(argc, argv);
  kept = *argv;
  (void)kept;
  return files;
}

profmend_link *pm_linking_new(int *argc, char ***argv) {
  profmend_link *link = profmend_link_new(pm_message_print, NULL);
  pm_arena *arena = pm_arena_new();
  pm_paths files = pm_arguments_expand(arena, argc, argv);
  PM_EACH (path, files)
    profmend_link_note_input(link, *path);
  pm_arena_free(arena);
  return link;
}

bool pm_linking_option(profmend_link *link, const char *name, const char *value, pm_error *error) {
  pm_buffer option = {0};
  pm_buffer_format(&option, "%s=%s%c", name, value ? value : "yes", 0);
  bool ok = profmend_link_option(link, (const char *)option.data, error);
  pm_buffer_free(&option);
  return ok;
}

int pm_linking_next(profmend_link *link, int argc, char **argv, const char *letters,
                    const struct option *options, pm_error *error) {
  int found = pm_option_next(argc, argv, letters, options, error);
  for (const struct option *each = options; found >= PM_LINK_OPTION && each->name; each++)
    if (each->val == found && !pm_linking_option(link, each->name, each->has_arg ? optarg : NULL, error))
      return '?';
  return found;
}

bool pm_linking_add(profmend_link *link, char *const *paths, pm_error *error) {
  for (; *paths; paths++)
    if (!profmend_link_add_file(link, *paths, error))
      return false;
  return true;
}
