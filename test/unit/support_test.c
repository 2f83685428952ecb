#include "support/bytes.h"
#include "support/count.h"
#include "support/map.h"
#include "support/vector.h"
#include "testing.h"

TEST(vectors_keep_their_items_as_they_grow) {
  PM_VECTOR(int) numbers = {0};
  for (int i = 0; i < 100000; i++)
    PM_PUSH(test_arena(), numbers, i);
  *PM_INSERT(test_arena(), numbers, 1) = -1;
  assert_int_equal(numbers.count, 100001);
  assert_int_equal(numbers.items[1], -1);
  assert_int_equal(numbers.items[100000], 99999);
}

TEST(maps_hold_any_key) {
  static char values[5000];
  pm_map map = {0};
  for (uint64_t i = 0; i < sizeof values; i++)
    *pm_map_slot(test_arena(), &map, i << 40) = &values[i];
  for (uint64_t i = 0; i < sizeof values; i++)
    assert_ptr_equal(pm_map_get(&map, i << 40), &values[i]);
  assert_null(pm_map_get(&map, 1));
}

TEST(numbers_survive_writing_and_reading) {
  pm_buffer buffer = {0};
  pm_buffer_uleb(&buffer, UINT64_MAX);
  pm_buffer_sleb(&buffer, -65);
  pm_buffer_sleb(&buffer, INT64_MIN);
  pm_buffer_u64(&buffer, 0x0102030405060708);
  pm_cursor cursor = pm_cursor_over(pm_buffer_bytes(&buffer));
  assert_true(pm_cursor_uleb(&cursor) == UINT64_MAX);
  assert_true(pm_cursor_sleb(&cursor) == -65);
  assert_true(pm_cursor_sleb(&cursor) == INT64_MIN);
  assert_true(pm_cursor_u64(&cursor) == 0x0102030405060708);
  assert_false(cursor.failed);
  pm_cursor_uleb(&cursor);
  assert_true(cursor.failed);
  pm_buffer_free(&buffer);
}

TEST(counts_saturate) {
  assert_true(pm_count_add(UINT64_MAX - 1, 5) == UINT64_MAX);
  assert_true(pm_count_subtract(3, 5) == 0);
  assert_true(pm_count_scale(UINT64_MAX / 2, 4.0) == UINT64_MAX);
  assert_true(pm_count_scale(UINT64_MAX - 7, 1.0) == UINT64_MAX - 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(vectors_keep_their_items_as_they_grow),
      cmocka_unit_test(maps_hold_any_key),
      cmocka_unit_test(numbers_survive_writing_and_reading),
      cmocka_unit_test(counts_saturate),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
