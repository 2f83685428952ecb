/* Taking a profile of a command. docs/record.md explains how. */
#ifndef PROFMEND_RECORD_H
#define PROFMEND_RECORD_H

#include "profmend/link.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum profmend_choice { PROFMEND_AUTO, PROFMEND_ON, PROFMEND_OFF } profmend_choice;

/* Zero is the default of every field but `output`. */
typedef struct profmend_record_options {
  const char *output;     /* The shapes go beside it, with ".shapes" added. */
  const char *binary;     /* Profile only the executable or library of this file name, and read this copy. */
  const char *raw_output; /* Where to keep the samples of the hottest binary, as llvm-profgen reads them. */
  profmend_choice hardware; /* Sample with perf and the processor's branch records. */
  profmend_choice contexts; /* Make the profile context-sensitive. */
  unsigned overhead;        /* What sampling in software may add to the run time, in percent. */
  bool appends;             /* Add to the profile that is there. */
  bool is_text;
  bool shows_progress; /* On standard error. */
  profmend_listener *listener;
  void *user;
} profmend_record_options;

/* Runs `command`, which ends in NULL, with the caller's streams, and writes its profile. `status` receives
 * the command's exit status as a shell gives it, or -1 if it did not run. Until the call returns, signals
 * that ask a program to stop are blocked in the calling thread and passed on to the command. */
bool profmend_record(char *const *command, const profmend_record_options *options, int *status,
                     profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
