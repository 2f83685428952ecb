/* Programs are sketches, as sketch.h describes. */
#include "preinline/fit.h"

#include "fitting.h"
#include "profile/edit.h"
#include "profile/flatten.h"
#include "profiles.h"
#include "sketch.h"
#include "support/hash.h"
#include "testing.h"

static pm_findings findings;

/* Counts from 100 up are hot, and those up to 1 cold. Every function is fresh but `changed`, which may be
 * NULL. */
static pm_profile *fit_profile(pm_profile *profile, const char *sketch_text, const char *changed) {
  pm_profile *sketch = test_profile(sketch_text);
  sketch->kind.has_probes = profile->kind.has_probes;
  const pm_program *program = test_program_from_sketch(sketch);
  PM_EACH (cutoff, profile->summary.cutoffs)
    cutoff->min_count = cutoff->cutoff <= 990000 ? 100 : 1;
  findings = (pm_findings){0};
  PM_EACH (function, program->functions) {
    bool is_changed = changed && (*function)->name == test_name(changed);
    PM_PUSH(test_arena(), findings.functions,
            (pm_finding){.old_name = (*function)->name, .status = is_changed ? PM_MENDED : PM_FRESH});
  }
  pm_profile *fitted = pm_profile_fit(test_arena(), profile, program, test_fit_options(profile), &findings);
  const char *fault = test_fitted_fault(fitted, program);
  if (fault)
    fail_msg("%s", fault);
  return fitted;
}

/* As a profile of probes, though the texts leave checksums out. */
static pm_profile *fit(const char *text, const char *sketch, const char *changed) {
  pm_profile *profile = test_profile(text);
  profile->kind.has_probes = true;
  pm_profile *fitted = fit_profile(profile, sketch, changed);
  fitted->kind.has_probes = false;
  return fitted;
}

TEST(an_inlined_body_takes_its_share_of_the_base) {
  assert_profile_is(fit("f:260:10\n 1: 10\n 2: 250 g:250\ng:2000:1000\n 1: 1000\n 2: 40\n 3: 960\n",
                        "f:0:0\n 1: 1\n 2: g:0\n  1: 1\ng:0:0\n 1: 1\n", NULL),
                    "f:510:10\n 1: 10\n 2: g:500\n  1: 250\n  2: 10\n  3: 240\n"
                    "g:1500:750\n 1: 750\n 2: 30\n 3: 720\n");
}

TEST(shares_reach_every_depth_and_use_up_what_survives_only_inlined) {
  assert_profile_is(fit("f:90:1\n 2: 90 g:90\ng:200:100\n 1: 100\n 2: 100 h:100\nh:100:100\n 1: 100\n",
                        "f:0:0\n 2: g:0\n  1: 1\n  2: h:0\n   1: 1\n", NULL),
                    "f:200:1\n 2: g:200\n  1: 100\n  2: h:100\n   1: 100\n");
}

TEST(a_kept_context_is_fitted_to_its_callee_s_own_code) {
  assert_profile_is(fit("f:400:1\n 2: g:400\n  1: 200\n  2: 200 h:200\nh:200:200\n 1: 200\n",
                        "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 50\n 2: h:0\n  1: 1\n", NULL),
                    "f:400:1\n 2: g:400\n  1: 200\n  2: h:200\n   1: 200\n");
}

TEST(contexts_that_will_not_be_inlined_join_their_base) {
  const char *profile = "f:500:1\n 2: g:500\n  1: 500\ng:7:7\n 1: 7\n";
  const char *sketches[] = {"f:0:0\n 2: 1 g:0\n", "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 5\n !Attributes: 1\n",
                            "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 5000\n", "f:0:0\n 2: 1 h:0\ng:0:0\n 1: 5\n"};
  for (size_t i = 0; i < PM_LENGTH(sketches); i++)
    assert_profile_is(fit(profile, sketches[i], NULL), "f:500:1\n 2: 500 g:500\ng:507:507\n 1: 507\n");
  assert_profile_is(fit("f:50:1\n 2: g:50\n  1: 50\n", "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 90\n", NULL),
                    "f:50:1\n 2: 50 g:50\ng:50:50\n 1: 50\n");
}

TEST(a_call_without_a_base_to_take_from_gets_an_estimate_that_moves_nothing) {
  const char *sketch = "f:0:0\n 1: 1\n 2: g:0\n  1: 1\nk:0:0\n 2: g:0\n  1: 1\n";
  assert_profile_is(
      fit("f:60:30\n 1: 30\n 2: 30 g:30\nk:400:1\n 2: g:400\n  1: 300\n  2: 100\n", sketch, "f"),
      "f:70:30\n 1: 30\n 2: g:40\n  1: 30\n  2: 10\n  !Attributes: 4\n"
      "k:400:1\n 2: g:400\n  1: 300\n  2: 100\n");
}

