/* A parallel for-loop over the matcher's items. Each thread has arenas of its own, and results are stored by
 * item, so any number of threads gives the same bytes. */
#include "match/parallel.h"

#include "support/threads.h"

/* The items that a thread takes at a time. Fewer than that are not worth a thread. */
enum { BATCH = 128 };

typedef struct work {
  pm_matcher *matcher;
  uint32_t count;
  pm_matcher_task *task;
  void *user;
} work;

static void run_batch(void *shared, uint32_t batch, uint32_t thread) {
  const work *self = shared;
  pm_matcher own = *self->matcher;
  if (thread) {
    const pm_thread_arenas *arenas = &own.other_threads.items[thread - 1];
    own.arena = arenas->arena;
    own.scratch = arenas->scratch;
    own.name_scratch = arenas->name_scratch;
  }
  for (uint32_t item = batch * BATCH; item < self->count && item < (batch + 1) * BATCH; item++)
    self->task(&own, item, self->user);
}

void pm_matcher_for_each(pm_matcher *matcher, uint32_t count, pm_matcher_task *task, void *user) {
  uint32_t batches = (count + BATCH - 1) / BATCH, threads = PM_MIN(matcher->options->threads, batches);
  while (matcher->other_threads.count + 1 < threads)
    PM_PUSH(matcher->arena, matcher->other_threads,
            (pm_thread_arenas){pm_arena_new(), pm_arena_new(), pm_arena_new()});
  pm_threads_run(threads, batches, run_batch, &(work){matcher, count, task, user});
}

void pm_matcher_free(pm_matcher *matcher) {
  PM_EACH (arenas, matcher->other_threads) {
    pm_arena_free(arenas->name_scratch);
    pm_arena_free(arenas->scratch);
    pm_arena_free(arenas->arena);
  }
  pm_arena_free(matcher->name_scratch);
  pm_arena_free(matcher->scratch);
  pm_arena_free(matcher->arena);
}
