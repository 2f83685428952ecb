/* LLVM hashes the whole sample-profile= file into the cache key of every ThinLTO backend. A mended profile
 * changes with each edit to the program, so every edit would recompile every module. The name "-" escapes
 * that: the key finds no such file and leaves it out, while the profile loader reads standard input. The
 * stage makes up for the key by putting a digest of what each backend reads into the module itself.
 *
 * But a stream can be read once, and each backend reads the profile anew, on its own thread. So read() is
 * replaced here: on descriptor 0 it reads a file, from a position that each thread has to itself and that
 * goes back to the start at the end. The real standard input stays as it is.
 *
 * Only this library, or the plugin once it has found it, ever says "-". Where preloading does not work, the
 * link therefore gets an ordinary file, and only the cache suffers. */
#include "preload.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int served = -1;
static thread_local off_t position;

void profmend_preload_serve(int descriptor) {
  served = descriptor;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones.
ssize_t read(int descriptor, void *buffer, size_t size) {
  if (descriptor != STDIN_FILENO || served < 0)
    return syscall(SYS_read, descriptor, buffer, size);
  ssize_t got = pread(served, buffer, size, position);
  if (got >= 0)
    position = got ? position + got : 0;
  return got;
}

static void leave_environment(void) {
  char *libraries = getenv("LD_PRELOAD");
  char *separator = libraries ? strrchr(libraries, ':') : NULL;
  const char *self = separator ? separator + 1 : libraries;
  if (!self || strncmp(self, PM_DESCRIPTOR_FOLDER, strlen(PM_DESCRIPTOR_FOLDER)) != 0)
    return;
  close((int)strtol(self + strlen(PM_DESCRIPTOR_FOLDER), NULL, 10));
  if (separator)
    *separator = '\0';
  else
    unsetenv("LD_PRELOAD");
}

/* Not so when a script stands in for lld, which then runs without this library. */
static bool is_lld(void) {
  char path[PATH_MAX] = {0};
  return readlink("/proc/self/exe", path, sizeof path - 1) > 0 && strstr(basename(path), "lld");
}

__attribute__((constructor)) static void start(int argc, char **argv) {
  static char from_standard_input[] = PM_LLD_PROFILE_OPTION "-";
  leave_environment();
  size_t length = strlen(PM_LLD_PROFILE_OPTION);
  if (argc < 2 || strncmp(argv[argc - 1], PM_LLD_PROFILE_OPTION, length) != 0 || !is_lld())
    return;
  served = open(argv[argc - 1] + length, O_RDONLY | O_CLOEXEC);
  if (served >= 0)
    argv[argc - 1] = from_standard_input;
}