TEST(a_call_of_unknown_count_stays_unknown) {
  const char *profile = "f:30:30\n 1: 30\ng:300:300\n 1: 300\n";
  assert_profile_is(fit(profile, "f:0:0\n 1: 1\n 2: 1\n 3: g:0\n  1: 1\n", "f"), profile);
}

TEST(flow_sensitive_bits_are_folded_where_samples_move) {
  pm_profile *profile = test_profile("f:9:1\n 2.256: 4 g:4\n 2.512: 5 g:6\ng:30:20\n 1: 20\n 1.256: 10\n");
  profile->kind.is_flow_sensitive = true;
  assert_profile_is(fit_profile(profile, "f:0:0\n 2: g:0\n  1: 1\ng:0:0\n 1: 1\n", NULL),
                    "f:24:1\n 2.256: 4\n 2.512: 5\n 2: g:15\n  1: 15\ng:15:10\n 1: 10\n 1.256: 5\n");
}

TEST(indirect_calls_lose_impossible_targets_and_keep_their_count) {
  assert_profile_is(fit("f:1000:1\n 2: 1000 fits:400 gone:300 retyped:200 declared:99\n 2: vtables gone:1\n",
                        "f:0:0\n 2: 1 *:7\n 3: 1 declared:0\nfits:0:7\nretyped:0:8\n", NULL),
                    "f:1000:1\n 2: 1000 fits:400 declared:99\n");
  assert_int_equal(findings.promotions.count, 1);
  assert_ptr_equal(findings.promotions.items[0].callee, test_name("fits"));
}

TEST(the_preinliner_keeps_hot_contexts_and_merges_the_rest) {
  pm_profile *fitted =
      fit("[f]:5002:1\n 2: 5000 g:5000\n 3: 2 g:2\n[f:2 @ g]:5000:5000\n 1: 5000\n[f:3 @ g]:2:2\n 1: 2\n",
          "f:0:0\n 2: 1 g:0\n 3: 1 g:0\ng:0:0\n 1: 60\n", NULL);
  assert_profile_is(fitted, "f:5002:1\n 3: 2 g:2\n 2: g:5000\n  1: 5000\n  !Attributes: 2\ng:2:2\n 1: 2\n");
  assert_true(fitted->kind.is_preinlined);
  assert_int_equal(findings.preinlined.count, 1);
  assert_int_equal(findings.preinlined.items[0].count, 5000);
}

TEST(callees_are_decided_after_their_contexts_have_joined) {
  pm_buffer text = {0};
  for (int site = 1; site <= 100; site++)
    pm_buffer_format(&text, "[f:%d @ g:2 @ h]:50:50\n 1: 50\n", site);
  pm_buffer_append(&text, "", 1);
  assert_profile_is(fit((const char *)text.data, "f:0:0\n 1: 1\ng:0:0\n 2: 1 h:0\nh:0:0\n 1: 60\n", NULL),
                    "g:5000:0\n 2: h:5000\n  1: 5000\n  !Attributes: 2\n");
  pm_buffer_free(&text);
}

TEST(the_budget_goes_to_the_best_calls_first) {
  fit("[f:2 @ g]:0:90000\n 1: 90000\n[f:3 @ h]:0:99000\n 1: 99000\n",
      "f:0:0\n 2: 1 g:0\n 3: 1 h:0\ng:0:0\n 1: 400\nh:0:0\n 1: 400\n", NULL);
  assert_int_equal(findings.preinlined.count, 1);
  assert_ptr_equal(findings.preinlined.items[0].callee, test_name("h"));
}

TEST(code_that_is_idle_in_a_context_counts_for_less) {
  fit("[f:2 @ g]:0:90000\n 1: 90000\n 2: 0\n[k:2 @ g]:0:90000\n 1: 90000\n 2: 5\n",
      "f:0:0\n 2: 1 g:0\nk:0:0\n 2: 1 g:0\ng:0:0\n 1: 10\n 2: 600\n", NULL);
  assert_int_equal(findings.preinlined.count, 1);
  assert_ptr_equal(findings.preinlined.items[0].root, test_name("f"));
}

/* The sketch with three million more instructions. */
static const char *enlarged(const char *sketch) {
  for (int i = 0; i < 50; i++)
    sketch = pm_arena_format(test_arena(), "%sballast%d:0:0\n 1: 60000\n", sketch, i);
  return sketch;
}

TEST(a_hot_call_that_lost_its_context_is_judged_too) {
  assert_profile_is(fit("[f]:5000:1\n 2: 5000 g:5000\n[g]:5000:5000\n 1: 5000\n",
                        "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 60\n", NULL),
                    "f:5000:1\n 2: g:5000\n  1: 5000\n  !Attributes: 2\ng:0:0\n 1: 0\n");
}

