/* The one process of profmend that loads LLVM. It scans and rewrites modules for the library that started
 * it, one at a time. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/apply.h"
#include "ir/counting/count.h"
#include "ir/scan.h"
#include "profile/io.h"
#include "shape/store.h"
#include "stage/job.h"
#include "support/file.h"

static void reply(pm_reply header, const char *cause) {
  if (!pm_socket_send(PM_WORKER_SOCKET, &header, sizeof header) ||
      !pm_socket_send(PM_WORKER_SOCKET, cause, strlen(cause)))
    _exit(EXIT_FAILURE);
}

[[noreturn]] static void give_up(const char *cause) {
  reply((pm_reply){true, strlen(cause)}, cause);
  _exit(EXIT_FAILURE);
}

static void on_fatal_error(const char *cause) {
  pm_error error;
  pm_fail(&error, "LLVM failed on it: %s", cause);
  give_up(error.message);
}

static pm_bytes receive(pm_arena *arena, size_t size) {
  uint8_t *data = PM_NEW(arena, uint8_t, size);
  if (!pm_socket_receive(PM_WORKER_SOCKET, data, size))
    _exit(EXIT_FAILURE);
  return (pm_bytes){data, size};
}

/* The module of the last job. It is closed only when another is wanted, which spares the last one the cost,
 * and a module that is rewritten right after its scan is parsed once. */
typedef struct held {
  pm_module module;
  bool is_open, is_untouched;
  pm_key content;
} held;

static bool hold(held *last, const pm_bitcode *bitcode, uint32_t index, pm_error *error) {
  const pm_bitcode_module *wanted = &bitcode->modules[index];
  pm_key content = pm_key_join(pm_key_of(wanted->blocks), pm_key_of(wanted->strings));
  if (last->is_untouched && XXH128_isEqual(content, last->content))
    return true;
  if (last->is_open)
    pm_module_close(&last->module);
  *last = (held){.is_open = true, .is_untouched = true, .content = content};
  return pm_module_open(&last->module, bitcode, index, error);
}

/* The second half of a split LTO unit has no code of its own. */
static bool scan(held *last, pm_names *names, const pm_bitcode *bitcode, pm_buffer *out, pm_error *error) {
  if (!hold(last, bitcode, 0, error))
    return false;
  pm_scan_write(pm_module_scan(names->arena, names, last->module.ir), out);
  return true;
}

static bool apply(held *last, const pm_rewriting *rewriting, const pm_llvm_options *options,
                  const pm_profile *slice, const pm_bitcode *bitcode, pm_buffer *out, pm_error *error) {
  bool ok = true;
  for (uint32_t i = 0; ok && i < bitcode->count; i++) {
    ok = hold(last, bitcode, i, error) && pm_module_apply(&last->module, slice, rewriting, options, error) &&
         pm_module_write(&last->module, bitcode->count == 1, out, error);
    last->is_untouched = false;
  }
  return ok;
}

static bool count(held *last, pm_names *names, uint64_t id, pm_bytes program, const pm_bitcode *bitcode,
                  pm_buffer *out, pm_error *error) {
  bool ok = true;
  for (uint32_t i = 0; ok && i < bitcode->count; i++) {
    ok = hold(last, bitcode, i, error) && (i || pm_module_count(names, &last->module, id, program, error)) &&
         pm_module_write(&last->module, bitcode->count == 1, out, error);
    last->is_untouched = false;
  }
  return ok;
}

/* A result must not be cached under the hash of what the file held earlier. */
static bool read_bitcode(pm_arena *arena, const char *path, const pm_job_header *job, pm_bytes *bytes,
                         pm_error *error) {
  uint8_t *data = PM_NEW(arena, uint8_t, job->bitcode_size);
  *bytes = (pm_bytes){data, job->bitcode_size};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  bool ok = (descriptor >= 0 && pm_descriptor_read_at(descriptor, job->bitcode_offset, data, bytes->size)) ||
            pm_fail(error, "cannot read: %s", strerror(errno));
  if (descriptor >= 0)
    close(descriptor);
  return ok && (XXH128_isEqual(job->content, (pm_key){0}) ||
                XXH128_isEqual(job->content, pm_key_of(*bytes)) || pm_fail(error, "changed during the link"));
}

static bool write_result(const pm_job_header *job, pm_bytes result, pm_error *error) {
  return (lseek(PM_WORKER_SPOOL, (off_t)job->result_offset, SEEK_SET) >= 0 &&
          pm_descriptor_write(PM_WORKER_SPOOL, result)) ||
         pm_fail(error, "cannot write a temporary file: %s", strerror(errno));
}

static bool work(held *last, pm_arena *arena, const pm_job_header *job, pm_buffer *out, pm_error *error) {
  const char *path = (const char *)receive(arena, job->path_size).data;
  pm_bytes file, slice_file = receive(arena, job->slice_size);
  pm_llvm_options options = {0};
  for (pm_cursor cursor = pm_cursor_over(receive(arena, job->options_size)); cursor.left;)
    PM_PUSH(arena, options, pm_cursor_string(&cursor));
  pm_names names = {.arena = arena};
  pm_bitcode bitcode;
  if (!read_bitcode(arena, path, job, &file, error) || !pm_bitcode_split(file, &bitcode, error))
    return false;
  if (job->kind == PM_JOB_SCAN)
    return scan(last, &names, &bitcode, out, error);
  if (job->kind == PM_JOB_COUNT)
    return count(last, &names, pm_key_join(job->rewriting.digest, pm_key_of(file)).low64, slice_file,
                 &bitcode, out, error);
  const pm_profile *slice = slice_file.size ? pm_profile_parse(arena, &names, slice_file, error) : NULL;
  return (slice || !slice_file.size) && apply(last, &job->rewriting, &options, slice, &bitcode, out, error);
}

int main(void) {
  struct stat status;
  if (fstat(PM_WORKER_SOCKET, &status) || !S_ISSOCK(status.st_mode)) {
    fputs("profmend-worker is started by profmend. See `profmend --help`.\n", stderr);
    return EXIT_FAILURE;
  }
  closefrom(PM_WORKER_SPOOL + 1);
  pm_llvm_on_fatal_error(on_fatal_error);
  pm_error error;
  if (!pm_llvm_start(&error))
    give_up(error.message);
  held last = {0};
  for (pm_job_header job; pm_socket_receive(PM_WORKER_SOCKET, &job, sizeof job);) {
    pm_arena *arena = pm_arena_new();
    pm_buffer out = {0};
    if (!work(&last, arena, &job, &out, &error) || !write_result(&job, pm_buffer_bytes(&out), &error))
      give_up(error.message);
    reply((pm_reply){false, out.size}, "");
    pm_buffer_free(&out);
    pm_arena_free(arena);
  }
  _exit(EXIT_SUCCESS); /* LLVM's destructors take longer than a small module. */
}
