/* What a link line asks of profmend, in the words of -plugin-opt. The plugin and ld.profmend share it. */
#pragma once

#include "profmend/link.h"
#include "support/error.h"
#include "support/vector.h"

#define PM_LLVMGOLD "lib/LLVMgold.so"

typedef PM_VECTOR(const char *) pm_words;

/* Set `arena` and zero the rest. The options must outlive it. */
typedef struct pm_request {
  pm_arena *arena;
  pm_words stage_options; /* Without their "profmend-". */
  const char *profile;    /* profmend-profile= */
  const char *linker;     /* profmend-linker= */

  /* From ld.profmend to the plugin. */
  const char *llvmgold;   /* profmend-llvmgold=: the plugin that clang chose. */
  const char *threads;    /* profmend-threads=: the linker's own count. */
  const char *input_list; /* profmend-input-list=: where the plugin lists the files that it read. */

  /* LLVM's own options. */
  const char *sample_profile, *thinlto_cache, *jobs;
  pm_words llvm_options; /* Those with a dash, which go to LLVM's own parser. */
  bool is_index_only;
} pm_request;

/* What follows the prefix, or NULL when the text does not start with it. */
const char *pm_after(const char *text, const char *prefix);

/* Notes a plugin option. True when it is profmend's to handle, and must not reach LLVM. */
bool pm_request_take(pm_request *request, const char *option);

bool pm_request_has_profile(const pm_request *request);

/* Whether LLVM's backends are better off reading their profile from standard input. */
bool pm_request_has_thinlto_cache(const pm_request *request);

/* Whether the stage may hand back bitcode, which is in the format of profmend's LLVM. */
bool pm_request_may_rewrite(const pm_request *request);

/* A stage with the request's options, which speaks on standard error. */
profmend_link *pm_request_open(const pm_request *request, pm_error *error);

/* Sets `is_wanted` unless the link has neither a use for shapes nor bitcode to rewrite. Fails when the user
 * would be left to think that a profile was used. */
bool pm_request_check_output(const pm_request *request, bool is_relocatable, bool *is_wanted,
                             pm_error *error);

void pm_say_error(const char *message);

/* The cause and cure to print after what LLVM said, where they are known; else "". */
const char *pm_cure_for_llvm_error(const char *message);
