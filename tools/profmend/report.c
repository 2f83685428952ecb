#include <stdlib.h>
#include <string.h>

#include "linking.h"
#include "profmend/report.h"

typedef struct request {
  const char *output;
  profmend_report_format format;
  size_t top;
} request;

static bool read_format(profmend_report_format *format, pm_error *error) {
  static const char *const names[] = {
      [PROFMEND_REPORT_TEXT] = "text", [PROFMEND_REPORT_JSON] = "json", [PROFMEND_REPORT_HTML] = "html"};
  for (*format = PROFMEND_REPORT_TEXT; *format <= PROFMEND_REPORT_HTML; ++*format)
    if (!strcmp(optarg, names[*format]))
      return true;
  return pm_fail(error, "unknown format '%s'; use text, json or html", optarg);
}

static bool read_arguments(profmend_link *link, int argc, char **argv, request *wanted, pm_error *error) {
  static const struct option options[] = {PM_LINK_OPTIONS,
                                          {"min-matched", required_argument, NULL, PM_LINK_OPTION + 10},
                                          {"output", required_argument, NULL, 'o'},
                                          {"format", required_argument, NULL, 'f'},
                                          {"top", required_argument, NULL, 't'},
                                          {0}};
  bool has_profile = false;
  for (int option; (option = pm_linking_next(link, argc, argv, ":o:", options, error)) != -1;) {
    if (option == '?' || (option == 'f' && !read_format(&wanted->format, error)) ||
        (option == 't' && !pm_top_read(&wanted->top, error)))
      return false;
    wanted->output = option == 'o' ? optarg : wanted->output;
    has_profile |= option == PM_LINK_OPTION;
  }
  return (has_profile && optind < argc) ||
         pm_fail(error, "expected --profile=FILE and the program's objects or archives");
}

static int run(int argc, char **argv, pm_error *error) {
  profmend_link *link = pm_linking_new(&argc, &argv);
  request wanted = {.output = "-", .top = PROFMEND_REPORT_TOP};
  int status = PM_EXIT_USAGE;
  if (read_arguments(link, argc, argv, &wanted, error))
    status = !(pm_linking_option(link, "quiet", strcmp(wanted.output, "-") ? "no" : "yes", error) &&
               pm_linking_add(link, argv + optind, error) &&
               profmend_link_report(link, wanted.format, wanted.top, wanted.output, error));
  profmend_link_free(link);
  return status;
}

const pm_command pm_report_command = {
    .name = "report",
    .summary = "Show how stale a profile is, and what was mended or lost",
    .help = "Usage: profmend report --profile=FILE [-o OUTPUT] [OPTIONS] INPUT...\n"
            "\n"
            "Matches the profile to the inputs, as `profmend mend` does, and reports on it.\n"
            "\n" PM_LINK_OPTIONS_HELP "  -o, --output=FILE   Where to write; standard output by default\n"
            "  --format=FORMAT     text, json or html; by default, as the output's name ends\n"
            "  --top=N             How long the lists of a text report are; 15 by default\n"
            "  --min-matched=N     Fail when under N% of the samples are fresh or mended\n",
    .run = run,
};
