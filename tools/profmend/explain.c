#include <stdlib.h>

#include "linking.h"
#include "profmend/report.h"

static bool read_arguments(profmend_link *link, int argc, char **argv, pm_error *error) {
  static const struct option options[] = {PM_LINK_OPTIONS, {0}};
  bool has_profile = false;
  for (int option; (option = pm_linking_next(link, argc, argv, ":", options, error)) != -1;) {
    if (option == '?')
      return false;
    has_profile |= option == PM_LINK_OPTION;
  }
  return (has_profile && argc - optind >= 2) ||
         pm_fail(error, "expected a function, --profile=FILE and the program's objects or archives");
}

static int run(int argc, char **argv, pm_error *error) {
  profmend_link *link = pm_linking_new(&argc, &argv);
  int status = PM_EXIT_USAGE;
  if (read_arguments(link, argc, argv, error))
    status =
        !(pm_linking_option(link, "quiet", NULL, error) && pm_linking_add(link, argv + optind + 1, error) &&
          profmend_link_explain(link, argv[optind], "-", error));
  profmend_link_free(link);
  return status;
}

const pm_command pm_explain_command = {
    .name = "explain",
    .summary = "Show one function's old and new locations side by side",
    .help = "Usage: profmend explain FUNCTION --profile=FILE [OPTIONS] INPUT...\n"
            "\n"
            "Shows where each count of a function goes. FUNCTION is its old or new symbol, or its demangled\n"
            "name with or without parameters. The inputs are those of `profmend mend`.\n"
            "\n" PM_LINK_OPTIONS_HELP,
    .run = run,
};
