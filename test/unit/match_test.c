/* What happens to each part of a profile. The end-to-end tests cover how well real code is matched. */
#include "match/match.h"
#include "profiles.h"
#include "sketch.h"
#include "stage/flow_sensitive.h"
#include "testing.h"

static pm_findings findings;

static pm_profile *match(pm_profile *profile, const char *sketch) {
  findings = (pm_findings){0};
  return pm_match(test_arena(), profile, test_program_from_sketch(test_profile(sketch)),
                  &(pm_match_options){0}, &findings);
}

/* `main` has gained a block before its call of `work`. */
static const char shifted[] = "main:0:0\n 1: 1\n 2: 1\n 3: 1\n 4: 1 work:0\n !CFGChecksum: 2\n"
                              "work:0:0\n 1: 1\n !CFGChecksum: 7\n";

TEST(every_context_goes_through_the_same_map) {
  const char *profile = "[main]:12:2\n 1: 2\n 2: 5\n 3: 5 work:5\n !CFGChecksum: 1\n"
                        "[main:3 @ work]:5:5\n 1: 5\n !CFGChecksum: 7\n"
                        "[native:9 @ main]:17:1\n 1: 1\n 2: 8\n 3: 8 work:8\n !CFGChecksum: 1\n"
                        "[native:9 @ main:3 @ work]:8:8\n 1: 8\n !CFGChecksum: 7\n";
  assert_profile_is(match(test_profile(profile), shifted),
                    "[main]:29:3\n 1: 3\n 3: 13\n 4: 13 work:13\n !CFGChecksum: 2\n"
                    "[main:4 @ work]:13:13\n 1: 13\n !CFGChecksum: 7\n");
  assert_int_equal(findings.fresh, 13);
  assert_int_equal(findings.mended, 29);
  assert_int_equal(findings.lost, 0);
}

TEST(the_context_of_a_call_that_is_gone_joins_the_base) {
  const char *profile = "main:7:2\n 1: 2\n 2: work:5\n  1: 5\n  !CFGChecksum: 7\n !CFGChecksum: 1\n";
  assert_profile_is(
      match(test_profile(profile), "main:0:0\n 1: 1\n !CFGChecksum: 2\nwork:0:0\n 1: 1\n !CFGChecksum: 7\n"),
      "main:2:2\n 1: 2\n !CFGChecksum: 2\nwork:5:5\n 1: 5\n !CFGChecksum: 7\n");
}

TEST(targets_vtables_and_the_symbol_list_follow_renames) {
  pm_profile *profile =
      test_profile("main:9:1\n 1: 1\n 2: 8 _ZN3Old3runEv:8\n 2: vtables _ZTV3Old:8\n !CFGChecksum: 1\n"
                   "_ZN3Old3runEv:8:8\n 1: 8\n !CFGChecksum: 3\n");
  static const char *const symbols[] = {"main", "_ZN3Old3runEv", "_ZN3lib2v14idleEv", "deleted"};
  for (size_t i = 0; i < PM_LENGTH(symbols); i++)
    PM_PUSH(test_arena(), profile->symbols, test_name(symbols[i]));
  pm_profile *mended = match(profile, "main:0:0\n 1: 1\n 2: 1 *:7\n 2: vtables _ZTV3New:0\n !CFGChecksum: 1\n"
                                      "_ZN3New3runEv:0:7\n 1: 1\n !CFGChecksum: 3\n"
                                      "_ZN3lib2v24idleEv:0:7\n 1: 1\n !CFGChecksum: 3\n");
  assert_profile_is(mended,
                    "main:9:1\n 1: 1\n 2: 8 _ZN3New3runEv:8\n 2: vtables _ZTV3New:8\n !CFGChecksum: 1\n"
                    "_ZN3New3runEv:8:8\n 1: 8\n !CFGChecksum: 3\n");
  assert_int_equal(mended->symbols.count, 3);
  assert_ptr_equal(mended->symbols.items[1], test_name("_ZN3New3runEv"));
  assert_ptr_equal(mended->symbols.items[2], test_name("_ZN3lib2v24idleEv"));
}

TEST(a_function_that_new_hot_code_may_call_leaves_the_symbol_list) {
  pm_profile *profile = test_profile("main:900:900\n 1: 900\n !CFGChecksum: 1\n");
  static const char *const symbols[] = {"called", "below", "idle"};
  for (size_t i = 0; i < PM_LENGTH(symbols); i++)
    PM_PUSH(test_arena(), profile->symbols, test_name(symbols[i]));
  pm_profile *mended =
      match(profile, "main:0:0\n 1: 1\n 2: 1\n 3: 1 called:0\n !CFGChecksum: 2\n"
                     "called:0:0\n 1: 1\n 2: 1 below:0\n !CFGChecksum: 3\n"
                     "below:0:0\n 1: 1\n !CFGChecksum: 4\nidle:0:0\n 1: 1\n !CFGChecksum: 5\n");
  assert_int_equal(mended->symbols.count, 1);
  assert_ptr_equal(mended->symbols.items[0], test_name("idle"));
}

TEST(the_samples_of_clones_join_their_original) {
  const char *profile = "_ZL1fv.__uniq.1:4:4\n 1: 4\n !CFGChecksum: 7\n"
                        "_ZL1fv.__uniq.1.resume:90:0\n 2: 90\n !CFGChecksum: 7\n"
                        "_ZL1fv.__uniq.1.cold.3:2:0\n 3: 2\n !CFGChecksum: 7\n";
  assert_profile_is(
      match(test_profile(profile), "_ZL1fv.__uniq.2:0:0\n 1: 1\n 2: 1\n 3: 1\n !CFGChecksum: 7\n"),
      "_ZL1fv.__uniq.2:96:4\n 1: 4\n 2: 90\n 3: 2\n !CFGChecksum: 7\n");
}

TEST(flow_sensitive_bits_stay_only_in_unchanged_functions) {
  pm_profile *profile =
      test_profile("main:12:2\n 1: 2\n 2.256: 1\n 2.512: 4\n 3: 5 work:5\n !CFGChecksum: 1\n"
                   "work:5:5\n 1: 2\n 1.256: 3\n !CFGChecksum: 7\n");
  profile->kind.is_flow_sensitive = true;
  pm_profile *mended = match(profile, shifted);
  assert_profile_is(mended, "main:12:2\n 1: 2\n 3: 5\n 4: 5 work:5\n !CFGChecksum: 2\n"
                            "work:5:5\n 1: 2\n 1.256: 3\n !CFGChecksum: 7\n");
  assert_int_equal(findings.fs_samples, 8);
  pm_profile_fold_changed(mended, profile, &findings);
  assert_int_equal(findings.fs_kept, 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_context_goes_through_the_same_map),
      cmocka_unit_test(the_context_of_a_call_that_is_gone_joins_the_base),
      cmocka_unit_test(targets_vtables_and_the_symbol_list_follow_renames),
      cmocka_unit_test(a_function_that_new_hot_code_may_call_leaves_the_symbol_list),
      cmocka_unit_test(the_samples_of_clones_join_their_original),
      cmocka_unit_test(flow_sensitive_bits_stay_only_in_unchanged_functions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
