/* A linker's command line, read only as far as profmend must understand it. */
#pragma once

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
  pm_words library_folders;
  pm_words listings; /* Files such as the map, in which the linker names its inputs. */
  bool is_relocatable, remaps_inputs, strips_debug_info;
  bool asks_for_help, asks_for_version;
} pm_line;

/* Replaces each @FILE by the words in the file. */
pm_words pm_expand_response_files(pm_arena *arena, pm_words words);

/* `words` are the arguments, without the program's name. */
void pm_line_read(pm_line *line, pm_arena *arena, pm_words words);

/* For a link that was cut short, or that failed after the linker had written its output. */
void pm_line_remove_output(const pm_line *line);

void pm_words_append(pm_arena *arena, pm_words *words, const char *const *more, size_t count);
#define PM_WORDS_ADD(arena, words, ...) \
  pm_words_append(arena, words, (const char *[]){__VA_ARGS__}, PM_LENGTH(((const char *[]){__VA_ARGS__})))
