/* Joining profiles of several runs, hosts and releases. docs/merge.md explains how. */
#ifndef PROFMEND_MERGE_H
#define PROFMEND_MERGE_H

#include "profmend/link.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profmend_merge_input {
  const char *path; /* Its shapes are found beside it. */
  uint64_t weight;  /* What its counts are multiplied by. */
} profmend_merge_input;

typedef struct profmend_merge_options {
  const char *output; /* May be one of the inputs. The shapes go beside it. */
  bool is_text;
  profmend_listener *listener;
  void *user;
} profmend_merge_options;

/* The last input has the newest code, and the others are mended onto it. */
bool profmend_merge(const profmend_merge_input *inputs, size_t count, const profmend_merge_options *options,
                    profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