TEST(a_large_program_inlines_larger_callees) {
  const char *profile = "[f:2 @ g]:0:90000\n 1: 90000\n";
  fit(profile, "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 1200\n", NULL);
  assert_int_equal(findings.preinlined.count, 0);
  fit(profile, enlarged("f:0:0\n 2: 1 g:0\ng:0:0\n 1: 1200\n"), NULL);
  assert_int_equal(findings.preinlined.count, 1);
}

TEST(a_flat_profile_is_preinlined_only_in_a_large_program) {
  const char *profile = "f:5200:1\n 2: 5000 g:5000\n 3: 200 g:200\ng:5200:5200\n 1: 5200\n";
  assert_false(fit(profile, "f:0:0\n 2: 1 g:0\n 3: 1 g:0\ng:0:0\n 1: 60\n", NULL)->kind.is_preinlined);
  assert_profile_is(fit(profile, enlarged("f:0:0\n 2: 1 g:0\n 3: 1 g:0\ng:0:0\n 1: 60\n"), NULL),
                    "f:5200:1\n 3: 200 g:200\n 2: g:5000\n  1: 5000\n  !Attributes: 2\ng:200:200\n 1: 200\n");
}

TEST(a_recursion_of_tiny_plain_calls_ends_with_the_budget) {
  fit("[f]:0:1\n 2: 9000000 g:9000000\n"
      "[g]:0:909000000\n 1: 909000000\n 2: 450000000 g:450000000\n 3: 450000000 g:450000000\n",
      "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 1\n 2: 1 g:0\n 3: 1 g:0\n", NULL);
  assert_in_range(findings.preinlined.count, 1, 500);
}

TEST(earlier_decisions_stand_until_the_code_changes) {
  const char *profile =
      "f:5002:1\n 3: 5000 h:5000\n 2: g:2\n  1: 2\n  !Attributes: 2\nh:5000:5000\n 1: 5000\n";
  const char *sketch = "f:0:0\n 2: 1 g:0\n 3: 1 h:0\ng:0:0\n 1: 90\nh:0:0\n 1: 20\n";
  assert_profile_is(fit(profile, sketch, NULL), profile);
  assert_profile_is(fit(profile, sketch, "f"),
                    "f:5002:1\n 2: 2 g:2\n 3: h:5000\n  1: 5000\n  !Attributes: 2\n"
                    "g:2:2\n 1: 2\nh:0:0\n 1: 0\n");
}

TEST(an_earlier_decision_falls_when_the_callee_carries_cold_inlined_code) {
  const char *profile = "f:20:1\n 2: g:20\n  1: 20\n  !Attributes: 2\n";
  assert_profile_is(fit(profile, "f:0:0\n 2: 1 g:0\ng:0:0\n 1: 5\n 2: h:0\n  1: 200\n", NULL),
                    "f:20:1\n 2: 20 g:20\ng:20:20\n 1: 20\n");
}

TEST(deep_recursion_ends_in_the_base) {
  pm_profile *profile = test_profile("[f]:1:1\n 1: 1\n");
  pm_context *leaf = profile->roots.items[0];
  for (int i = 1; i < PM_CONTEXT_DEPTH_LIMIT; i++) {
    leaf = pm_context_add(test_arena(), leaf, (pm_location){2, 0}, leaf->name);
    leaf->total = pm_records_add(test_arena(), &leaf->records, (pm_location){1, 0})->count = 1;
  }
  assert_profile_is(fit_profile(profile, "f:0:0\n 1: 1\n 2: 1 f:0\n", NULL),
                    "f:1000:1000\n 1: 1000\n 2: 999 f:999\n");
}

/* Random programs and profiles of a few functions, whose odd locations are blocks and even ones calls. */
enum { FUNCTION_COUNT = 6, LOCATION_COUNT = 6 };
static uint64_t seed;

static uint32_t below(uint32_t limit) {
  seed = pm_hash_add(seed, 1);
  return (uint32_t)(seed % limit);
}

static const pm_name *callee_at(const pm_name *caller, uint32_t offset) {
  return test_name(
      (char[]){(char)('a' + pm_hash_add(caller->guid, offset + seed % 8 / 7) % FUNCTION_COUNT), 0});
}

static void fill(pm_context *context, unsigned depth, uint32_t largest_count) {
  for (uint32_t offset = 1; offset <= LOCATION_COUNT; offset++) {
    pm_location location = {offset, 0};
    if (offset % 2 == 0 && depth && below(2)) {
      fill(pm_context_add(test_arena(), context, location, callee_at(context->name, offset)), depth - 1,
           largest_count);
    } else if (below(6)) {
      pm_record *record = pm_records_add(test_arena(), &context->records, location);
      record->count = below(largest_count);
      if (offset % 2 == 0)
        pm_record_add(test_arena(), record, callee_at(context->name, offset))->count = record->count;
    }
  }
  context->attributes = below(4) ? 0 : PM_SHOULD_BE_INLINED;
}

