#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "linking.h"
#include "profmend/record.h"

/* As with env and timeout, which also pass on a command's status. */
enum { EXIT_NO_PROFILE = 125 };

/* Finds `optarg` among the words, which end in NULL. */
static bool read_choice(const char *option, const char *const *words, const char *expected, int *choice,
                        pm_error *error) {
  *choice = 0;
  for (int i = 0; words[i]; i++)
    if (!strcmp(optarg, words[i])) {
      *choice = i;
      return true;
    }
  return pm_fail(error, "--%s=%s: expected %s", option, optarg, expected);
}

/* Reads `optarg`, which may end in the unit. */
static bool read_number(double least, double most, const char *unit, double *number) {
  char *rest;
  *number = strtod(optarg, &rest);
  return *number >= least && *number <= most && (!*rest || !strcmp(rest, unit));
}

static bool read_whole_number(int most, const char *unit, int *whole) {
  double number;
  *whole = read_number(1, most, unit, &number) ? (int)number : 0;
  return *whole && *whole == number;
}

static bool read_value(int option, profmend_record_options *wanted, pm_error *error) {
  int value;
  bool ok;
  switch (option) {
  case 's':
    ok = read_choice("sampler", (const char *[]){"auto", "hardware", "software", "counters", NULL},
                     "auto, hardware, software or counters", &value, error);
    wanted->sampler = (profmend_sampler)value;
    return ok;
  case 'c':
    ok = read_choice("contexts", (const char *[]){"auto", "yes", "no", NULL}, "auto, yes or no", &value,
                     error);
    wanted->contexts = (profmend_choice)value;
    return ok;
  case 'v':
    ok = read_whole_number(10000, "%", &value);
    wanted->overhead = (unsigned)value;
    return ok || pm_fail(error, "--overhead=%s: expected a whole percentage from 1 to 10000", optarg);
  case 'p':
    return read_whole_number(INT_MAX, "", &wanted->process) ||
           pm_fail(error, "--pid=%s: expected the id of a process", optarg);
  case 'd':
    return read_number(0.001, 1e9, "s", &wanted->duration) ||
           pm_fail(error, "--duration=%s: expected a number of seconds", optarg);
  case 'f':
    return pm_format_read(&wanted->is_text, error);
  default:
    return false;
  }
}

static bool read_option(int option, profmend_record_options *wanted, pm_error *error) {
  switch (option) {
  case 'o':
    return (wanted->output = optarg);
  case 'C':
    return (wanted->capture = optarg);
  case 'F':
    return (wanted->from = optarg);
  case 'b':
    return (wanted->binary = optarg);
  case 'D':
    return (wanted->debug_folder = optarg);
  case 'r':
    return (wanted->raw_output = optarg);
  case 'a':
    return (wanted->appends = true);
  case 'q':
    wanted->shows_progress = false;
    return true;
  default:
    return read_value(option, wanted, error);
  }
}

static bool check_options(const profmend_record_options *wanted, bool has_command, pm_error *error) {
  int subjects = has_command + (wanted->process != 0) + (wanted->from != NULL);
  if (!subjects || !(wanted->output || wanted->capture))
    return pm_fail(error, "expected -o PROFILE -- COMMAND");
  if (subjects > 1)
    return pm_fail(error, "give only one of a command, --pid and --from");
  if (wanted->duration && !wanted->process)
    return pm_fail(error, "--duration needs --pid. For a command, use `timeout SECONDS COMMAND`");
  if (wanted->process && wanted->sampler == PROFMEND_SAMPLER_COUNTERS)
    return pm_fail(error, "a counting binary needs no --pid. Collect its counts with --from=profmend-counts");
  if (wanted->capture &&
      (wanted->output || wanted->from || wanted->appends || wanted->raw_output || wanted->binary))
    return pm_fail(error,
                   "--capture makes no profile. Give -o, --append, --binary and --raw later, with --from=%s",
                   wanted->capture);
  return true;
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
      {"quiet", no_argument, NULL, 'q'},          {"capture", required_argument, NULL, 'C'},
      {"from", required_argument, NULL, 'F'},     {"pid", required_argument, NULL, 'p'},
      {"duration", required_argument, NULL, 'd'}, {"debug-dir", required_argument, NULL, 'D'},
      {"help", no_argument, NULL, 'h'},           {0}};
  profmend_record_options wanted = {.shows_progress = true, .listener = print_message, .user = &wanted};
  for (int option; (option = pm_option_next(argc, argv, "+:o:aqh", options, error)) != -1;)
    if (!read_option(option, &wanted, error))
      return option == 'h' ? PM_WANTS_HELP : PM_EXIT_USAGE;
  if (!check_options(&wanted, optind < argc, error))
    return PM_EXIT_USAGE;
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
        "       profmend record -o PROFILE [OPTIONS] --pid=PID [--duration=SECONDS]\n"
        "       profmend record -o PROFILE [OPTIONS] --from=PATH\n"
        "\n"
        "Samples the command, its threads and its children. Writes PROFILE, and PROFILE.shapes, which later\n"
        "links find by themselves. Build with -gline-tables-only -fdebug-info-for-profiling\n"
        "-fpseudo-probe-for-profiling, and for a context-sensitive profile -fno-omit-frame-pointer.\n"
        "A binary that was linked with profmend-count gives exact counts instead of samples.\n"
        "Ctrl-C goes to the command, and the profile is kept.\n"
        "\n"
        "  -o, --output=FILE   Where to write the profile\n"
        "  -a, --append        Add this run to the profile that is there\n"
        "  --pid=PID           Attach to a running process, and leave it running\n"
        "  --duration=SECONDS  How long to stay attached; by default until Ctrl-C\n"
        "  --capture=DIR       In place of -o: keep the samples, to make the profile elsewhere\n"
        "  --from=PATH         Make the profile of such a folder, of a folder of counts, or of perf.data\n"
        "  --binary=FILE       Profile only this executable or library; may be an unstripped copy\n"
        "  --debug-dir=DIR     Look here first for the debug files of stripped binaries\n"
        "  --format=FORMAT     extbinary (the default) or text\n"
        "  --contexts=WHEN     yes, no, or auto: where there are probes and frame pointers\n"
        "  --sampler=KIND      counters, hardware (perf), software (x86-64), or auto: the first that fits\n"
        "  --overhead=PERCENT  What sampling in software may add to the run time; 50 by default\n"
        "  --raw=FILE          Keep the hottest binary's samples, for llvm-profgen --perfscript\n"
        "  -q, --quiet         Print only warnings and errors\n"
        "\n"
        "The exit status is the command's, or 125 if that is 0 and no profile was written.\n",
    .runs_command = true,
    .run = run,
};
