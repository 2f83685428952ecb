#include "arguments.h"
#include "profmend/report.h"

static int run(int argc, char **argv, pm_error *error) {
  static const struct option options[] = {{"top", required_argument, NULL, 't'}, {0}};
  size_t top = PROFMEND_REPORT_TOP;
  for (int option; (option = pm_option_next(argc, argv, ":", options, error)) != -1;)
    if (option == '?' || !pm_top_read(&top, error))
      return PM_EXIT_USAGE;
  if (argc - optind != 2) {
    pm_fail(error, "expected two profiles");
    return PM_EXIT_USAGE;
  }
  return !profmend_compare(argv[optind], argv[optind + 1], top, "-", error);
}

const pm_command pm_compare_command = {
    .name = "compare",
    .summary = "Measure the overlap of two profiles",
    .help = "Usage: profmend compare A B [--top=N]\n"
            "\n"
            "Prints how far two profiles agree in their proportions, and the functions that differ most.\n"
            "Compare a mended profile with a fresh one to see what mending has missed.\n"
            "\n"
            "  --top=N   How many functions to list; 15 by default\n",
    .run = run,
};
