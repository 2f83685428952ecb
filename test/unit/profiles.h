/* Profiles as text, for unit tests. All share one table of names. */
#pragma once

#include "profile/io.h"

pm_names *test_names(void);
const pm_name *test_name(const char *text);

/* Fails the test if the text is no profile. */
pm_profile *test_profile(const char *text);

/* The bytes are followed by a zero. */
pm_bytes test_profile_bytes(const pm_profile *profile, pm_profile_format format);

/* Compares in the writer's order, so `expected` may have any. */
void assert_profile_is(const pm_profile *profile, const char *expected);
