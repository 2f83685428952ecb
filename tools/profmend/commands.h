/* The subcommands of `profmend`, a file each. */
#pragma once

#include <getopt.h>

#include "support/error.h"

typedef struct pm_command {
  const char *name;
  const char *summary; /* One line for `profmend --help`. */
  const char *help;    /* All of `profmend NAME --help`. */
  bool runs_command;   /* Its first operand starts another command line, whose options are not ours. */
  /* Returns the exit status. A message left in `error` is printed. argv[0] is the subcommand. */
  int (*run)(int argc, char **argv, pm_error *error);
} pm_command;

extern const pm_command pm_mend_command, pm_shapes_command, pm_scan_command, pm_apply_command,
    pm_slice_command;
extern const pm_command pm_convert_command, pm_merge_command, pm_show_command;
extern const pm_command pm_record_command, pm_report_command, pm_explain_command, pm_compare_command;

enum { PM_EXIT_USAGE = 2 };

/* What a subcommand that runs a command returns for its own --help. */
enum { PM_WANTS_HELP = -1 };
