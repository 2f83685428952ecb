#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/line.h"
#include "preload/preload.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/install.h"
#include "support/process.h"

static const int deferred_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
static struct sigaction previous_actions[PM_LENGTH(deferred_signals)];
static volatile sig_atomic_t caught_signal, running_child;

static void defer(int number) {
  caught_signal = number;
  if (running_child)
    kill(running_child, number);
}

static void defer_signals(void) {
  for (size_t i = 0; i < PM_LENGTH(deferred_signals); i++) {
    sigaction(deferred_signals[i], NULL, &previous_actions[i]);
    if (previous_actions[i].sa_handler != SIG_IGN)
      sigaction(deferred_signals[i], &(struct sigaction){.sa_handler = defer, .sa_flags = SA_RESTART}, NULL);
  }
}

static void deliver_signals(void) {
  for (size_t i = 0; i < PM_LENGTH(deferred_signals); i++)
    sigaction(deferred_signals[i], &previous_actions[i], NULL);
  if (caught_signal)
    raise(caught_signal);
}

static const char *descriptor_path(pm_arena *arena, int descriptor) {
  return pm_arena_format(arena, PM_DESCRIPTOR_FOLDER "%d", descriptor);
}

/* `path` is NULL where the folder could not be made. */
static bool enter(pm_scratch *scratch, pm_arena *arena, const char *path, pm_error *error) {
  *scratch = (pm_scratch){arena, path, NULL, -1};
  if (scratch->path)
    scratch->descriptor = open(scratch->path, O_RDONLY | O_DIRECTORY);
  scratch->alias = descriptor_path(arena, scratch->descriptor);
  if (scratch->descriptor >= 0)
    return true;
  if (scratch->path)
    pm_fail(error, "%s: cannot open: %s", scratch->path, strerror(errno));
  pm_scratch_close(scratch);
  return false;
}

bool pm_scratch_open(pm_scratch *scratch, pm_arena *arena, pm_error *error) {
  defer_signals();
  return enter(scratch, arena, pm_folder_make_temporary(arena, error), error);
}

bool pm_scratch_open_at(pm_scratch *scratch, pm_arena *arena, const char *path, pm_error *error) {
  defer_signals();
  pm_folder_remove(path);
  bool is_made = !mkdir(path, 0777) || pm_fail(error, "%s: cannot write: %s", path, strerror(errno));
  bool ok = enter(scratch, arena, is_made ? path : NULL, error);
  scratch->alias = path;
  return ok;
}

void pm_scratch_close(pm_scratch *scratch) {
  if (scratch->descriptor >= 0)
    close(scratch->descriptor);
  pm_folder_remove(scratch->path);
  deliver_signals();
}

const char *pm_scratch_path(const pm_scratch *scratch, const char *name) {
  return pm_arena_format(scratch->arena, "%s/%s", scratch->alias, name);
}

const char *pm_scratch_local_path(const pm_scratch *scratch, const char *name) {
  return pm_arena_format(scratch->arena, "%s/%s", descriptor_path(scratch->arena, scratch->descriptor), name);
}

static bool fail_to_write(const pm_scratch *scratch, const char *name, pm_error *error) {
  return pm_fail(error, "%s/%s: cannot write: %s", scratch->path, name, strerror(errno));
}

int pm_scratch_create(const pm_scratch *scratch, const char *name, pm_error *error) {
  int descriptor = openat(scratch->descriptor, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0)
    fail_to_write(scratch, name, error);
  return descriptor;
}

bool pm_scratch_write(const pm_scratch *scratch, const char *name, pm_bytes bytes, pm_error *error) {
  int descriptor = pm_scratch_create(scratch, name, error);
  if (descriptor < 0)
    return false;
  bool ok = pm_descriptor_write(descriptor, bytes) || fail_to_write(scratch, name, error);
  close(descriptor);
  return ok;
}

/* Double quotes are the one form of quoting that all four linkers read alike. */
static bool write_response_file(const pm_scratch *scratch, pm_words words, pm_error *error) {
  pm_buffer text = {0};
  PM_EACH (word, words) {
    pm_buffer_text(&text, "\"");
    for (const char *at = *word; *at; at++) {
      if (*at == '"' || *at == '\\')
        pm_buffer_text(&text, "\\");
      pm_buffer_append(&text, at, 1);
    }
    pm_buffer_text(&text, "\"\n");
  }
  unlinkat(scratch->descriptor, "arguments", 0);
  bool ok = pm_scratch_write(scratch, "arguments", pm_buffer_bytes(&text), error);
  pm_buffer_free(&text);
  return ok;
}

