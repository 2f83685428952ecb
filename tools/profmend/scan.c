#include "arguments.h"
#include "profmend/offline.h"

static int run(int argc, char **argv, pm_error *error) {
  const char *output;
  if (!pm_output_read(argc, argv, &output, error) ||
      (argv[optind + 1] && !pm_fail(error, "expected one object")))
    return PM_EXIT_USAGE;
  return !profmend_scan(argv[optind], output, error);
}

const pm_command pm_scan_command = {
    .name = "scan",
    .summary = "Distributed builds: describe one object for mend",
    .help =
        "Usage: profmend scan OBJECT -o SCAN\n"
        "\n"
        "Writes all that `profmend mend` needs to know of an object. The scan of a native object is empty.\n"
        "\n"
        "  -o, --output=FILE   Where to write\n",
    .run = run,
};
