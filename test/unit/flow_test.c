#include "ir/flow.h"

#include "testing.h"

static const double unknown = -1;

/* Each list ends where its array does. A block's term is its sum's index, or -1 for none. */
#define SOLVE(edges, sum_of_block, sums) \
  solve(edges, PM_LENGTH(edges), sum_of_block, PM_LENGTH(sum_of_block), sums, PM_LENGTH(sums))

static double *solve(const pm_edge *edges, size_t edge_count, const int *sum_of_block, uint32_t block_count,
                     const double *sums, size_t sum_count) {
  pm_arena *arena = test_arena();
  pm_flow flow = {.block_count = block_count, .is_unlikely = PM_NEW(arena, bool, block_count)};
  for (size_t i = 0; i < edge_count; i++)
    PM_PUSH(arena, flow.edges, edges[i]);
  for (uint32_t i = 0; i < block_count; i++)
    if (sum_of_block[i] >= 0)
      PM_PUSH(arena, flow.terms, (pm_flow_term){i, (uint32_t)sum_of_block[i]});
  for (size_t i = 0; i < sum_count; i++)
    PM_PUSH(arena, flow.sums, sums[i]);
  return pm_flow_solve(arena, &flow).blocks;
}

static void assert_near(double count, double wanted) {
  assert_float_equal(count, wanted, 0.02 * wanted + 0.5);
}

TEST(a_peeled_iteration_runs_once_for_each_entry) {
  const pm_edge edges[] = {{0, 1}, {1, 2}, {1, 3}, {2, 2}, {2, 3}};
  double *counts = SOLVE(edges, ((int[]){0, 1, 1, 2}), ((double[]){100, 100000, 100}));
  assert_near(counts[1], 100);
  assert_near(counts[2], 99900);
}

TEST(a_duplicated_tail_follows_its_predecessors) {
  const pm_edge edges[] = {{0, 1}, {0, 2}, {1, 3}, {2, 4}};
  double *counts = SOLVE(edges, ((int[]){0, 1, -1, 2, 2}), ((double[]){1000, 30, 1000}));
  assert_near(counts[3], 30);
  assert_near(counts[4], 970);
}

TEST(copies_that_nothing_tells_apart_share_evenly) {
  const pm_edge edges[] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
  double *counts = SOLVE(edges, ((int[]){0, 1, 1, -1}), ((double[]){unknown, 800}));
  assert_near(counts[1], 400);
  assert_near(counts[2], 400);
}

TEST(an_unreachable_copy_gets_nothing) {
  const pm_edge edges[] = {{0, 1}, {2, 1}};
  double *counts = SOLVE(edges, ((int[]){0, -1, 0}), ((double[]){500}));
  assert_near(counts[0], 500);
  assert_near(counts[2], 0);
}

TEST(contradictions_and_zeros_give_finite_counts) {
  const pm_edge edges[] = {{0, 1}, {1, 1}, {1, 2}, {2, 3}, {3, 1}, {3, 4}};
  double *counts = SOLVE(edges, ((int[]){0, 1, 2, 1, 3}), ((double[]){0, 0x1p64, 0, 7}));
  for (int i = 0; i < 5; i++)
    assert_true(counts[i] > 0 && counts[i] < 0x1p70);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_peeled_iteration_runs_once_for_each_entry),
      cmocka_unit_test(a_duplicated_tail_follows_its_predecessors),
      cmocka_unit_test(copies_that_nothing_tells_apart_share_evenly),
      cmocka_unit_test(an_unreachable_copy_gets_nothing),
      cmocka_unit_test(contradictions_and_zeros_give_finite_counts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
