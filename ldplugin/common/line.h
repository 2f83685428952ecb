/* A linker's command line, read only as far as profmend must understand it. */
#pragma once

#include <sys/types.h>

#include "common/request.h"

#define PM_PLUGIN_NAME "profmend-LLVMgold.so"

typedef struct pm_line {
  pm_arena *arena;
  pm_request request;
  pm_words arguments;    /* With response files expanded, and without what follows. */
  pm_words taken;        /* Plugin options that the request took. */
  const char *llvmgold;  /* The -plugin that is LLVM's, */
  uint32_t plugin_index; /* and where among the arguments it, or profmend's, stood. */
  bool has_plugin;       /* Either of those. */
  bool has_llvm_options; /* Plugin options that only LLVM's LTO knows. */
  bool had_response_file;

  const char *output, *dependency_file;
  const char
      *default_cache;      /* profmend-thinlto-cache=, unless the line names a cache in the linker's words. */
  const char *reproducer;  /* The tarball of lld's --reproduce, which is not among the arguments. */
  const char *distributor; /* That of lld's DTLTO, or NULL. */
  pm_words library_folders;
  pm_words map_files; /* Files such as the map, in which the linker names its inputs. */
  pm_words inputs;    /* The files that the line names to be read. */
  profmend_folding folding;
  bool is_relocatable, remaps_inputs, strips_debug_info, strips_symbols;
  bool asks_for_help, asks_for_version;
} pm_line;

/* Replaces each @FILE by the words in the file. */
pm_words pm_expand_response_files(pm_arena *arena, pm_words words);

/* The arguments of a running process, without its name. Empty if they cannot be read. */
pm_words pm_process_arguments(pm_arena *arena, pid_t process);

/* `words` are the arguments, without the program's name. */
void pm_line_read(pm_line *line, pm_arena *arena, pm_words words);

void pm_words_append(pm_arena *arena, pm_words *words, const char *const *more, size_t count);
#define PM_WORDS_ADD(arena, words, ...) \
  pm_words_append(arena, words, (const char *[]){__VA_ARGS__}, PM_LENGTH(((const char *[]){__VA_ARGS__})))
