#include <string.h>

#include "profiles.h"
#include "shape/builder.h"
#include "shape/merge.h"
#include "shape/store.h"
#include "testing.h"

/* Block 1 calls `leaf` at 2, and goes on to block `last`. */
static pm_shape *make_shape(uint32_t last) {
  pm_draft draft = {0};
  pm_draft_site *exit = pm_draft_add(test_arena(), &draft, (pm_location){last, 0});
  pm_draft_site *entry = pm_draft_add(test_arena(), &draft, (pm_location){1, 0});
  pm_draft_site *call = pm_draft_add(test_arena(), &draft, (pm_location){2, 0});
  entry->leader = call->leader = entry;
  exit->leader = exit;
  entry->site.fingerprint = 0x80000001;
  pm_draft_site_call(call, PM_SITE_DIRECT_CALL, test_name("leaf"));
  pm_draft_site_position(entry, -3, 7);
  pm_draft_site_position(exit, 9, 1);
  PM_PUSH(test_arena(), draft.edges, (pm_draft_edge){entry, exit});
  pm_shape *shape = pm_draft_finish(test_arena(), &draft, test_name("work"));
  shape->checksum = 0x1122334455667788;
  shape->file = test_name("folder/work.c");
  shape->line = 40;
  return shape;
}

static pm_buffer store(void) {
  pm_shapes shapes = {.has_probes = true};
  PM_PUSH(test_arena(), shapes.list, make_shape(5));
  pm_buffer buffer = {0};
  pm_shapes_write(&shapes, &buffer);
  return buffer;
}

static void assert_holds_the_shape(pm_bytes bytes) {
  pm_shapes shapes = {0};
  pm_error error;
  assert_true(pm_shapes_read(test_arena(), test_names(), bytes, &shapes, &error));
  assert_true(shapes.has_probes);
  assert_int_equal(shapes.list.count, 1);
  const pm_shape *got = shapes.list.items[0], *expected = make_shape(5);
  assert_ptr_equal(got->name, expected->name);
  assert_true(got->checksum == expected->checksum && got->line == expected->line);
  assert_string_equal(got->file->text, "work.c");
  assert_int_equal(got->sites.count, 3);
  for (uint32_t i = 0; i < got->sites.count; i++) {
    const pm_site *a = &got->sites.items[i], *b = &expected->sites.items[i];
    assert_true(pm_location_equal(a->location, b->location) && a->kind == b->kind && a->callee == b->callee);
    assert_true(a->line == b->line && a->column == b->column && a->fingerprint == b->fingerprint &&
                a->leader == b->leader);
  }
  assert_int_equal(got->edges.count, 1);
  assert_memory_equal(got->edges.items, expected->edges.items, sizeof(pm_edge));
}

static void assert_refused(pm_bytes bytes, const char *cause) {
  pm_shapes shapes = {0};
  pm_error error;
  assert_false(pm_shapes_read(test_arena(), test_names(), bytes, &shapes, &error));
  assert_non_null(strstr(error.message, cause));
}

TEST(shapes_come_back_as_they_were_stored) {
  pm_buffer buffer = store();
  assert_holds_the_shape(pm_buffer_bytes(&buffer));
  pm_buffer_free(&buffer);
}

