/* Taking a profile of a command or of a running process. docs/record.md explains how. */
#ifndef PROFMEND_RECORD_H
#define PROFMEND_RECORD_H

#include "profmend/link.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum profmend_choice { PROFMEND_AUTO, PROFMEND_ON, PROFMEND_OFF } profmend_choice;

typedef enum profmend_sampler {
  PROFMEND_SAMPLER_AUTO,     /* Counters for a counting binary; else hardware where it works. */
  PROFMEND_SAMPLER_HARDWARE, /* perf, and the processor's branch records. */
  PROFMEND_SAMPLER_SOFTWARE,
  PROFMEND_SAMPLER_COUNTERS,
} profmend_sampler;

/* Zero is the default of every field. Give `output` or `capture`. */
typedef struct profmend_record_options {
  const char *output;  /* The shapes go beside it, with ".shapes" added. */
  const char *capture; /* A new folder for the samples, of which a later call makes the profile. */
  const char *from;    /* In place of a command: such a folder, one of counts, or a perf.data file. */
  int process;         /* In place of a command: the id of a process to attach to... */
  double duration;     /* ...and for how many seconds. By default, until it ends or a signal asks to stop. */
  const char *binary;  /* Profile only the binary with this file's build id or name, and read this file. */
  const char *debug_folder; /* Where to look for debug files first. */
  const char *raw_output;   /* Where to keep the samples of the hottest binary, as llvm-profgen reads them. */
  profmend_sampler sampler;
  profmend_choice contexts; /* Make the profile context-sensitive. */
  unsigned overhead;        /* What sampling in software may add to the run time, in percent. */
  bool appends;             /* Add to the profile that is there. */
  bool is_text;
  bool shows_progress; /* On standard error. */
  profmend_listener *listener;
  void *user;
} profmend_record_options;

/* Runs `command`, which ends in NULL and is empty under `from` or `process`, with the caller's streams, and
 * writes its profile. `status` receives the command's exit status as a shell gives it, 0 if there was none to
 * run, or -1 if it did not run. Until the call returns, signals that ask a program to stop are blocked in the
 * calling thread and passed on to the command. */
bool profmend_record(char *const *command, const profmend_record_options *options, int *status,
                     profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
