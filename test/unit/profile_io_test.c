#include <string.h>

#include "profile/formats.h"
#include "profiles.h"
#include "testing.h"

static const char nested[] = "serve:9100:12\n"
                             " 1: 12\n"
                             " 3.2: 700 parse:400 operator new:300\n"
                             " 3.2: vtables _ZTV4Http:400\n"
                             " 4: ns::pad<char *>:890\n"
                             "  1: 90\n"
                             "  3: mix:800\n"
                             "   1: 800\n"
                             "   !CFGChecksum: 3\n"
                             "   !Attributes: 2\n"
                             "  !CFGChecksum: 2\n"
                             " !CFGChecksum: 18446744073709551615\n"
                             "parse:400:400\n"
                             " 1: 400\n"
                             " !Flat\n"
                             " !CFGChecksum: 4\n";

static const char contexts[] = "[start:7.1 @ serve:2 @ a::b]:300:30\n"
                               " 1: 300\n"
                               " !Attributes: 1\n"
                               "[serve]:12:1\n"
                               " 1: 12 a::b:4\n";

static pm_profile *parse(pm_bytes bytes, pm_error *error) {
  pm_names *names = PM_NEW(test_arena(), pm_names, 1);
  names->arena = test_arena();
  return pm_profile_parse(test_arena(), names, bytes, error);
}

static const char *text_of(const pm_profile *profile) {
  assert_non_null(profile);
  return (const char *)test_profile_bytes(profile, PM_FORMAT_TEXT).data;
}

static void assert_bytes_refused(pm_bytes bytes, const char *cause) {
  pm_error error = {{0}};
  assert_null(parse(bytes, &error));
  if (!strstr(error.message, cause))
    fail_msg("'%s' lacks '%s'", error.message, cause);
}

static void assert_refused(const char *text, const char *cause) {
  assert_bytes_refused((pm_bytes){(const uint8_t *)text, strlen(text)}, cause);
}

TEST(every_format_keeps_everything) {
  const char *texts[] = {nested, contexts};
  for (size_t i = 0; i < PM_LENGTH(texts); i++)
    for (pm_profile_format format = 0; format <= PM_FORMAT_COMPRESSED_EXTBINARY; format++)
      assert_string_equal(text_of(parse(test_profile_bytes(test_profile(texts[i]), format), &(pm_error){0})),
                          texts[i]);
}

TEST(the_kind_follows_from_the_text) {
  pm_profile_kind kind = test_profile(nested)->kind;
  assert_true(kind.has_probes && kind.is_preinlined && !kind.is_context_sensitive);
  kind = test_profile(contexts)->kind;
  assert_true(!kind.has_probes && !kind.is_preinlined && kind.is_context_sensitive);
}

TEST(extbinary_keeps_flags_and_symbols) {
  pm_profile *profile = test_profile(contexts);
  profile->kind.is_flow_sensitive = profile->kind.is_partial = profile->kind.has_unique_names = true;
  const char *symbols[] = {"z", "a", "z"};
  for (size_t i = 0; i < PM_LENGTH(symbols); i++)
    PM_PUSH(test_arena(), profile->symbols, test_name(symbols[i]));
  const pm_profile *read = parse(test_profile_bytes(profile, PM_FORMAT_EXTBINARY), &(pm_error){0});
  assert_memory_equal(&read->kind, &profile->kind, sizeof read->kind);
  assert_int_equal(read->symbols.count, 2);
  assert_string_equal(read->symbols.items[0]->text, "a");
  assert_int_equal(read->summary.total, 312);
}

TEST(md5_names_survive_text) {
  pm_profile *profile = test_profile("main:5:1\n 1: 2 main:2\n 2: main:3\n  1: 3\n");
  profile->kind.has_md5_names = true;
  pm_bytes hashed = test_profile_bytes(profile, PM_FORMAT_EXTBINARY);
  const char *text = text_of(parse(hashed, &(pm_error){0}));
  assert_string_equal(
      text, "15822663052811949562:5:1\n 1: 2 15822663052811949562:2\n 2: 15822663052811949562:3\n  1: 3\n");
  pm_bytes again = test_profile_bytes(test_profile(text), PM_FORMAT_EXTBINARY);
  assert_int_equal(again.size, hashed.size);
  assert_memory_equal(again.data, hashed.data, hashed.size);
}

TEST(files_as_people_save_them_read_like_clean_ones) {
  const char *clean = "f:9:1\n 1: 4 g:2\n 2: g:5\n  1: 5\n 3: 0\n";
  const char *variants[] = {
      "\357\273\277f:9:1\r\n 1: 4 g:2\r\n 2: g:5\r\n  1: 5\r\n 3: 0",
      "f:9:1\r 1: 4 g:2\r 2: g:5\r  1: 5\r 3: 0\r",
      "\n# note\nf:9:1 \n\n 1:  4  g:2\t\n  # note\n 2: g:5\n \n  1: 5\n 3:0\n\n",
      "f:9:1\n\t1: 4 g:2\n\t2: g:5\n\t\t1: 5\n\t3: 0\n",
      "f:9:1\n    1: 4 g:2\n    2: g:5\n        1: 5\n    3: 0\n",
  };
  for (size_t i = 0; i < PM_LENGTH(variants); i++)
    assert_profile_is(test_profile(variants[i]), clean);
}

TEST(repeats_add_up_in_any_order_and_saturate) {
  pm_profile *profile = test_profile("f:1:1\n 9: 18446744073709551615\n 2: g:1\n  1: 1\n 1: 1 b:1 a:1 b:1\n"
                                     "f:2:2\n 2: g:2\n  1: 2\n 1: 2 a:5\n 9: 1\n");
  assert_string_equal(text_of(profile), "f:3:3\n 1: 3 a:6 b:2\n 9: 18446744073709551615\n 2: g:3\n  1: 3\n");
}