static const char *join(pm_arena *arena, const char *first, const char *second) {
  return first && second ? pm_arena_format(arena, "%s:%s", first, second) : first ? first : second;
}

/* LLVM's backends spend a tenth of their time in glibc's malloc, and mimalloc saves most of that. An
 * allocator that the user preloads, or that is linked into the linker, comes first and wins. */
static const char *allocator_for(pm_arena *arena, const pm_run *run) {
  const char *path = pm_llvm_path(arena, "lib/allocator.so");
  return run->runs_backends && !strpbrk(path, " :") && !access(path, R_OK) ? path : NULL;
}

/* LD_PRELOAD cannot name a path with a space or colon in it, so the library goes by its descriptor. */
static pm_words make_environment(const pm_scratch *scratch, const pm_run *run, int library) {
  pm_arena *arena = scratch->arena;
  pm_words variables = {0};
  const char *preloads = join(arena, join(arena, getenv("LD_PRELOAD"), allocator_for(arena, run)),
                              library < 0 ? NULL : descriptor_path(arena, library));
#ifdef PROFMEND_SANITIZER_RUNTIME
  if (run->loads_plugin) {
    preloads = join(arena, PROFMEND_SANITIZER_RUNTIME, preloads);
    PM_PUSH(arena, variables, "ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0"); /* LLVM sets its own stack. */
  }
#endif
  /* A distributor may start a server that outlives the link, and so keeps the user's folder. */
  const char *temporary = scratch->alias == scratch->path ? getenv("TMPDIR") : scratch->path;
  if (temporary)
    PM_PUSH(arena, variables, pm_arena_format(arena, "TMPDIR=%s", temporary));
  if (preloads)
    PM_PUSH(arena, variables, pm_arena_format(arena, "LD_PRELOAD=%s", preloads));
  for (char **variable = environ; *variable; variable++)
    if (!pm_after(*variable, "TMPDIR=") && !pm_after(*variable, "LD_PRELOAD="))
      PM_PUSH(arena, variables, *variable);
  PM_PUSH(arena, variables, NULL);
  return variables;
}

static int start_capture(pm_redirection *redirections, size_t *count, int stream) {
  int descriptor = memfd_create("captured", MFD_CLOEXEC);
  if (descriptor >= 0)
    redirections[(*count)++] = (pm_redirection){descriptor, stream};
  return descriptor;
}

static void end_capture(int descriptor, pm_buffer *text) {
  if (descriptor < 0)
    return;
  off_t size = lseek(descriptor, 0, SEEK_END);
  if (size > 0 && !pm_descriptor_read_at(descriptor, 0, pm_buffer_extend(text, (size_t)size), (size_t)size))
    text->size = 0;
  close(descriptor);
}

static bool wait_for(pid_t child, pm_run *run, pm_error *error) {
  running_child = child;
  if (caught_signal)
    kill(child, caught_signal);
  int status;
  bool has_ended = TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child;
  running_child = 0;
  if (!has_ended)
    return pm_fail(error, "%s: cannot wait for it: %s", run->program, strerror(errno));
  if (WIFSIGNALED(status))
    return pm_fail(error, "%s: ended by a signal: %s", run->program, strsignal(WTERMSIG(status)));
  run->status = WEXITSTATUS(status);
  return true;
}

bool pm_scratch_run(const pm_scratch *scratch, pm_run *run, pm_error *error) {
  pm_arena *arena = scratch->arena;
  pm_words command = {0};
  PM_PUSH(arena, command, run->program);
  if (!run->needs_response_file)
    pm_words_append(arena, &command, run->arguments.items, run->arguments.count);
  else if (write_response_file(scratch, run->arguments, error))
    PM_PUSH(arena, command, pm_arena_format(arena, "@%s/arguments", scratch->alias));
  else
    return false;
  PM_WORDS_ADD(arena, &command, run->last_argument, NULL);

  pm_redirection redirections[2];
  pm_launch launch = {.redirections = redirections};
  int output = run->is_captured ? start_capture(redirections, &launch.redirection_count, STDOUT_FILENO) : -1;
  int errors = run->is_captured ? start_capture(redirections, &launch.redirection_count, STDERR_FILENO) : -1;
  int library =
      run->serves_profile ? open(pm_installed_path(arena, "lib/profmend/preload.so"), O_RDONLY) : -1;
  launch.environment = make_environment(scratch, run, library).items;
  pid_t child = pm_process_start(command.items, launch, error);
  if (library >= 0)
    close(library);
  bool ok = child && wait_for(child, run, error);
  end_capture(output, &run->output);
  end_capture(errors, &run->errors);
  return ok;
}
