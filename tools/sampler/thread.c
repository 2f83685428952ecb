#include "sampler/thread.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/count.h"

enum { FILE_BYTES = 8192 };

bool pm_thread_read(pid_t thread, uint64_t address, void *to, size_t size) {
  struct iovec local = {to, size}, remote = {pm_as_pointer(address), size};
  return process_vm_readv(thread, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* Leaves the text empty if the thread is gone. */
static void read_file(pid_t thread, const char *name, char text[FILE_BYTES]) {
  snprintf(text, FILE_BYTES, "/proc/%d/task/%d/%s", thread, thread, name);
  int descriptor = open(text, O_RDONLY | O_CLOEXEC);
  ssize_t size = descriptor < 0 ? 0 : read(descriptor, text, FILE_BYTES - 1);
  text[size < 0 ? 0 : size] = 0;
  if (descriptor >= 0)
    close(descriptor);
}

bool pm_thread_is_runnable(pid_t thread) {
  char text[FILE_BYTES];
  read_file(thread, "stat", text);
  const char *name_end = strrchr(text, ')');
  return name_end && !strncmp(name_end, ") R", strlen(") R"));
}

uint64_t pm_thread_cpu_time(pid_t thread) {
  char text[FILE_BYTES];
  read_file(thread, "schedstat", text);
  return strtoull(text, NULL, 10);
}

uint64_t pm_thread_user_time(pid_t thread) {
  enum { FIELDS_BEFORE_KERNEL_TIME = 13 };
  char text[FILE_BYTES];
  read_file(thread, "stat", text);
  const char *field = strrchr(text, ')');
  for (int i = 0; field && i < FIELDS_BEFORE_KERNEL_TIME; i++)
    field = strchr(field + 1, ' ');
  uint64_t kernel_time =
      field ? strtoull(field, NULL, 10) * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
  return pm_count_subtract(pm_thread_cpu_time(thread), kernel_time);
}

double pm_thread_cpu_share(pid_t thread) {
  char text[FILE_BYTES], *rest;
  read_file(thread, "schedstat", text);
  double running = (double)strtoull(text, &rest, 10), waiting = (double)strtoull(rest, NULL, 10);
  return running > 0 ? running / (running + waiting) : 1;
}

static bool mask_holds(const char *status, const char *field, int signal) {
  const char *line = strstr(status, field);
  return line && strtoull(line + strlen(field), NULL, 16) >> (signal - 1) & 1;
}

bool pm_thread_ignores(pid_t thread, int signal) {
  char text[FILE_BYTES];
  read_file(thread, "status", text);
  bool is_harmless = signal == SIGCHLD || signal == SIGURG || signal == SIGWINCH || signal == SIGCONT;
  return mask_holds(text, "\nSigIgn:", signal) || (is_harmless && !mask_holds(text, "\nSigCgt:", signal));
}

bool pm_thread_has_pending(pid_t thread, int signal) {
  char text[FILE_BYTES];
  read_file(thread, "status", text);
  return mask_holds(text, "\nSigPnd:", signal);
}

pid_t pm_thread_process(pid_t thread) {
  char text[FILE_BYTES];
  read_file(thread, "status", text);
  const char *line = strstr(text, "\nTgid:");
  return line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : thread;
}
