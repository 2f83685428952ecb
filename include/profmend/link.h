/* The stage as a link sees it: give it options and the chosen bitcode, run it, and take back rewritten
 * bitcode with what LLVM's backends need. All results live until profmend_link_free. */
#ifndef PROFMEND_LINK_H
#define PROFMEND_LINK_H

#include "profmend/input.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profmend_link profmend_link;

/* Receives the summary line and warnings, without a program name or a newline. */
typedef void profmend_listener(void *user, bool is_warning, const char *message);

profmend_link *profmend_link_new(profmend_listener *listener, void *user);
void profmend_link_free(profmend_link *link);

/* Sets one option, spelled as in docs/options.md without its "profmend-" prefix: "profile=app.prof",
 * "jobs=4". Fails on an unknown name or a bad value. */
bool profmend_link_option(profmend_link *link, const char *option, profmend_error *error);

/* Notes an option that the user gave LLVM, such as "-enable-fs-discriminator". The stage follows those that
 * bear on profiles. */
void profmend_link_llvm_option(profmend_link *link, const char *option);

/* Which functions with equal code the linker makes one, as by --icf. */
typedef enum profmend_folding { PROFMEND_FOLD_NONE, PROFMEND_FOLD_SAFE, PROFMEND_FOLD_ALL } profmend_folding;

/* The program or library that is being linked. */
typedef struct profmend_output {
  const char *path;
  bool is_relocatable; /* Such an object gets no shapes. */
  profmend_folding folding;
} profmend_output;

void profmend_link_set_output(profmend_link *link, profmend_output output);

/* Both note a file that the caller reads or writes, besides those that the options name. */
void profmend_link_note_input(profmend_link *link, const char *path);
void profmend_link_note_output(profmend_link *link, const char *path);

/* Fails when an output would replace an input or another output. A run starts with this check. */
bool profmend_link_check_files(profmend_link *link, profmend_error *error);

/* Adds a bitcode file that the linker chose, in link order, and returns its index. Workers read it by its
 * path and offset. Its bytes must last until the link has run. */
size_t profmend_link_add(profmend_link *link, const profmend_member *member);

/* Says that the linker prefers another file's definition of `symbol` to this module's. Among the
 * definitions that remain, the first wins. */
void profmend_link_discard(profmend_link *link, size_t module, const char *symbol);

/* Says that native code of this link defines `symbol`, and not a shared library. */
void profmend_link_note_native(profmend_link *link, const char *symbol);

/* Scans, mends and applies, and writes the files that the options ask for. It runs once, and frees all but
 * the results below. */
bool profmend_link_run(profmend_link *link, profmend_error *error);

/* A module's rewritten bitcode; empty when the original is to be linked. It defines the same symbols, and
 * under the option "count" also hidden ones with this prefix. */
#define PROFMEND_COUNTING_PREFIX "__profmend_"
profmend_bytes profmend_link_bitcode(const profmend_link *link, size_t module);

/* Frees the rewritten bitcode, once the caller has written it out. */
void profmend_link_free_bitcode(profmend_link *link);

/* The profile for LLVM's backends; empty when there is none. Whatever a backend reads from it is
 * reflected in the hashes of the rewritten modules, so a ThinLTO cache key may leave it out. */
profmend_bytes profmend_link_backend_profile(const profmend_link *link);

/* LLVM options for the backends, such as "-salvage-stale-profile=false", ending in NULL. They go before
 * the user's own. */
const char *const *profmend_link_llvm_options(const profmend_link *link);

/* The program's shapes, for the output's .debug.profmend section; empty when there are none. */
profmend_bytes profmend_link_shapes(const profmend_link *link);

/* The files besides bitcode that the run read, for dependency files, ending in NULL. */
const char *const *profmend_link_dependencies(const profmend_link *link);

#ifdef __cplusplus
}
#endif

#endif
