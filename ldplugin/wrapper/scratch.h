/* A private temporary folder, and the running of a linker that uses it. While the folder exists, a signal
 * that would end this process goes to the linker instead, and takes effect once the folder is gone. */
#pragma once

#include "common/request.h"
#include "support/bytes.h"

typedef struct pm_scratch {
  pm_arena *arena;
  const char *path;
  /* The same folder, for this process and the linker, by a name that is free of odd characters and is the
   * same on every run. */
  const char *alias;
  int descriptor;
} pm_scratch;

/* One at a time. The second makes the folder at `path`, which is then its alias too, so that other machines
 * can be given its files. It replaces what a killed link has left there. */
bool pm_scratch_open(pm_scratch *scratch, pm_arena *arena, pm_error *error);
bool pm_scratch_open_at(pm_scratch *scratch, pm_arena *arena, const char *path, pm_error *error);
void pm_scratch_close(pm_scratch *scratch);

/* The path of a file in the folder, through the alias. */
const char *pm_scratch_path(const pm_scratch *scratch, const char *name);

/* The same through the folder's descriptor, which is free of odd characters whatever the alias. */
const char *pm_scratch_local_path(const pm_scratch *scratch, const char *name);

/* Creates a file there, and returns its descriptor or -1. */
int pm_scratch_create(const pm_scratch *scratch, const char *name, pm_error *error);
bool pm_scratch_write(const pm_scratch *scratch, const char *name, pm_bytes bytes, pm_error *error);

typedef struct pm_run {
  const char *program;
  pm_words arguments;
  bool needs_response_file;
  const char *last_argument; /* Stays out of the response file. */
  bool loads_plugin;
  bool runs_backends;  /* On rewritten bitcode. */
  bool serves_profile; /* Preload the library that serves the profile on standard input. */
  bool is_captured;    /* Fill in `output` and `errors`, which the caller frees. */
  pm_buffer output, errors;
  int status; /* Its exit status. */
} pm_run;

/* Runs the linker, with the folder as its TMPDIR, and waits. Fails when it cannot be started or is killed. */
bool pm_scratch_run(const pm_scratch *scratch, pm_run *run, pm_error *error);