static pm_profile *random_profile(pm_profile_kind kind, unsigned depth, uint32_t largest_count) {
  pm_profile *profile = test_profile("a:0:0\n");
  profile->kind = kind;
  for (int i = 0; i < FUNCTION_COUNT; i++)
    if (below(5))
      fill(pm_profile_add(profile, test_name((char[]){(char)('a' + i), 0})), depth, largest_count);
  return profile;
}

static uint64_t count_at(const pm_profile *flat, const pm_name *name, uint32_t offset) {
  const pm_context *function = pm_profile_find(flat, name);
  const pm_record *record = function ? pm_records_find(&function->records, (pm_location){offset, 0}) : NULL;
  return record ? record->count : 0;
}

TEST(every_block_of_every_function_keeps_its_samples) {
  for (unsigned round = 0; round < 600; round++) {
    pm_profile_kind kind = {
        .has_probes = round & 1, .is_context_sensitive = round & 2, .is_preinlined = round & 4};
    pm_profile *profile = random_profile(kind, 4, round & 8 ? 5 : 5000);
    const pm_profile *before = pm_profile_flatten(test_arena(), profile);
    const char *sketch =
        (const char *)test_profile_bytes(random_profile((pm_profile_kind){0}, 2, 12), PM_FORMAT_TEXT).data;
    const pm_profile *after = pm_profile_flatten(test_arena(), fit_profile(profile, sketch, "b"));
    PM_EACH (function, before->roots)
      for (uint32_t offset = 1; offset <= LOCATION_COUNT; offset += 2)
        assert_int_equal(count_at(after, (*function)->name, offset),
                         count_at(before, (*function)->name, offset));
  }
}

static const char *text_of_root(const char *profile, const char *sketch, const char *name) {
  pm_profile *fitted = fit(profile, sketch, NULL);
  fitted->roots.items[0] = pm_profile_find(fitted, test_name(name));
  fitted->roots.count = 1;
  return (const char *)test_profile_bytes(fitted, PM_FORMAT_TEXT).data;
}

TEST(an_edit_to_one_caller_leaves_the_others_alone) {
  const char *profile = "a:3:1\n 2: 3 g:3\nb:3:1\n 2: 3 g:3\ng:0:11\n 1: 11\n 2: 5\n 3: 9\n 4: 2\n";
  const char *both = "a:0:0\n 2: g:0\n  1: 1\nb:0:0\n 2: g:0\n  1: 1\ng:0:0\n";
  assert_string_equal(text_of_root(profile, both, "a"),
                      text_of_root(profile, "a:0:0\n 2: g:0\n  1: 1\nb:0:0\n 2: 1 g:0\ng:0:0\n", "a"));
  assert_string_equal(text_of_root(profile, both, "b"),
                      text_of_root(profile, "a:0:0\n 2: 1 g:0\nb:0:0\n 2: g:0\n  1: 1\ng:0:0\n", "b"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_inlined_body_takes_its_share_of_the_base),
      cmocka_unit_test(shares_reach_every_depth_and_use_up_what_survives_only_inlined),
      cmocka_unit_test(a_kept_context_is_fitted_to_its_callee_s_own_code),
      cmocka_unit_test(contexts_that_will_not_be_inlined_join_their_base),
      cmocka_unit_test(a_call_without_a_base_to_take_from_gets_an_estimate_that_moves_nothing),
      cmocka_unit_test(a_call_of_unknown_count_stays_unknown),
      cmocka_unit_test(flow_sensitive_bits_are_folded_where_samples_move),
      cmocka_unit_test(indirect_calls_lose_impossible_targets_and_keep_their_count),
      cmocka_unit_test(the_preinliner_keeps_hot_contexts_and_merges_the_rest),
      cmocka_unit_test(callees_are_decided_after_their_contexts_have_joined),
      cmocka_unit_test(the_budget_goes_to_the_best_calls_first),
      cmocka_unit_test(code_that_is_idle_in_a_context_counts_for_less),
      cmocka_unit_test(a_hot_call_that_lost_its_context_is_judged_too),
      cmocka_unit_test(a_large_program_inlines_larger_callees),
      cmocka_unit_test(a_flat_profile_is_preinlined_only_in_a_large_program),
      cmocka_unit_test(a_recursion_of_tiny_plain_calls_ends_with_the_budget),
      cmocka_unit_test(earlier_decisions_stand_until_the_code_changes),
      cmocka_unit_test(an_earlier_decision_falls_when_the_callee_carries_cold_inlined_code),
      cmocka_unit_test(deep_recursion_ends_in_the_base),
      cmocka_unit_test(every_block_of_every_function_keeps_its_samples),
      cmocka_unit_test(an_edit_to_one_caller_leaves_the_others_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
