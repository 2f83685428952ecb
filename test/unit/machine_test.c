/* The machine runs functions of this very process, and must compute what the processor does. */
#include <stdio.h>

#include "testing.h"

#ifdef __x86_64__

#include <asm/prctl.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler/tally.h"
#include "sampler/thread.h"

#define SUBJECT __attribute__((noinline, no_sanitize("address", "undefined"))) static void

typedef void subject(uint64_t *result);

static pm_code_modules modules;
static pm_machine *machine;

/* Calls the function, with 0 for its return address: there the machine stops. */
static const pm_trace *run(subject *function, uint64_t *result) {
  static alignas(16) uint64_t stack[1 << 16];
  static pm_vector_state vectors = {.bytes[24] = 0x80, .bytes[25] = 0x1f}; /* MXCSR as a process starts. */
  modules.arena = test_arena();
  pm_error error;
  pm_machine_free(machine);
  machine = pm_machine_new(&modules, &error);
  assert_non_null(machine);
  struct user_regs_struct registers = {.rip = (uintptr_t)function,
                                       .rdi = (uintptr_t)result,
                                       .rsp = (uintptr_t)&stack[PM_LENGTH(stack) - 1],
                                       .cs = PM_CODE_SEGMENT_64};
  syscall(SYS_arch_prctl, ARCH_GET_FS, &registers.fs_base);
  return pm_machine_run(machine, getpid(), &registers, &vectors, PM_TRACE_INSTRUCTION_LIMIT);
}

static void assert_computes_the_same(subject *function) {
  uint64_t native = 0, untouched = 0, emulated;
  function(&native);
  run(function, &untouched);
  assert_true(pm_machine_read(machine, (uintptr_t)&untouched, &emulated));
  assert_int_not_equal(native, 0);
  assert_int_equal(emulated, native);
  assert_int_equal(untouched, 0);
}

static volatile uint64_t seed = 88172645463325252U;

SUBJECT mix_integers(uint64_t *result) {
  uint64_t x = seed, sum = 0;
  for (int i = 0; i < 3000; i++) {
    x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    sum += (uint64_t)(((unsigned __int128)x * sum) >> 64) + x / ((x >> 40) + 1) + (uint8_t)(x >> 8);
    sum ^= (uint64_t)((int16_t)x >> (x & 15)) + (uint64_t)__builtin_ctzll(x) + __builtin_bswap32((uint32_t)x);
    int32_t ignored;
    if (__builtin_add_overflow((int32_t)x, (int32_t)sum, &ignored))
      sum += seed;
    if ((int64_t)x < (int64_t)sum || __builtin_parityll(x))
      sum *= seed;
  }
  *result = sum;
}

TEST(integer_arithmetic_and_conditions_agree) {
  assert_computes_the_same(mix_integers);
}

SUBJECT mix_floats(uint64_t *result) {
  long double sum = 0;
  for (int i = 1; i < 500; i++) {
    double x = (double)(seed % 1000) / i;
    sum += x > 2 ? sqrt(x) * sin(x) : exp(x) + (float)x / 3;
  }
  *result = (uint64_t)(fabsl(sum) * 1e12L);
}

TEST(vector_and_x87_arithmetic_agree) {
  assert_computes_the_same(mix_floats);
}

SUBJECT use_the_library(uint64_t *result) {
  static char text[3 * PM_PAGE_BYTES], copy[sizeof text];
  uint64_t sum = 0;
  for (size_t shift = 1; shift < 70; shift += 7) {
    memset(text, 'a' + (int)shift % 26, sizeof text - shift);
    text[sizeof text - shift] = 0;
    snprintf(text + PM_PAGE_BYTES - shift, 64, "%.9g and %zu", (double)seed / 7, shift);
    memmove(copy + shift, text, sizeof text - shift);
    errno = (int)strlen(copy + shift); /* Thread-local. */
    sum = sum * 31 + (uint64_t)errno + (uint64_t)strtod(copy + PM_PAGE_BYTES, NULL);
  }
  *result = sum;
}

TEST(strings_across_pages_agree) {
  assert_computes_the_same(use_the_library);
}

SUBJECT divide_by_zero(uint64_t *result) {
  *result = seed / *result;
}

SUBJECT write_nowhere(uint64_t *result) {
  *(volatile uint64_t *)result = 1;
}

SUBJECT exit_the_process(uint64_t *result) {
  (void)result;
  __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(1) : "rcx", "r11");
}

TEST(faults_and_system_calls_end_a_run_and_nothing_else) {
  uint64_t result = 0;
  assert_int_equal(run(divide_by_zero, &result)->end, PM_TRACE_STUCK);
  assert_int_equal(run(write_nowhere, NULL)->end, PM_TRACE_STUCK);
  assert_int_equal(run(exit_the_process, &result)->end, PM_TRACE_SYSTEM_CALL);
}

