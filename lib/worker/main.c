/* The one process of profmend that loads LLVM. It scans and rewrites modules for the library that started
 * it, one at a time. */
#include <llvm-c/ErrorHandling.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/apply.h"
#include "ir/scan.h"
#include "profile/io.h"
#include "shape/store.h"

static void reply(bool is_error, const void *data, size_t size) {
  pm_reply header = {is_error, size};
  if (!pm_socket_send(PM_WORKER_SOCKET, &header, sizeof header) ||
      !pm_socket_send(PM_WORKER_SOCKET, data, size))
    _exit(EXIT_FAILURE);
}

static _Noreturn void give_up(const char *cause) {
  reply(true, cause, strlen(cause));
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

/* The second half of a split LTO unit has no code of its own. */
static bool scan(pm_names *names, const pm_bitcode *bitcode, pm_buffer *out, pm_error *error) {
  pm_module module;
  bool ok = pm_module_open(&module, bitcode, 0, error);
  if (ok)
    pm_scan_write(pm_module_scan(names->arena, names, module.ir), out);
  pm_module_close(&module);
  return ok;
}

static bool work(pm_arena *arena, const pm_request *request, pm_bytes file, pm_bytes slice_file,
                 pm_buffer *out, pm_error *error) {
  pm_names names = {.arena = arena};
  pm_bitcode bitcode;
  if (!pm_bitcode_split(file, &bitcode, error))
    return false;
  if (request->kind == PM_JOB_SCAN)
    return scan(&names, &bitcode, out, error);
  const pm_profile *slice = slice_file.size ? pm_profile_parse(arena, &names, slice_file, error) : NULL;
  return (slice || !slice_file.size) && pm_bitcode_apply(&bitcode, slice, request, out, error);
}

int main(void) {
  struct stat status;
  if (fstat(PM_WORKER_SOCKET, &status) || !S_ISSOCK(status.st_mode)) {
    fputs("profmend-worker is started by profmend. See `profmend --help`.\n", stderr);
    return EXIT_FAILURE;
  }
  closefrom(PM_WORKER_SOCKET + 1);
  LLVMInstallFatalErrorHandler(on_fatal_error);
  pm_error error;
  bool is_ready = pm_llvm_start(&error);
  for (pm_request request; pm_socket_receive(PM_WORKER_SOCKET, &request, sizeof request);) {
    pm_arena *arena = pm_arena_new();
    pm_bytes bitcode = receive(arena, request.bitcode_size), slice = receive(arena, request.slice_size);
    pm_buffer out = {0};
    if (!is_ready || !work(arena, &request, bitcode, slice, &out, &error))
      give_up(error.message);
    reply(false, out.data, out.size);
    pm_buffer_free(&out);
    pm_arena_free(arena);
  }
  _exit(EXIT_SUCCESS); /* LLVM's destructors take longer than a small module. */
}
