#include "support/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "support/vector.h"

typedef struct queue {
  pm_task *task;
  void *user;
  uint32_t items;
  atomic_uint next_item, next_thread;
} queue;

static void drain(queue *self, uint32_t thread) {
  for (uint32_t item; (item = self->next_item++) < self->items;)
    self->task(self->user, item, thread);
}

static void *run_thread(void *shared) {
  queue *self = shared;
  drain(self, self->next_thread++);
  return NULL;
}

void pm_threads_run(uint32_t threads, uint32_t items, pm_task *task, void *user) {
  queue self = {task, user, items, 0, 1};
  threads = PM_MIN(threads, items);
  pthread_t *others = pm_checked(calloc((size_t)threads + 1, sizeof *others));
  uint32_t started = 0;
  /* Where the system refuses a thread, those that exist do its share. */
  while (started + 1 < threads && !pthread_create(&others[started], NULL, run_thread, &self))
    started++;
  drain(&self, 0);
  while (started)
    pthread_join(others[--started], NULL);
  free(others);
}

uint32_t pm_processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (uint32_t)CPU_COUNT(&allowed);
}
