#include "arguments.h"

#include <stdlib.h>
#include <string.h>

int pm_option_next(int argc, char **argv, const char *letters, const struct option *options,
                   pm_error *error) {
  int option = getopt_long(argc, argv, letters, options, NULL);
  if (option == ':')
    pm_fail(error, "'%s' needs a value", argv[optind - 1]);
  else if (option == '?' && optopt && argv[optind - 1][1] != '-')
    pm_fail(error, "unknown option '-%c'", optopt);
  else if (option == '?')
    pm_fail(error, "unknown option '%s'", argv[optind - 1]);
  return option == ':' ? '?' : option;
}

bool pm_output_read(int argc, char **argv, const char **output, pm_error *error) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'}, {0}};
  *output = NULL;
  for (int option; (option = pm_option_next(argc, argv, ":o:", options, error)) != -1; *output = optarg)
    if (option == '?')
      return false;
  return (*output && optind < argc) || pm_fail(error, "expected an input and -o OUTPUT");
}

bool pm_top_read(size_t *top, pm_error *error) {
  bool is_all = !strcmp(optarg, "all");
  *top = is_all ? SIZE_MAX : strtoul(optarg, NULL, 10);
  return is_all || (*optarg && !optarg[strspn(optarg, "0123456789")]) ||
         pm_fail(error, "--top takes a number or 'all', not '%s'", optarg);
}

bool pm_format_read(bool *is_text, pm_error *error) {
  *is_text = !strcmp(optarg, "text");
  return *is_text || !strcmp(optarg, "extbinary") ||
         pm_fail(error, "unknown format '%s'; use text or extbinary", optarg);
}
