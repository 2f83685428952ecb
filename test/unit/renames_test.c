#include <string.h>

#include "profiles.h"
#include "report/words.h"
#include "sketch.h"
#include "stage/renames.h"
#include "testing.h"

static pm_error error;
static pm_rename_reader reader;

/* The renames as "old=new" words, or NULL if the text is refused. */
static const char *read_renames(const char *text) {
  const pm_profile *profile = test_profile("name:1:0\n 1: 1\n"
                                           "_Z4openi:1:0\n 1: 1\n 2: _ZN1PptEv:1\n  1: 1\n"
                                           "_Z4openPKc:1:0\n 1: 1\n"
                                           "_ZZ4mainENKUlvE_clEv:1:0\n 1: 1\n");
  const pm_program *program =
      test_program_from_sketch(test_profile("label:0:0\n 1: 1\n_Z5startil:0:0\n 1: 1\n"));
  reader = pm_rename_reader_new(test_arena(), profile, program);
  if (!pm_rename_reader_add(&reader, "f", (pm_bytes){(const uint8_t *)text, strlen(text)}, &error))
    return NULL;
  const char *words = "";
  PM_EACH (rename, reader.renames)
    words = pm_arena_format(test_arena(), "%s%s%s=%s", words, *words ? " " : "", rename->old_name->text,
                            rename->new_name ? rename->new_name->text : "");
  return words;
}

TEST(a_pair_may_be_typed_in_many_ways) {
  static const char *const ways[] = {"name label", "name -> label\n", "name->label",
                                     "\xef\xbb\xbf name\tlabel \r\n\r\n",
                                     "# old, new\rname  ->  label # since 2.0\r"};
  for (size_t i = 0; i < PM_LENGTH(ways); i++)
    assert_string_equal(read_renames(ways[i]), "name=label");
}

TEST(functions_may_be_named_as_in_the_source) {
  assert_string_equal(read_renames("open(char const*) -> start"), "_Z4openPKc=_Z5startil");
  assert_string_equal(read_renames("P::operator-> -> start(int, long)"), "_ZN1PptEv=_Z5startil");
  assert_string_equal(read_renames("main::{lambda()#1}::operator() -> -"), "_ZZ4mainENKUlvE_clEv=");
}

TEST(a_name_that_is_not_there_is_a_warning_and_forbids_nothing) {
  assert_string_equal(read_renames("\nname -> lable\n"), "");
  assert_int_equal(reader.warnings.count, 1);
  assert_non_null(strstr(reader.warnings.items[0], "f:2: the program has no function 'lable'"));
}

TEST(doubtful_lines_are_refused_with_their_place) {
  assert_null(read_renames("open -> start"));
  assert_non_null(strstr(error.message, "f:1: 'open' names 2 functions of the profile"));
  static const char *const lines[] = {"\nname",     "\nname,label", "\nname ->",
                                      "\n-> label", "\na b c",      "\na -> b -> c"};
  for (size_t i = 0; i < PM_LENGTH(lines); i++) {
    assert_null(read_renames(lines[i]));
    assert_non_null(strstr(error.message, "f:2: expected 'OLD -> NEW'"));
  }
}

TEST(text_is_kept_and_controls_are_spelled_out) {
  assert_string_equal(pm_printable(test_arena(), "gr\xc3\xb6\xc3\x9f"
                                                 "e<\"&>"),
                      "gr\xc3\xb6\xc3\x9f"
                      "e<\"&>");
  assert_string_equal(pm_printable(test_arena(), "\n\x7f\xc2\x9b\xe2\x80\xa8!"),
                      "\\x0a\\x7f\\xc2\\x9b\\xe2\\x80\\xa8!");
  assert_string_equal(pm_printable(test_arena(), "\xf6!"), "\\xf6!");
  assert_string_equal(pm_shortened(test_arena(), "a\xc3\xb6xyzzy", 5), "a...");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pair_may_be_typed_in_many_ways),
      cmocka_unit_test(functions_may_be_named_as_in_the_source),
      cmocka_unit_test(a_name_that_is_not_there_is_a_warning_and_forbids_nothing),
      cmocka_unit_test(doubtful_lines_are_refused_with_their_place),
      cmocka_unit_test(text_is_kept_and_controls_are_spelled_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