TEST(identities_come_back_as_they_were_stored) {
  pm_shapes shapes = {.has_probes = true}, read = {0};
  PM_PUSH(test_arena(), shapes.binaries, (pm_binary){"app", true, true});
  PM_PUSH(test_arena(), shapes.binaries, (pm_binary){"libwork.so", true, false});
  for (uint32_t binary = 0; binary < 2; binary++) {
    pm_shape *shape = make_shape(5);
    shape->binary = binary;
    shape->is_minimal = binary;
    shape->is_only_inlined = !binary;
    shape->fold = 7 * binary;
    shape->label = binary ? test_name("label") : NULL;
    PM_PUSH(test_arena(), shape->other_calls, (pm_other_call){{2, 0}, test_name("second")});
    PM_PUSH(test_arena(), shapes.list, shape);
  }
  pm_buffer buffer = {0};
  pm_error error;
  pm_shapes_write(&shapes, &buffer);
  assert_true(pm_shapes_read(test_arena(), test_names(), pm_buffer_bytes(&buffer), &read, &error));
  assert_true(read.list.count == 2 && read.binaries.count == 2);
  for (uint32_t i = 0; i < 2; i++) {
    const pm_shape *got = read.list.items[i], *expected = shapes.list.items[i];
    assert_string_equal(read.binaries.items[i].name, shapes.binaries.items[i].name);
    assert_true(read.binaries.items[i].has_identities && read.binaries.items[i].knows_folds == !i);
    assert_true(got->binary == i && got->fold == expected->fold && got->label == expected->label);
    assert_true(got->is_minimal == i && got->is_only_inlined == !i);
    assert_true(pm_shape_calls(got, (pm_location){2, 0}, test_name("second")));
  }
  pm_buffer_free(&buffer);
}

TEST(format_1_stays_readable) {
  static const uint8_t stored[] = {
      0x70, 0x72, 0x6f, 0x66, 0x6d, 0x65, 0x6e, 0x64, 0x20, 0x73, 0x68, 0x61, 0x70, 0x65, 0x73, 0x00,
      0x0d, 0x0a, 0x01, 0x4b, 0x28, 0xb5, 0x2f, 0xfd, 0x24, 0x3e, 0xf1, 0x01, 0x00, 0x11, 0x04, 0x77,
      0x6f, 0x72, 0x6b, 0x06, 0x77, 0x6f, 0x72, 0x6b, 0x2e, 0x63, 0x04, 0x6c, 0x65, 0x61, 0x66, 0x04,
      0x01, 0x28, 0x03, 0x01, 0x08, 0x88, 0x77, 0x66, 0x55, 0x44, 0x33, 0x22, 0x11, 0x03, 0x00, 0x00,
      0x00, 0x03, 0x01, 0x01, 0x03, 0x04, 0x01, 0x28, 0x45, 0x20, 0x03, 0x7d, 0x00, 0x0c, 0x03, 0x07,
      0x00, 0x01, 0x05, 0x81, 0x80, 0x80, 0x80, 0x08, 0x02, 0x00, 0x02, 0xca, 0x7e, 0x46, 0x53,
  };
  assert_holds_the_shape((pm_bytes){stored, sizeof stored});
}

TEST(damage_is_refused_wherever_it_is) {
  enum { VERSION_AT = 18 };
  pm_buffer buffer = store();
  for (size_t size = 0; size < buffer.size; size++)
    assert_refused((pm_bytes){buffer.data, size}, "damaged");
  buffer.data[buffer.size - 8] ^= 1;
  assert_refused(pm_buffer_bytes(&buffer), "damaged");
  buffer.data[VERSION_AT]++;
  assert_refused(pm_buffer_bytes(&buffer), "upgrade profmend");
  buffer.data[VERSION_AT - 2] = '\n';
  assert_refused(pm_buffer_bytes(&buffer), "line-ending");
  pm_buffer_free(&buffer);
}

TEST(copies_add_the_sites_that_the_fullest_lacks) {
  pm_shape_list copies = {0};
  PM_PUSH(test_arena(), copies, make_shape(5));
  PM_PUSH(test_arena(), copies, make_shape(3));
  const pm_shape *merged = pm_shape_merge(test_arena(), &copies);
  assert_int_equal(merged->sites.count, 4);
  assert_int_equal(pm_shape_find(merged, (pm_location){5, 0}), 3);
  assert_int_equal(merged->sites.items[3].leader, 3);
  static const pm_edge edges[] = {{0, 2}, {0, 3}};
  assert_int_equal(merged->edges.count, 2);
  assert_memory_equal(merged->edges.items, edges, sizeof edges);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(shapes_come_back_as_they_were_stored),
      cmocka_unit_test(identities_come_back_as_they_were_stored),
      cmocka_unit_test(format_1_stays_readable),
      cmocka_unit_test(damage_is_refused_wherever_it_is),
      cmocka_unit_test(copies_add_the_sites_that_the_fullest_lacks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
