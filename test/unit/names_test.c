#include <string.h>

#include "names/demangle.h"
#include "names/structure.h"
#include "profiles.h"
#include "testing.h"

static const pm_name_structure *analyse(const char *symbol) {
  return pm_name_analyse(test_arena(), test_arena(), test_name(symbol));
}

/* The first key under which two symbols are the same; PM_KEY_COUNT if none. */
static int first_shared_key(const char *a, const char *b) {
  int key = 0;
  while (key < PM_KEY_COUNT && analyse(a)->keys[key] != analyse(b)->keys[key])
    key++;
  return key;
}

TEST(guids_are_llvm_s) {
  assert_true(test_name("main")->guid == 15822663052811949562U);
}

TEST(a_hashed_name_gets_its_text_when_that_turns_up) {
  const pm_name *hashed = pm_names_intern_guid(test_names(), pm_guid("late", 4));
  assert_null(hashed->text);
  assert_ptr_equal(test_name("late"), hashed);
  assert_string_equal(hashed->text, "late");
}

TEST(tags_and_suffixes_do_not_count) {
  static const char *const pairs[][2] = {
      {"_ZN3lib2v81fEi", "_ZN3lib3v101fEi"},
      {"_ZN3lib1fEi", "_ZN3lib11abi_v3_11_21fEi"},
      {"_ZNSt3__11fEi", "_ZNSt7__cxx111fEi"},
      {"_Z1fi", "_Z1fB5cxx11i"},
      {"_ZL1fi.__uniq.123", "_ZN12_GLOBAL__N_11fEi.__uniq.456"},
      {"_ZZ1fvENK3$_0clEi", "_ZZ1fvENK4$_12clEi"},
      {"_ZZ1fvENKUliE_clEi", "_ZZ1fvENKUliE3_clEi"},
      {"_ZN4core3ptr16drop$LT$a..b$GT$17h0123456789abcdefE",
       "_ZN4core3ptr16drop$LT$a..b$GT$17hfedcba9876543210E"},
      {"f.avx2.0", "f.avx2.1"},
      {"f.omp_outlined", "f.omp_outlined.3"},
      {"_Z1fi.cold.1", "_Z1fi.cold.2"},
  };
  for (size_t i = 0; i < PM_LENGTH(pairs); i++)
    if (first_shared_key(pairs[i][0], pairs[i][1]) != PM_KEY_WHOLE)
      fail_msg("%s and %s differ", pairs[i][0], pairs[i][1]);
}

TEST(each_key_leaves_out_more) {
  assert_int_equal(first_shared_key("_Z1fi.resume", "_Z1fi.destroy"), PM_KEY_BASE);
  assert_int_equal(first_shared_key("f.avx2.0", "f.avx512f.0"), PM_KEY_BASE);
  assert_int_equal(first_shared_key("_ZN1A1fEi", "_ZNK1A1fEl"), PM_KEY_WITHOUT_PARAMETERS);
  assert_int_equal(first_shared_key("_ZL4leafi.__uniq.1", "leaf"), PM_KEY_WITHOUT_PARAMETERS);
  assert_int_equal(first_shared_key("_ZN1AIiE1fEi", "_ZN1AIlE1fEi"), PM_KEY_WITHOUT_TEMPLATES);
  assert_int_equal(first_shared_key("_ZN1AIiE1fEi", "_ZN1AIlE1fEl"), PM_KEY_PATH);
  assert_int_equal(first_shared_key("_ZN4utf81fEi", "_ZN5utf161fEi"), PM_KEY_BASE);
  assert_int_equal(first_shared_key("u_strlen_72", "u_strlen_74"), PM_KEY_STEM);
  assert_int_equal(first_shared_key("_ZN1AltERKS_", "_ZN1AlsERKS_"), PM_KEY_COUNT);
  assert_int_equal(first_shared_key("_ZN1AC2Ev", "_ZN1AD2Ev"), PM_KEY_COUNT);
}

TEST(a_vtable_has_the_scope_of_its_methods) {
  assert_true(analyse("_ZTVN3lib2v81AIiEE")->scope == analyse("_ZN3lib2v91AIiE1fEv")->scope);
  assert_false(analyse("_ZTVN3lib2v81AIiEE")->scope == analyse("_ZN3lib2v91AIlE1fEv")->scope);
}

TEST(names_that_libiberty_cannot_read_whole_keep_their_start) {
  const pm_name *name = test_name("_ZN1A4callIiTnN6TraitsIT_E4typeELi0EEEvi");
  assert_string_equal(pm_name_display(test_arena(), name), "A::call<int>");
}

TEST(a_name_that_expands_exponentially_is_cut_short) {
  const char *symbol = "_Z1f1AIiiE";
  for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
    symbol = pm_arena_format(test_arena(), "%sS_IS%c_S%c_E", symbol, *digit, *digit);
  assert_in_range(strlen(pm_name_display(test_arena(), test_name(symbol))), 10000, 40000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(guids_are_llvm_s),
      cmocka_unit_test(a_hashed_name_gets_its_text_when_that_turns_up),
      cmocka_unit_test(tags_and_suffixes_do_not_count),
      cmocka_unit_test(each_key_leaves_out_more),
      cmocka_unit_test(a_vtable_has_the_scope_of_its_methods),
      cmocka_unit_test(names_that_libiberty_cannot_read_whole_keep_their_start),
      cmocka_unit_test(a_name_that_expands_exponentially_is_cut_short),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