SUBJECT loop_in_place(uint64_t *result) {
  (void)result;
  __asm__ volatile("mov $1000, %%ecx; 1: dec %%ecx; jnz 1b; ud2" : : : "rcx", "cc");
}

TEST(a_trace_holds_each_taken_branch) {
  const pm_trace *trace = run(loop_in_place, NULL);
  assert_int_equal(trace->count, 1 + 999);
  assert_int_equal(trace->transfers[500].from->exit, PM_JUMP_IF);
  assert_ptr_equal(trace->transfers[500].from, trace->transfers[500].to);
}

/* Only after 1000 rounds does it jump to 2, which it has passed all along. */
SUBJECT revisit(uint64_t *result) {
  (void)result;
  __asm__ volatile("xor %%eax, %%eax; 1: nop; 2: inc %%eax; cmp $1000, %%eax; jb 1b;"
                   "cmp $1000, %%eax; je 2b; jmp 2b"
                   :
                   :
                   : "rax", "cc");
}

TEST(a_landmark_is_reached_there_for_the_first_time) {
  const pm_trace *trace = run(revisit, NULL);
  assert_int_equal(trace->end, PM_TRACE_FULL);
  assert_true(trace->landmark.is_code);
  assert_in_range(trace->landmark.instructions, 4000, 4030);
  assert_int_equal(*(const uint8_t *)pm_as_pointer(trace->landmark.address), 0xeb); /* jmp */
}

SUBJECT loop_elsewhere(uint64_t *result) {
  (void)result;
  __asm__ volatile("mov $1000, %%edx; 1: dec %%edx; jnz 1b; ud2" : : : "rdx", "cc");
}

/* A burst of the function that stands for a millisecond, and was found that often to run at that speed. */
static void tally_at_speed(pm_tally *tally, subject *function, double speed, int timings) {
  pm_burst burst = {.nanoseconds = 1e6};
  const pm_trace *trace = run(function, NULL);
  pm_tally_trace(tally, &burst, machine, trace);
  while (timings--)
    pm_tally_speed(tally, &burst, trace->instructions, (double)trace->instructions / speed);
  pm_tally_burst(tally, &burst);
  pm_buffer_free(&burst.runs);
}

/* The counts of two loops that take the same time, one of them at four times the speed of the other. */
static void count_slow_and_fast(int timings, uint64_t *slow, uint64_t *fast) {
  char *text;
  size_t size;
  pm_samples samples = {.arena = test_arena(), .modules = &modules};
  pm_tally *tally = pm_tally_new(&samples);
  tally_at_speed(tally, loop_in_place, 2, timings);
  tally_at_speed(tally, loop_elsewhere, 8, timings);
  FILE *file = samples.list.items[0]->file = open_memstream(&text, &size);
  pm_tally_write(tally);
  fclose(file);

  pm_cursor written = pm_cursor_over((pm_bytes){(const uint8_t *)text, size});
  *slow = pm_cursor_uleb(&written);
  assert_int_equal(pm_cursor_uleb(&written), PM_RUN_JUMPS);
  for (uint64_t depth = pm_cursor_uleb(&written); depth; depth--)
    pm_cursor_uleb(&written);
  for (uint64_t places = 2 * pm_cursor_uleb(&written); places; places--)
    pm_cursor_uleb(&written);
  *fast = pm_cursor_uleb(&written);
  free(text);
}

TEST(of_two_equal_times_the_faster_counts_more) {
  uint64_t slow, fast;
  count_slow_and_fast(100, &slow, &fast);
  assert_in_range(fast, 2 * slow, 4 * slow);
  /* Five million rounds of two instructions, at 64 rounds a count. */
  assert_in_range(slow + fast, 70000, 80000);
}

TEST(a_single_timing_counts_for_little) {
  uint64_t slow, fast;
  count_slow_and_fast(1, &slow, &fast);
  assert_in_range(fast, slow + 1, slow + slow / 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integer_arithmetic_and_conditions_agree),
      cmocka_unit_test(vector_and_x87_arithmetic_agree),
      cmocka_unit_test(strings_across_pages_agree),
      cmocka_unit_test(faults_and_system_calls_end_a_run_and_nothing_else),
      cmocka_unit_test(a_trace_holds_each_taken_branch),
      cmocka_unit_test(a_landmark_is_reached_there_for_the_first_time),
      cmocka_unit_test(of_two_equal_times_the_faster_counts_more),
      cmocka_unit_test(a_single_timing_counts_for_little),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void) {
  puts("Sampling in software needs x86-64.");
}

#endif
