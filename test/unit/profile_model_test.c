#include "profile/edit.h"
#include "profile/flatten.h"
#include "profile/summary.h"
#include "profiles.h"
#include "testing.h"

static pm_context *root_of(const pm_profile *profile, const char *name) {
  return pm_profile_find(profile, test_name(name));
}

TEST(flattening_turns_inlined_bodies_into_calls) {
  const pm_profile *profile = test_profile("f:0:1\n 1: 1\n 2: 5 h:5\n 2: g:0\n  1: 10\n  2: h:0\n   1: 7\n"
                                           "g:0:3\n 1: 3\n 4: 2\n");
  assert_profile_is(pm_profile_flatten(test_arena(), profile),
                    "f:16:1\n 1: 1\n 2: 15 g:10 h:5\ng:22:13\n 1: 13\n 2: 7 h:7\n 4: 2\nh:7:7\n 1: 7\n");
}

TEST(flattening_counts_a_context_sensitive_call_once) {
  const pm_profile *profile =
      test_profile("[f]:0:1\n 1: 10 g:10\n[f:1 @ g]:0:9\n 1: 9\n[f:2 @ g]:0:4\n 1: 4\n");
  assert_profile_is(pm_profile_flatten(test_arena(), profile),
                    "f:14:1\n 1: 10 g:10\n 2: 4 g:4\ng:13:13\n 1: 13\n");
}

TEST(duplicated_contexts_count_once) {
  const pm_profile *profile = test_profile("f:0:0\n 2: g:0\n  1: 10\n  !Attributes: 4\ng:0:10\n 1: 10\n");
  assert_int_equal(pm_profile_samples(profile), 10);
  assert_int_equal(profile->summary.total, 10);
  assert_profile_is(pm_profile_flatten(test_arena(), profile), "f:10:0\n 2: 10 g:10\ng:10:10\n 1: 10\n");
}

TEST(thresholds_take_equal_counts_together) {
  const pm_summary summary =
      test_profile("f:0:7\n 1: 9000\n 2: 300\n 3: 300\n 4: 300\n 5: 99\n 6: 1\n 7: 0\n")->summary;
  assert_int_equal(summary.count_count, 7);
  assert_int_equal(summary.max_function_count, 7);
  assert_int_equal(pm_summary_threshold(&summary, 900000), 9000);
  assert_int_equal(pm_summary_threshold(&summary, PM_CUTOFF_HOT), 300);
  assert_int_equal(pm_summary_threshold(&summary, PM_CUTOFF_COLD), 99);
  assert_int_equal(summary.cutoffs.items[10].count_count, 4);
}

TEST(the_summary_adds_up_a_function_s_contexts_first) {
  const pm_summary summary = test_profile("[a:1 @ f]:0:2\n 1: 5\n[b:1 @ f]:0:3\n 1: 6\n")->summary;
  assert_int_equal(summary.max_count, 11);
  assert_int_equal(summary.max_function_count, 5);
  assert_int_equal(summary.function_count, 1);
}

TEST(moving_never_takes_more_than_is_left) {
  const pm_profile *profile =
      test_profile("whole:0:0\n 1: 3 g:3\n 2: g:0\n  1: 100\nrest:0:0\na:0:0\nb:0:0\n");
  const pm_context *whole = root_of(profile, "whole");
  pm_context_merge(test_arena(), root_of(profile, "rest"), whole, 1);
  pm_context_move(test_arena(), root_of(profile, "a"), whole, root_of(profile, "rest"), 0.5);
  pm_context_move(test_arena(), root_of(profile, "b"), whole, root_of(profile, "rest"), 0.5);
  assert_profile_is(profile, "whole:0:0\n 1: 3 g:3\n 2: g:0\n  1: 100\nrest:0:0\n 1: 0 g:0\n 2: g:0\n  1: 0\n"
                             "a:0:0\n 1: 2 g:2\n 2: g:0\n  1: 50\nb:0:0\n 1: 1 g:1\n 2: g:0\n  1: 50\n");
}

TEST(absorbing_equals_merging) {
  const char *text =
      "a:5:1\n 1: 3 g:3\n 2: g:2\n  1: 2\nb:9:2\n 1: 1 h:1\n 2: g:4\n  3: 4\n 2: h:4\n  1: 4\n";
  pm_profile *merged = test_profile(text), *absorbed = test_profile(text);
  pm_context_merge(test_arena(), root_of(merged, "a"), root_of(merged, "b"), 1);
  pm_context_absorb(test_arena(), root_of(absorbed, "a"), root_of(absorbed, "b"));
  merged->roots.count = absorbed->roots.count = 1;
  const char *sum = "a:14:3\n 1: 4 g:3 h:1\n 2: g:6\n  1: 2\n  3: 4\n 2: h:4\n  1: 4\n";
  assert_profile_is(merged, sum);
  assert_profile_is(absorbed, sum);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(flattening_turns_inlined_bodies_into_calls),
      cmocka_unit_test(flattening_counts_a_context_sensitive_call_once),
      cmocka_unit_test(duplicated_contexts_count_once),
      cmocka_unit_test(thresholds_take_equal_counts_together),
      cmocka_unit_test(the_summary_adds_up_a_function_s_contexts_first),
      cmocka_unit_test(moving_never_takes_more_than_is_left),
      cmocka_unit_test(absorbing_equals_merging),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
