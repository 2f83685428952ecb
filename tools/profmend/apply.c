#include "arguments.h"
#include "profmend/offline.h"

static int run(int argc, char **argv, pm_error *error) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"profile", required_argument, NULL, 'p'},
                                          {"flow-sensitive", no_argument, NULL, 's'},
                                          {0}};
  const char *output = NULL, *slice = NULL;
  bool is_flow_sensitive = false;
  for (int option; (option = pm_option_next(argc, argv, ":o:", options, error)) != -1;) {
    if (option == '?')
      return PM_EXIT_USAGE;
    output = option == 'o' ? optarg : output;
    slice = option == 'p' ? optarg : slice;
    is_flow_sensitive |= option == 's';
  }
  if (argc - optind != 1 || !output || !(slice || is_flow_sensitive)) {
    pm_fail(error, "expected one object, --profile=SLICE and -o OUTPUT");
    return PM_EXIT_USAGE;
  }
  return !profmend_apply(argv[optind], slice, is_flow_sensitive, output, error);
}

const pm_command pm_apply_command = {
    .name = "apply",
    .summary = "Distributed builds: annotate one object from its slice",
    .help =
        "Usage: profmend apply OBJECT --profile=SLICE -o OUTPUT\n"
        "\n"
        "Writes the object's bitcode with new profile metadata and a fresh summary, for the thin link and\n"
        "the backends to read in its place. A native object is copied.\n"
        "\n"
        "  --profile=FILE      The object's slice, from `profmend mend --slice`\n"
        "  --flow-sensitive    The backends will add flow-sensitive discriminators; needs no profile\n"
        "  -o, --output=FILE   Where to write\n",
    .run = run,
};
