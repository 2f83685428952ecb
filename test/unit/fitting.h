/* What must hold of every fitted profile, for tests and fuzzers. */
#pragma once

#include "preinline/fit.h"
#include "shape/program.h"

/* NULL if the profile keeps the promises of preinline/fit.h about its structure; else the one that it breaks.
 */
const char *test_fitted_fault(const pm_profile *fitted, const pm_program *program);

/* As under LLVM's default options. */
pm_fit_options test_fit_options(const pm_profile *profile);

/* The most samples that the profile can have had before fitting. A call probe gives up the calls that its
 * contexts hold, and is dropped if at most half as many are left. Nothing else may lose a sample. */
uint64_t test_samples_before_discounts(const pm_profile *fitted);
