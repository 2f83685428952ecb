#include <stdio.h>
#include <stdlib.h>

#include "arguments.h"
#include "profmend/profile.h"

typedef struct request {
  const char *input, *output;
  profmend_save_options options;
  bool is_flow_sensitive;
} request;

static bool read_arguments(int argc, char **argv, request *wanted, pm_error *error) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'},   {"format", required_argument, NULL, 'f'},
      {"compress", no_argument, NULL, 'c'},       {"md5-names", no_argument, NULL, 'm'},
      {"flow-sensitive", no_argument, NULL, 's'}, {0}};
  for (int option; (option = pm_option_next(argc, argv, ":o:", options, error)) != -1;) {
    if (option == '?' || (option == 'f' && !pm_format_read(&wanted->options.text, error)))
      return false;
    if (option == 'o')
      wanted->output = optarg;
    wanted->options.compress |= option == 'c';
    wanted->options.md5_names |= option == 'm';
    wanted->is_flow_sensitive |= option == 's';
  }
  wanted->input = argv[optind];
  if (wanted->options.text && (wanted->options.compress || wanted->options.md5_names))
    return pm_fail(error, "--compress and --md5-names need --format=extbinary");
  if (argc - optind != 1 || !wanted->output)
    return pm_fail(error, "expected one profile and -o OUTPUT");
  return pm_outputs_check(PM_PATHS(wanted->output), PM_PATHS(wanted->input), error);
}

static int run(int argc, char **argv, pm_error *error) {
  request wanted = {0};
  if (!read_arguments(argc, argv, &wanted, error))
    return PM_EXIT_USAGE;
  profmend_profile *profile = profmend_profile_open(wanted.input, error);
  if (!profile)
    return EXIT_FAILURE;
  if (wanted.is_flow_sensitive)
    profmend_profile_set_flow_sensitive(profile);
  bool ok = profmend_profile_save(profile, wanted.output, wanted.options, error);
  const char *lost = ok && wanted.options.text ? profmend_profile_lost_in_text(profile) : NULL;
  if (lost)
    fprintf(stderr, "profmend: note: the text format has no place for %s\n", lost);
  profmend_profile_close(profile);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const pm_command pm_convert_command = {
    .name = "convert",
    .summary = "Write a profile in another format",
    .help =
        "Usage: profmend convert PROFILE -o OUTPUT [OPTIONS]\n"
        "\n"
        "Reads an LLVM sample profile as text, ExtBinary or raw binary, and writes it again.\n"
        "\n"
        "  -o, --output=FILE   Where to write; - is standard output\n"
        "  --format=FORMAT     extbinary (the default) or text\n"
        "  --compress          Compress ExtBinary's sections with zlib\n"
        "  --md5-names         Store hashes in place of names: smaller, but renames are harder to follow\n"
        "  --flow-sensitive    Mark the profile as flow-sensitive, which a text profile cannot say\n",
    .run = run,
};
