#include "arguments.h"

#include <sys/stat.h>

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

bool pm_output_check(const char *output, const char *input, pm_error *error) {
  struct stat written, read;
  if (stat(output, &written) || stat(input, &read) || !S_ISREG(written.st_mode) ||
      written.st_dev != read.st_dev || written.st_ino != read.st_ino)
    return true;
  return pm_fail(error, "%s: the output would replace the input; give it another name", output);
}
