#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "linking.h"
#include "profmend/record.h"

/* As with env and timeout, which also pass on a command's status. */
enum { EXIT_NO_PROFILE = 125 };

static bool read_choice(const char *option, const char *on, const char *off, profmend_choice *choice,
                        pm_error *error) {
  *choice = !strcmp(optarg, on) ? PROFMEND_ON : !strcmp(optarg, off) ? PROFMEND_OFF : PROFMEND_AUTO;
  return *choice != PROFMEND_AUTO || !strcmp(optarg, "auto") ||
         pm_fail(error, "--%s=%s: expected auto, %s or %s", option, optarg, on, off);
}

static bool read_option(int option, profmend_record_options *wanted, pm_error *error) {
  char *rest;
  switch (option) {
  case 'o':
    return (wanted->output = optarg);
  case 'b':
    return (wanted->binary = optarg);
  case 'r':
    return (wanted->raw_output = optarg);
  case 'a':
    return (wanted->appends = true);
  case 'q':
    wanted->shows_progress = false;
    return true;
  case 's':
    return read_choice("sampler", "hardware", "software", &wanted->hardware, error);
  case 'c':
    return read_choice("contexts", "yes", "no", &wanted->contexts, error);
  case 'f':
    wanted->is_text = !strcmp(optarg, "text");
    return wanted->is_text || !strcmp(optarg, "extbinary") ||
           pm_fail(error, "unknown format '%s'; use text or extbinary", optarg);
  case 'v': {
    unsigned long percent = strtoul(optarg, &rest, 10);
    wanted->overhead = (unsigned)percent;
    return (percent >= 1 && percent <= 10000 && (!*rest || !strcmp(rest, "%"))) ||
           pm_fail(error, "--overhead=%s: expected a whole percentage from 1 to 10000", optarg);
  }
  default:
    return false;
  }
}

static void print_message(void *wanted, bool is_warning, const char *message) {
  if (is_warning || ((const profmend_record_options *)wanted)->shows_progress)
    pm_message_print(NULL, is_warning, message);
}

static int run(int argc, char **argv, pm_error *error) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'},   {"append", no_argument, NULL, 'a'},
      {"binary", required_argument, NULL, 'b'},   {"format", required_argument, NULL, 'f'},
      {"contexts", required_argument, NULL, 'c'}, {"sampler", required_argument, NULL, 's'},
      {"overhead", required_argument, NULL, 'v'}, {"raw", required_argument, NULL, 'r'},
      {"quiet", no_argument, NULL, 'q'},          {0}};
  profmend_record_options wanted = {.shows_progress = true, .listener = print_message, .user = &wanted};
  for (int option; (option = pm_option_next(argc, argv, "+:o:aq", options, error)) != -1;)
    if (!read_option(option, &wanted, error))
      return PM_EXIT_USAGE;
  if (!wanted.output || optind == argc) {
    pm_fail(error, "expected -o PROFILE -- COMMAND");
    return PM_EXIT_USAGE;
  }
  int status;
  if (profmend_record(argv + optind, &wanted, &status, error))
    return status;
  /* Printed here, since a command's own status 2 is no mistake in our usage. */
  fprintf(stderr, "profmend: error: %s\n", error->message);
  *error->message = 0;
  return status > 0 ? status : EXIT_NO_PROFILE;
}

const pm_command pm_record_command = {
    .name = "record",
    .summary = "Run a program and write its profile, with or without branch hardware",
    .help =
        "Usage: profmend record -o PROFILE [OPTIONS] -- COMMAND [ARGUMENTS]\n"
        "\n"
        "Samples the command, its threads and its children. Writes PROFILE, and PROFILE.shapes, which later\n"
        "links find by themselves. Build with -gline-tables-only -fdebug-info-for-profiling\n"
        "-fpseudo-probe-for-profiling, and for a context-sensitive profile -fno-omit-frame-pointer.\n"
        "Ctrl-C goes to the command, and the profile is kept.\n"
        "\n"
        "  -o, --output=FILE   Where to write the profile\n"
        "  -a, --append        Add this run to the profile that is there\n"
        "  --binary=FILE       Profile only this executable or library; may be an unstripped copy\n"
        "  --format=FORMAT     extbinary (the default) or text\n"
        "  --contexts=WHEN     yes, no, or auto: where there are probes and frame pointers\n"
        "  --sampler=KIND      hardware (perf), software (x86-64), or auto: hardware where it works\n"
        "  --overhead=PERCENT  What sampling in software may add to the run time; 50 by default\n"
        "  --raw=FILE          Keep the hottest binary's samples, for llvm-profgen --perfscript\n"
        "  -q, --quiet         Print only warnings and errors\n"
        "\n"
        "The exit status is the command's, or 125 if that is 0 and no profile was written.\n",
    .run = run,
};
