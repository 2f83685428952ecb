/* The host is someone else's multi-threaded program, so a worker is spawned and never forked. It reads a
 * whole job before it replies, so the blocking transfers cannot deadlock. */
#include "stage/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/folder.h"
#include "support/install.h"
#include "support/process.h"
#include "support/vector.h"

const char *pm_worker_path(pm_arena *arena) {
  return pm_installed_path(arena, "lib/profmend/profmend-worker");
}

/* LLVM's many small allocations otherwise spend a quarter of a worker's time in page faults. */
static const char *const *make_environment(pm_arena *arena) {
  PM_VECTOR(const char *) settings = {0};
  for (char **each = environ; each && *each; each++)
    PM_PUSH(arena, settings, *each);
  if (!getenv("GLIBC_TUNABLES"))
    PM_PUSH(arena, settings, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  PM_PUSH(arena, settings, NULL);
  return settings.items;
}

static bool start(pm_arena *arena, pm_worker *self, pm_error *error) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
    return pm_fail(error, "cannot start profmend's worker: %s", strerror(errno));
  /* The spool must not have the number that the socket is moved to first. */
  int opened = pm_folder_open_unnamed_file(error);
  *self = (pm_worker){.socket = sockets[0],
                      .spool = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, PM_WORKER_SPOOL)};
  const pm_redirection redirections[] = {{sockets[1], PM_WORKER_SOCKET}, {self->spool, PM_WORKER_SPOOL}};
  if (opened >= 0) {
    close(opened);
    self->process = pm_process_start((const char *[]){pm_worker_path(arena), NULL},
                                     (pm_launch){.redirections = redirections,
                                                 .redirection_count = PM_LENGTH(redirections),
                                                 .environment = make_environment(arena)},
                                     error);
  }
  close(sockets[1]);
  if (!self->process)
    close(self->socket);
  if (!self->process && self->spool >= 0)
    close(self->spool);
  return self->process;
}

/* Shutting the socket down reaches the worker even where another child of the host holds a copy of it. */
int pm_worker_stop(pm_worker *worker) {
  if (!worker->process)
    return 0;
  shutdown(worker->socket, SHUT_RDWR);
  close(worker->socket);
  close(worker->spool);
  int status = pm_process_wait(worker->process);
  *worker = (pm_worker){0};
  return status;
}

static bool fail_as_lost(pm_worker *self, pm_error *error) {
  int status = pm_worker_stop(self);
  return WIFSIGNALED(status)
             ? pm_fail(error, "profmend's worker was killed by a signal: %s", strsignal(WTERMSIG(status)))
             : pm_fail(error, "profmend's worker exited with status %d", WEXITSTATUS(status));
}

/* Each part of the spool starts a page, so that it can be mapped. */
static void claim_spool(pm_worker *self, uint64_t size) {
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  self->spool_size += (size + page - 1) / page * page;
}

/* Gives the bitcode a path that means the same to the worker. What came from a pipe goes through the spool.
 */
static bool locate(pm_arena *arena, pm_worker *self, pm_bitcode_file *bitcode, pm_error *error) {
  char *resolved = pm_file_is_regular(bitcode->path) ? realpath(bitcode->path, NULL) : NULL;
  if (resolved) {
    bitcode->path = pm_arena_string(arena, resolved);
    free(resolved);
    return true;
  }
  bitcode->path = pm_arena_format(arena, "/proc/self/fd/%d", PM_WORKER_SPOOL);
  bitcode->offset = self->spool_size;
  claim_spool(self, bitcode->bytes.size);
  return (lseek(self->spool, (off_t)bitcode->offset, SEEK_SET) >= 0 &&
          pm_descriptor_write(self->spool, bitcode->bytes)) ||
         pm_fail(error, "cannot write a temporary file: %s", strerror(errno));
}

static void send_job(const pm_worker *self, const pm_job *job, const pm_bitcode_file *bitcode) {
  pm_job_header header = {job->kind,        bitcode->offset,        bitcode->bytes.size,
                          bitcode->content, self->spool_size,       strlen(bitcode->path) + 1,
                          job->slice.size,  job->llvm_options.size, job->rewriting};
  /* A worker that stops reading may have said why, which its reply will show. */
  if (!pm_socket_send(self->socket, &header, sizeof header) ||
      !pm_socket_send(self->socket, bitcode->path, header.path_size) ||
      !pm_socket_send(self->socket, job->slice.data, job->slice.size) ||
      !pm_socket_send(self->socket, job->llvm_options.data, job->llvm_options.size))
    shutdown(self->socket, SHUT_WR);
}

static bool receive_result(pm_arena *arena, pm_worker *self, pm_file *result, pm_error *error) {
  pm_reply reply;
  if (!pm_socket_receive(self->socket, &reply, sizeof reply))
    return fail_as_lost(self, error);
  if (reply.is_error) {
    char *cause = PM_NEW(arena, char, reply.size + 1);
    if (!pm_socket_receive(self->socket, cause, reply.size))
      return fail_as_lost(self, error);
    pm_worker_stop(self); /* LLVM is in no known state after an error. */
    return pm_fail(error, "%s", cause);
  }
  uint64_t offset = self->spool_size;
  claim_spool(self, reply.size);
  return pm_file_open_part(result, self->spool, offset, reply.size) ||
         pm_fail(error, "cannot read the result of profmend's worker: %s", strerror(errno));
}

bool pm_worker_run(pm_worker *worker, const pm_job *job, pm_file *result, pm_error *error) {
  pm_arena *arena = pm_arena_new();
  pm_bitcode_file bitcode = job->bitcode;
  *result = (pm_file){0};
  bool ok = (worker->process || start(arena, worker, error)) && locate(arena, worker, &bitcode, error);
  if (ok) {
    send_job(worker, job, &bitcode);
    ok = receive_result(arena, worker, result, error);
  }
  pm_arena_free(arena);
  return ok;
}
