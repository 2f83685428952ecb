/* What the subcommands that stand in for a link share. */
#pragma once

#include "arguments.h"
#include "profmend/offline.h"

/* What getopt_long returns for an option that a link has under the same name. */
enum { PM_LINK_OPTION = 256 };

// clang-format off
#define PM_LINK_OPTIONS                                       \
  {"profile", required_argument, NULL, PM_LINK_OPTION},       \
  {"binary", required_argument, NULL, PM_LINK_OPTION + 1},    \
  {"renames", required_argument, NULL, PM_LINK_OPTION + 2},   \
  {"flow-sensitive", no_argument, NULL, PM_LINK_OPTION + 3},  \
  {"jobs", required_argument, NULL, PM_LINK_OPTION + 4},      \
  {"cache", required_argument, NULL, PM_LINK_OPTION + 5}
// clang-format on

#define PM_LINK_OPTIONS_HELP                                                                               \
  "  --profile=FILE      The sample profile, in any of LLVM's formats\n"                                   \
  "  --binary=FILE       The profiled binary, its debug file or its shapes; PROFILE.shapes if it exists\n" \
  "  --renames=FILE      Pairs of old and new function names\n"                                            \
  "  --flow-sensitive    Take a text profile's discriminators as flow-sensitive\n"                         \
  "  --jobs=N            How many modules to scan at once; by default, one for each processor\n"           \
  "  --cache=DIR         Keep scans here for later runs\n"

/* A listener that writes to standard error. */
void pm_message_print(void *user, bool is_warning, const char *message);

/* A link whose messages go to standard error. Replaces each @FILE among the arguments, as the next function
 * does, and notes those files as its inputs. */
profmend_link *pm_linking_new(int *argc, char ***argv);

/* Replaces each @FILE by the arguments in that file. Returns those files, which last as long as `arena`. */
pm_paths pm_arguments_expand(pm_arena *arena, int *argc, char ***argv);

/* Sets the link's option `name` to `value`, which is NULL for a switch. */
bool pm_linking_option(profmend_link *link, const char *name, const char *value, pm_error *error);

/* Like pm_option_next, but gives the link the options whose `val` is PM_LINK_OPTION or above. */
int pm_linking_next(profmend_link *link, int argc, char **argv, const char *letters,
                    const struct option *options, pm_error *error);

/* Adds files until the NULL that ends the list. */
bool pm_linking_add(profmend_link *link, char *const *paths, pm_error *error);
