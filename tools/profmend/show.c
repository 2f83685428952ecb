#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "profmend/profile.h"
#include "support/file.h"

static bool read_arguments(int argc, char **argv, size_t *top, const char **function, pm_error *error) {
  static const struct option options[] = {
      {"top", required_argument, NULL, 't'}, {"function", required_argument, NULL, 'f'}, {0}};
  for (int option; (option = pm_option_next(argc, argv, ":", options, error)) != -1;) {
    if (option == '?' || (option == 't' && !pm_top_read(top, error)))
      return false;
    if (option == 'f')
      *function = optarg;
  }
  return argc - optind == 1 || pm_fail(error, "expected one profile");
}

static int run(int argc, char **argv, pm_error *error) {
  size_t top = 20;
  const char *function = NULL;
  if (!read_arguments(argc, argv, &top, &function, error))
    return PM_EXIT_USAGE;
  profmend_profile *profile = profmend_profile_open(argv[optind], error);
  if (!profile)
    return EXIT_FAILURE;
  const char *text = function ? profmend_profile_describe_function(profile, function, error)
                              : profmend_profile_describe(profile, top);
  bool ok = text && pm_file_write("-", (pm_bytes){(const uint8_t *)text, strlen(text)}, error);
  profmend_profile_close(profile);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const pm_command pm_show_command = {
    .name = "show",
    .summary = "Describe a profile and list its hottest functions",
    .help = "Usage: profmend show PROFILE [OPTIONS]\n"
            "\n"
            "Prints a profile's kind, its size, LLVM's hot and cold thresholds, and its hottest functions.\n"
            "For every count, use `profmend convert PROFILE --format=text -o -`.\n"
            "\n"
            "  --top=N           List N functions (default 20), or 'all'\n"
            "  --function=NAME   Print that function's counts instead, summed over all its contexts.\n"
            "                    NAME is a symbol, a demangled name or a GUID\n",
    .run = run,
};
