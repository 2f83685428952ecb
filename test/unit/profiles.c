#include "profiles.h"

#include <string.h>

#include "testing.h"

pm_names *test_names(void) {
  static pm_names names;
  names.arena = test_arena();
  return &names;
}

const pm_name *test_name(const char *text) {
  return pm_names_intern(test_names(), text, strlen(text));
}

pm_profile *test_profile(const char *text) {
  pm_error error;
  pm_profile *profile =
      pm_profile_parse(test_arena(), test_names(), (pm_bytes){(const uint8_t *)text, strlen(text)}, &error);
  if (!profile) {
    fail_msg("%s", error.message);
    abort();
  }
  return profile;
}

pm_bytes test_profile_bytes(const pm_profile *profile, pm_profile_format format) {
  pm_buffer buffer = {0};
  pm_profile_write(profile, format, &buffer);
  pm_bytes bytes = {pm_arena_copy(test_arena(), buffer.data, buffer.size), buffer.size};
  pm_buffer_free(&buffer);
  return bytes;
}

void assert_profile_is(const pm_profile *profile, const char *expected) {
  assert_string_equal(test_profile_bytes(profile, PM_FORMAT_TEXT).data,
                      test_profile_bytes(test_profile(expected), PM_FORMAT_TEXT).data);
}
