/* The one check that keeps an output from replacing a file that is still needed. */
#pragma once

#include "support/error.h"
#include "support/vector.h"

typedef PM_VECTOR(const char *) pm_paths;

/* A list that lives as long as the enclosing block. */
#define PM_PATHS(...) \
  ((pm_paths){(const char *[]){__VA_ARGS__}, PM_LENGTH(((const char *[]){__VA_ARGS__})), 0})

/* Fails when an output is one of the inputs or another of the outputs, under any spelling or link. NULL, "-",
 * devices and pipes are passed over. */
bool pm_outputs_check(pm_paths outputs, pm_paths inputs, pm_error *error);

/* Fails when one of the outputs, which are to hold profiles or reports, now holds a program, an object or an
 * archive. That covers the inputs that only a linker or a loader can find. */
bool pm_outputs_check_for_code(pm_paths outputs, pm_error *error);

/* Fails unless the path can become a regular file, beside which others can be written. */
bool pm_outputs_check_profile(const char *path, pm_error *error);
