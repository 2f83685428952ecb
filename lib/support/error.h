#pragma once

#include "profmend/base.h"

typedef profmend_error pm_error;

/* Both set the message and return false, so that a caller can `return pm_fail(...)`. */
bool pm_fail(pm_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "<formatted text>: " before the message that is already there. */
bool pm_fail_within(pm_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