TEST(bad_text_is_refused_with_line_and_cause) {
  const char *cases[][2] = {
      {"", "empty"},
      {"# nothing\n", "empty"},
      {"f:1\n", "line 1: 'f:1': expected NAME:TOTAL:HEAD"},
      {" 1: 2\n", "before any function"},
      {"f:1:1\n\n 1 2\n", "line 3: ' 1 2': expected ':'"},
      {"f:1:1\n 1: -2\n", "whole count"},
      {"f:1:1\n 1: 1,000 g:5\n", "whole count"},
      {"f:1:1\n 1: 18446744073709551616\n", "64 bits"},
      {"f:1:1\n 1: 2 g\n", "NAME:COUNT"},
      {"f:1:1\n 65536: 2\n", "limit of 65535"},
      {"f:1:1\n !Checksum: 2\n", "expected !CFGChecksum"},
      {"f:1:1\n[g]:1:1\n", "line 2: '[g]:1:1': a profile cannot mix"},
      {"[f @ g]:1:1\n", "expected a context"},
      {"[f:1 @ g:1:1\n", "closing"},
      {"\xfflprofi\x81", "instrumentation"},
      {"PERFILE2", "record --from"},
      {"adcg*704", "gcov"},
      {"\377\376f", "UTF-8"},
  };
  for (size_t i = 0; i < PM_LENGTH(cases); i++)
    assert_refused(cases[i][0], cases[i][1]);
  assert_bytes_refused((pm_bytes){(const uint8_t *)"f\0:\0x\0", 6}, "zero byte");
}

static const char *chain(unsigned depth, bool as_frames) {
  pm_buffer text = {0};
  pm_buffer_text(&text, as_frames ? "[" : "f:1:1\n");
  for (unsigned i = 1; i < depth; i++)
    pm_buffer_format(&text, "%*s%s", as_frames ? 0 : (int)i, "", as_frames ? "f:1 @ " : "1: f:1\n");
  pm_buffer_text(&text, as_frames ? "f]:1:1\n" : "");
  const char *copy = pm_arena_copy(test_arena(), text.data, text.size);
  pm_buffer_free(&text);
  return copy;
}

TEST(depth_is_limited_in_every_format) {
  for (int as_frames = 0; as_frames < 2; as_frames++) {
    pm_profile *deepest = test_profile(chain(PM_CONTEXT_DEPTH_LIMIT, as_frames));
    assert_non_null(parse(test_profile_bytes(deepest, PM_FORMAT_EXTBINARY), &(pm_error){0}));
    assert_refused(chain(PM_CONTEXT_DEPTH_LIMIT + 1, as_frames), "limit of 1000");
  }
  pm_profile *profile = test_profile("f:1:1\n");
  pm_context *leaf = profile->roots.items[0];
  for (int i = 0; i < PM_CONTEXT_DEPTH_LIMIT; i++)
    leaf = pm_context_add(test_arena(), leaf, (pm_location){1, 0}, leaf->name);
  assert_bytes_refused(test_profile_bytes(profile, PM_FORMAT_EXTBINARY), "limit of 1000");
}

TEST(every_truncation_of_extbinary_is_refused) {
  pm_bytes whole = test_profile_bytes(test_profile(nested), PM_FORMAT_COMPRESSED_EXTBINARY);
  for (size_t size = 9; size < whole.size; size++)
    assert_bytes_refused((pm_bytes){whole.data, size}, "truncated");
}

static void assert_section_refused(uint64_t flags, uint64_t unpacked_size, const char *cause) {
  pm_buffer file = {0}, section = {0};
  pm_buffer_uleb(&section, unpacked_size);
  pm_buffer_sized(&section, (pm_bytes){(const uint8_t *)"junk", 4});
  pm_buffer_uleb(&file, PM_BINARY_MAGIC | PM_BINARY_EXTENDED);
  pm_buffer_uleb(&file, PM_BINARY_VERSION);
  const uint64_t table[] = {1, PM_SECTION_PROFILES, flags, 50, section.size};
  for (size_t i = 0; i < PM_LENGTH(table); i++)
    pm_buffer_u64(&file, table[i]);
  pm_buffer_append(&file, section.data, section.size);
  assert_bytes_refused(pm_buffer_bytes(&file), cause);
  pm_buffer_free(&file);
  pm_buffer_free(&section);
}

TEST(bad_sections_are_refused_with_offset_and_cause) {
  assert_section_refused(0, 1, "offset 52: a name's index");
  assert_section_refused(PM_SECTION_COMPRESSED, 10, "compressed data is damaged");
  assert_section_refused(4, 10, "unknown flags 0x4;");
  assert_section_refused((uint64_t)1 << 40 | PM_SECTION_COMPRESSED, 10, "unknown flags 0x10000000000;");
  assert_section_refused(PM_SECTION_COMPRESSED, 1 << 30, "too short for its stated size");
  assert_section_refused(PM_SECTION_COMPRESSED, PM_PROFILE_UNPACKED_LIMIT + 1, "limit of 2 GiB");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_format_keeps_everything),
      cmocka_unit_test(the_kind_follows_from_the_text),
      cmocka_unit_test(extbinary_keeps_flags_and_symbols),
      cmocka_unit_test(md5_names_survive_text),
      cmocka_unit_test(files_as_people_save_them_read_like_clean_ones),
      cmocka_unit_test(repeats_add_up_in_any_order_and_saturate),
      cmocka_unit_test(bad_text_is_refused_with_line_and_cause),
      cmocka_unit_test(depth_is_limited_in_every_format),
      cmocka_unit_test(every_truncation_of_extbinary_is_refused),
      cmocka_unit_test(bad_sections_are_refused_with_offset_and_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
