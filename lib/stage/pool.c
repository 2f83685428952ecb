/* The host is someone else's multi-threaded program, so the pool starts no thread, handles no signal and
 * never forks: it spawns. A worker reads a whole request before it writes any of the reply, so blocking
 * transfers cannot deadlock, and one poll over the busy workers is all the scheduling there is. */
#include "stage/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting a worker costs about as much as reading this much bitcode. */
enum { BYTES_WORTH_A_WORKER = 256 << 10 };

typedef struct pm_worker {
  pid_t process; /* 0 while it is not running. */
  int socket;
  pm_job *job;
} worker;

const char *pm_worker_path(pm_arena *arena) {
  return pm_helper_path(arena, "profmend-worker");
}

/* LLVM's many small allocations otherwise spend a quarter of a worker's time in page faults. */
static char **worker_environment(pm_arena *arena) {
  PM_VECTOR(char *) settings = {0};
  for (char **each = environ; each && *each; each++)
    PM_PUSH(arena, settings, *each);
  if (!getenv("GLIBC_TUNABLES"))
    PM_PUSH(arena, settings, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  PM_PUSH(arena, settings, NULL);
  return settings.items;
}

/* Returns 0 or an errno value. */
static int spawn(pm_arena *arena, worker *self, const char *path) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
    return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], PM_WORKER_SOCKET);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  char *arguments[] = {(char *)path, NULL};
  int cause = posix_spawn(&self->process, path, &actions, NULL, arguments, worker_environment(arena));
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
  self->socket = sockets[0];
  if (cause) {
    close(sockets[0]);
    self->process = 0;
  }
  return cause;
}

/* Shutting the socket down reaches the worker even where another child of the host holds a copy of it. */
static int reap(worker *self) {
  int status = 0;
  shutdown(self->socket, SHUT_RDWR);
  close(self->socket);
  TEMP_FAILURE_RETRY(waitpid(self->process, &status, 0));
  *self = (worker){0};
  return status;
}

static void lose(pm_pool *pool, worker *self) {
  pm_job *job = self->job;
  int status = reap(self);
  job->failure =
      WIFSIGNALED(status)
          ? pm_arena_format(pool->arena, "profmend's worker was killed by a signal: %s",
                            strsignal(WTERMSIG(status)))
          : pm_arena_format(pool->arena, "profmend's worker exited with status %d", WEXITSTATUS(status));
}

static void assign(pm_pool *pool, worker *self, pm_job *job) {
  if (!self->process) {
    const char *path = pm_worker_path(pool->arena);
    int cause = spawn(pool->arena, self, path);
    if (cause) {
      job->failure = pm_arena_format(pool->arena, "cannot start %s: %s", path, strerror(cause));
      return;
    }
  }
  self->job = job;
  job->request.bitcode_size = job->bitcode.size;
  job->request.slice_size = job->slice.size;
  job->request.options_size = job->llvm_options.size;
  /* A worker that stops reading may have said why, which `collect` will find. */
  if (!pm_socket_send(self->socket, &job->request, sizeof job->request) ||
      !pm_socket_send(self->socket, job->bitcode.data, job->bitcode.size) ||
      !pm_socket_send(self->socket, job->slice.data, job->slice.size) ||
      !pm_socket_send(self->socket, job->llvm_options.data, job->llvm_options.size))
    shutdown(self->socket, SHUT_WR);
}

static void collect(pm_pool *pool, pm_batch *batch, worker *self) {
  pm_reply reply;
  uint8_t *data = NULL;
  if (pm_socket_receive(self->socket, &reply, sizeof reply))
    data = PM_NEW(reply.is_error ? pool->arena : batch->results, uint8_t, reply.size + 1);
  if (!data || !pm_socket_receive(self->socket, data, reply.size)) {
    lose(pool, self);
  } else if (reply.is_error) {
    self->job->failure = (const char *)data;
    reap(self); /* LLVM is in no known state after an error. */
  } else {
    self->job->result = (pm_bytes){data, reply.size};
    if (batch->end)
      batch->end(batch, self->job);
    self->job = NULL;
  }
}

static uint32_t processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (uint32_t)CPU_COUNT(&allowed);
}

/* The first job is the largest, and the first worker's. */
static uint32_t workers_wanted(const pm_pool *pool, pm_jobs jobs) {
  size_t bytes = 0;
  for (uint32_t i = 1; i < jobs.count; i++)
    bytes += jobs.items[i]->bitcode.size;
  uint32_t limit = pool->limit ? pool->limit : processor_count();
  limit = PM_MIN(limit, jobs.count);
  return (uint32_t)PM_MIN(limit, bytes / BYTES_WORTH_A_WORKER + 1);
}

static int compare_largest_first(const void *a, const void *b) {
  return PM_COMPARE((*(pm_job *const *)b)->bitcode.size, (*(pm_job *const *)a)->bitcode.size);
}

void pm_pool_run(pm_pool *pool, pm_batch *batch) {
  pm_jobs jobs = batch->jobs;
  PM_SORT(jobs, compare_largest_first);
  for (uint32_t wanted = workers_wanted(pool, jobs); pool->workers.count < wanted;)
    PM_PUSH(pool->arena, pool->workers, (worker){0});
  /* A lone worker scans the largest module last, and so still holds it when that is to be rewritten. */
  bool is_reversed = pool->workers.count == 1 && jobs.count && jobs.items[0]->request.kind == PM_JOB_SCAN;
  struct pollfd *waits = PM_NEW(pool->arena, struct pollfd, pool->workers.count);
  for (uint32_t next = 0;;) {
    bool is_busy = false;
    for (uint32_t i = 0; i < pool->workers.count; i++) {
      worker *each = &pool->workers.items[i];
      for (; !each->job && next < jobs.count; next++) {
        pm_job *job = jobs.items[is_reversed ? jobs.count - 1 - next : next];
        if (!batch->begin || batch->begin(batch, job))
          assign(pool, each, job);
      }
      waits[i] = (struct pollfd){.fd = each->job ? each->socket : -1, .events = POLLIN};
      is_busy |= each->job != NULL;
    }
    if (!is_busy)
      return;
    bool knows_who = TEMP_FAILURE_RETRY(poll(waits, pool->workers.count, -1)) > 0;
    for (uint32_t i = 0; i < pool->workers.count; i++)
      if (pool->workers.items[i].job && (waits[i].revents || !knows_who))
        collect(pool, batch, &pool->workers.items[i]);
  }
}

void pm_pool_stop(pm_pool *pool) {
  PM_EACH (each, pool->workers)
    if (each->process)
      reap(each);
  pool->workers.count = 0;
}
