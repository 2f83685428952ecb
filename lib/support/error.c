#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

bool pm_fail(pm_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

bool pm_fail_within(pm_error *error, const char *format, ...) {
  pm_error place, cause = *error;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place.message, sizeof place.message, format, arguments);
  va_end(arguments);
  return pm_fail(error, "%s: %s", place.message, cause.message);
}
