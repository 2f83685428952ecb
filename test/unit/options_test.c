#include "stage/options.h"

#include <string.h>

#include "testing.h"

static pm_options with(const char *option) {
  pm_options options = pm_options_default();
  pm_error error;
  if (!pm_options_set(test_arena(), &options, option, &error))
    fail_msg("%s", error.message);
  return options;
}

static void assert_refused(const char *option, const char *words) {
  pm_options options = pm_options_default();
  pm_error error;
  assert_false(pm_options_set(test_arena(), &options, option, &error) && pm_options_check(&options, &error));
  if (!strstr(error.message, words))
    fail_msg("%s: %s", option, error.message);
}

TEST(values_are_read_as_people_write_them) {
  assert_string_equal(with("profile=a=b c.prof").profile, "a=b c.prof");
  assert_null(with("cache=").cache);
  assert_true(with("quiet").is_quiet);
  assert_false(with("quiet=No").is_quiet);
  assert_true(with("emit-format=text").emits_text);
  assert_int_equal(with("jobs=12").jobs, 12);
  assert_int_equal(with("cache-size=1.5g").cache_size, 3 << 29);
  assert_int_equal(with("cache-size=500MiB").cache_size, 500 << 20);
  assert_true(with("min-matched=87.5%").min_matched == 87.5);
}

TEST(bad_options_are_named) {
  assert_refused("profle=a.prof", "unknown option profmend-profle. The options are: linker, profile");
  assert_refused("profile", "profmend-profile needs a value");
  assert_refused("profile=", "expected a path");
  assert_refused("jobs=-1", "profmend-jobs=-1: expected a whole number");
  assert_refused("jobs=1.5", "whole number");
  assert_refused("min-matched=101", "percentage");
  assert_refused("cache-size=lots", "a size such as");
  assert_refused("quiet=maybe", "yes, no");
  assert_refused("emit=out.prof", "profmend-emit needs a profile");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_read_as_people_write_them),
      cmocka_unit_test(bad_options_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
