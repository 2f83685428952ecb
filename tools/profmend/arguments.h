/* Reading a subcommand's arguments. */
#pragma once

#include "commands.h"
#include "support/file.h"
#include "support/outputs.h"

/* getopt_long that prints nothing: for a bad option it returns '?' and leaves a message in `error`.
 * `letters` starts with ':'. */
int pm_option_next(int argc, char **argv, const char *letters, const struct option *options, pm_error *error);

/* For a subcommand whose only option is -o. Fails without that, or without an input at argv[optind]. */
bool pm_output_read(int argc, char **argv, const char **output, pm_error *error);

/* Reads the value of --top from `optarg`: a number, or "all". */
bool pm_top_read(size_t *top, pm_error *error);

/* Reads the value of --format for a profile from `optarg`. */
bool pm_format_read(bool *is_text, pm_error *error);
