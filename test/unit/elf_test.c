#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elf/old_shapes.h"
#include "elf/probes.h"
#include "profmend/input.h"
#include "support/file.h"
#include "testing.h"

static profmend_input *open_bytes(pm_bytes bytes, pm_error *error) {
  int descriptor = memfd_create("archive", 0);
  assert_true(descriptor >= 0 && pm_descriptor_write(descriptor, bytes));
  profmend_input *input =
      profmend_input_open(pm_arena_format(test_arena(), "/proc/self/fd/%d", descriptor), error);
  close(descriptor);
  return input;
}

static void add_member(pm_buffer *archive, const char *name, const char *contents) {
  pm_buffer_format(archive, "%-48s%-10zu`\n%s%s", name, strlen(contents), contents,
                   strlen(contents) % 2 ? "\n" : "");
}

static pm_buffer make_archive(void) {
  pm_buffer archive = {0};
  pm_buffer_text(&archive, "!<arch>\n");
  add_member(&archive, "/", "index");
  add_member(&archive, "//", "other.o/\na long name with spaces.o/\n");
  add_member(&archive, "short.o/", "odd");
  add_member(&archive, "/9", "BC\xc0\xde");
  add_member(&archive, "#1/5", "bsd.obytes");
  return archive;
}

TEST(archives_have_three_kinds_of_name) {
  pm_buffer archive = make_archive();
  pm_error error;
  profmend_input *input = open_bytes(pm_buffer_bytes(&archive), &error);
  assert_non_null(input);
  assert_int_equal(input->member_count, 3);
  const char *const expected[][2] = {
      {"short.o", "odd"}, {"a long name with spaces.o", "BC\xc0\xde"}, {"bsd.o", "bytes"}};
  for (size_t i = 0; i < PM_LENGTH(expected); i++) {
    const profmend_member *member = &input->members[i];
    assert_string_equal(member->name, expected[i][0]);
    assert_int_equal(member->bytes.size, strlen(expected[i][1]));
    assert_memory_equal(member->bytes.data, expected[i][1], member->bytes.size);
    assert_memory_equal(archive.data + member->offset, expected[i][1], member->bytes.size);
    assert_int_equal(profmend_object_bitcode(member->bytes).size, i == 1 ? 4 : 0);
  }
  profmend_input_close(input);
  pm_buffer_free(&archive);
}

TEST(an_archive_that_is_cut_short_is_refused) {
  pm_buffer archive = make_archive();
  for (size_t lost = 1; lost < 70; lost++) {
    pm_error error;
    assert_null(open_bytes((pm_bytes){archive.data, archive.size - lost}, &error));
    assert_non_null(strstr(error.message, "damaged archive"));
  }
  pm_buffer_free(&archive);
}

static uint64_t guid(const char *name) {
  return pm_guid(name, strlen(name));
}

static void add_descriptor(pm_buffer *out, const char *name, uint64_t checksum) {
  pm_buffer_u64(out, guid(name));
  pm_buffer_u64(out, checksum);
  pm_buffer_sized(out, (pm_bytes){(const uint8_t *)name, strlen(name)});
}

static void add_node(pm_buffer *out, const char *name, unsigned probes, unsigned children) {
  pm_buffer_u64(out, guid(name));
  pm_buffer_uleb(out, probes);
  pm_buffer_uleb(out, children);
}

static void add_probe(pm_buffer *out, uint8_t id, uint8_t type) {
  pm_buffer_append(out, (const uint8_t[]){id, 0x80 | type, 4}, 3);
}

static bool read_probes(pm_buffer *probes, pm_shapes *shapes, pm_error *error) {
  pm_buffer descriptors = {0};
  add_descriptor(&descriptors, "outer", 11);
  add_descriptor(&descriptors, "unused", 22);
  add_descriptor(&descriptors, "inner", 33);
  pm_names names = {.arena = test_arena()};
  bool ok = pm_probes_read(test_arena(), &names, pm_buffer_bytes(&descriptors), pm_buffer_bytes(probes),
                           shapes, error);
  pm_buffer_free(&descriptors);
  pm_buffer_free(probes);
  return ok;
}

TEST(an_inlined_body_leaves_a_call_and_adds_to_its_own_shape) {
  pm_buffer probes = {0};
  add_node(&probes, "outer", 2, 1);
  add_probe(&probes, 3, 1);
  add_probe(&probes, 1, 0);
  pm_buffer_uleb(&probes, 2);
  add_node(&probes, "inner", 1, 0);
  add_probe(&probes, 5, 0);
  add_node(&probes, "inner", 1, 0);
  add_probe(&probes, 1, 0);

  pm_shapes shapes = {0};
  pm_error error;
  assert_true(read_probes(&probes, &shapes, &error));
  assert_int_equal(shapes.list.count, 2);
  const pm_shape *outer = shapes.list.items[0], *inner = shapes.list.items[1];
  assert_int_equal(outer->checksum, 11);
  assert_int_equal(outer->sites.count, 3);
  assert_int_equal(outer->sites.items[0].kind, PM_SITE_BLOCK);
  assert_ptr_equal(outer->sites.items[1].callee, inner->name);
  assert_int_equal(outer->sites.items[2].kind, PM_SITE_INDIRECT_CALL);
  assert_int_equal(outer->sites.items[2].leader, PM_NO_SITE);
  assert_int_equal(inner->sites.count, 2);
}

TEST(endless_inlining_is_refused) {
  pm_buffer probes = {0};
  for (int depth = 0; depth < 100 * PM_PROBE_DEPTH_LIMIT; depth++) {
    add_node(&probes, "outer", 0, 1);
    pm_buffer_uleb(&probes, 1);
  }
  pm_error error;
  assert_false(read_probes(&probes, &(pm_shapes){0}, &error));
  assert_non_null(strstr(error.message, "limit"));
}

TEST(a_file_of_another_kind_has_no_shapes) {
  pm_names names = {.arena = test_arena()};
  pm_error error;
  assert_false(pm_old_shapes_load(test_arena(), &names, "/proc/self/status", &(pm_shapes){0}, &error));
  assert_non_null(strstr(error.message, "/proc/self/status: neither an ELF binary"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(archives_have_three_kinds_of_name),
      cmocka_unit_test(an_archive_that_is_cut_short_is_refused),
      cmocka_unit_test(an_inlined_body_leaves_a_call_and_adds_to_its_own_shape),
      cmocka_unit_test(endless_inlining_is_refused),
      cmocka_unit_test(a_file_of_another_kind_has_no_shapes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
