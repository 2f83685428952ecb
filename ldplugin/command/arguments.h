/* Reading a subcommand's arguments. */
#pragma once

#include "commands.h"

/* getopt_long that prints nothing: for a bad option it returns '?' and leaves a message in `error`.
 * `letters` starts with ':'. */
int pm_option_next(int argc, char **argv, const char *letters, const struct option *options, pm_error *error);

/* Fails when writing `output` would replace `input`. */
bool pm_output_check(const char *output, const char *input, pm_error *error);
