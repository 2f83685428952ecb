#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/file.h"

enum { QUOTED_BYTES = 600 };

const char *pm_process_find_program(pm_arena *arena, const char *name) {
  if (strchr(name, '/'))
    return name;
  const char *setting = getenv("PATH");
  char *folders = pm_arena_string(arena, setting ? setting : "");
  for (const char *folder; (folder = strsep(&folders, ":"));) {
    const char *path = pm_arena_format(arena, "%s/%s", *folder ? folder : ".", name);
    if (pm_file_is_regular(path) && !access(path, X_OK))
      return path;
  }
  return NULL;
}

pid_t pm_process_start(const char *const *arguments, pm_launch launch, pm_error *error) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const int flags = O_WRONLY | O_CREAT | O_TRUNC;
  if (launch.log) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, launch.output ? launch.output : "/dev/null",
                                     flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, launch.log, flags, 0600);
  }
  for (size_t i = 0; i < launch.redirection_count; i++)
    posix_spawn_file_actions_adddup2(&actions, launch.redirections[i].from, launch.redirections[i].to);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (launch.mask)
    posix_spawnattr_setsigmask(&attributes, launch.mask);
  posix_spawnattr_setflags(&attributes, (short)((launch.mask ? POSIX_SPAWN_SETSIGMASK : 0) |
                                                (launch.is_apart ? POSIX_SPAWN_SETPGROUP : 0)));
  pid_t process;
  int cause = posix_spawnp(&process, *arguments, &actions, &attributes, (char *const *)arguments,
                           launch.environment ? (char *const *)launch.environment : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return cause ? pm_fail(error, "cannot start %s: %s", *arguments, strerror(cause)) : process;
}

bool pm_process_check(const char *name, int status, const char *log, pm_error *error) {
  if (!status)
    return true;
  pm_file file = {0};
  if (log)
    pm_file_open(&file, log, error);
  const char *text = file.bytes.size ? (const char *)file.bytes.data : "";
  size_t end = file.bytes.size;
  while (end && text[end - 1] == '\n')
    end--;
  size_t start = end > QUOTED_BYTES ? end - QUOTED_BYTES : 0;
  pm_fail(error, "%s failed with status %d%s%.*s", name, pm_process_exit_status(status), end ? ":\n" : "",
          (int)(end - start), text + start);
  pm_file_close(&file);
  return false;
}

int pm_process_wait(pid_t process) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
  return status;
}

bool pm_process_run(const char *const *arguments, pm_launch launch, pm_error *error) {
  pid_t process = pm_process_start(arguments, launch, error);
  return process && pm_process_check(*arguments, pm_process_wait(process), launch.log, error);
}

int pm_process_exit_status(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

sigset_t pm_relayed_signals(void) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t signals;
  sigemptyset(&signals);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaddset(&signals, numbers[i]);
  return signals;
}
