#include "common/line.h"

#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include "support/file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void pm_words_append(pm_arena *arena, pm_words *words, const char *const *more, size_t count) {
  for (size_t i = 0; i < count; i++)
    PM_PUSH(arena, *words, more[i]);
}

pm_words pm_expand_response_files(pm_arena *arena, pm_words words) {
  pm_words given = {0}, expanded = {0};
  PM_PUSH(arena, given, "ld.profmend");
  pm_words_append(arena, &given, words.items, words.count);
  PM_PUSH(arena, given, NULL);
  int count = (int)given.count - 1;
  char **vector = (char **)given.items;
  expandargv(&count, &vector);
  for (int i = 1; i < count; i++) {
    const char *unmarked = pm_after(vector[i], BYTE_ORDER_MARK);
    if (!unmarked || *unmarked)
      PM_PUSH(arena, expanded, pm_arena_string(arena, unmarked ? unmarked : vector[i]));
  }
  if (vector != (char **)given.items)
    freeargv(vector);
  return expanded;
}

pm_words pm_process_arguments(pm_arena *arena, pid_t process) {
  pm_words words = {0};
  pm_file file;
  pm_error ignored;
  if (!pm_file_open(&file, pm_arena_format(arena, "/proc/%d/cmdline", (int)process), &ignored))
    return words;
  pm_cursor cursor = pm_cursor_over(file.bytes);
  for (pm_cursor_string(&cursor); cursor.left;)
    PM_PUSH(arena, words, pm_arena_string(arena, pm_cursor_string(&cursor)));
  pm_file_close(&file);
  return words;
}

typedef struct reader {
  pm_line *line;
  const char *const *at, *const *end;
  const char *value;
} reader;

/* What follows the name in the current argument. Linkers take one dash or two. */
static const char *after_name(const reader *in, const char *name) {
  const char *word = *in->at;
  return *word == '-' ? pm_after(word + 1 + (word[1] == '-'), name) : NULL;
}

static bool is_flag(const reader *in, const char *name) {
  const char *rest = after_name(in, name);
  return rest && !*rest;
}

static bool is_joined(reader *in, const char *name) {
  const char *rest = after_name(in, name);
  in->value = rest && *rest == '=' ? rest + 1 : NULL;
  return in->value;
}

/* Matches NAME=VALUE, or NAME and moves on to its VALUE. */
static bool is_option(reader *in, const char *name) {
  if (!is_flag(in, name) || in->at + 1 == in->end)
    return is_joined(in, name);
  in->value = *++in->at;
  return true;
}

/* As is_option, for a letter that its value may follow directly. */
static bool is_letter(reader *in, const char *letter) {
  if (is_option(in, letter))
    return true;
  in->value = **in->at == '-' ? pm_after(*in->at + 1, letter) : NULL;
  return in->value;
}

static bool is_any_option(reader *in, const char *const *names) {
  while (*names && !is_option(in, *names))
    names++;
  return *names;
}

/* Options whose value is a file to read. */
static const char *const input_options[] = {"T",
                                            "script",
                                            "dT",
                                            "default-script",
                                            "version-script",
                                            "dynamic-list",
                                            "retain-symbols-file",
                                            "symbol-ordering-file",
                                            "section-ordering-file",
                                            "call-graph-ordering-file",
                                            "just-symbols",
                                            "export-dynamic-symbol-list",
                                            "remap-inputs-file",
                                            NULL};

/* Options whose value could be taken for an input, as in `-soname libx.so -o libx.so`. */
static const char *const name_options[] = {"soname",
                                           "h",
                                           "e",
                                           "entry",
                                           "u",
                                           "undefined",
                                           "require-defined",
                                           "y",
                                           "trace-symbol",
                                           "z",
                                           "m",
                                           "l",
                                           "library",
                                           "init",
                                           "fini",
                                           "wrap",
                                           "dynamic-linker",
                                           "f",
                                           "auxiliary",
                                           "F",
                                           "filter",
                                           "audit",
                                           "depaudit",
                                           "exclude-libs",
                                           "export-dynamic-symbol",
                                           "keep-unique",
                                           NULL};

/* Each of these returns true when the argument is not to be passed on. */

static bool take_plugin_option(pm_line *line, const char *name, const char *value) {
  const char *option = pm_arena_format(line->arena, "%s%s", name, value);
  line->has_llvm_options |= pm_after(option, "mcpu=") || !strcmp(option, "thinlto");
  const char *cache = pm_after(option, "profmend-thinlto-cache=");
  if (cache)
    return (line->default_cache = cache);
  if (!pm_request_take(&line->request, option))
    return false;
  PM_PUSH(line->arena, line->taken, option);
  return true;
}

static bool take_plugin(pm_line *line, const char *path) {
  const char *name = basename(path);
  bool is_llvms = pm_after(name, "LLVMgold");
  if (!is_llvms && strcmp(name, PM_PLUGIN_NAME) != 0)
    return false;
  /* clang names its plugin even if it was built without one. */
  if (is_llvms && (name == path || pm_file_is_regular(path)))
    line->llvmgold = path;
  if (!line->has_plugin)
    line->plugin_index = line->arguments.count;
  line->has_plugin = true;
  return true;
}

static bool take_argument(reader *in) {
  pm_line *line = in->line;
  if (is_option(in, "plugin"))
    return take_plugin(line, in->value);
  if (is_option(in, "plugin-opt"))
    return take_plugin_option(line, "", in->value);
  if (is_option(in, "lto-sample-profile"))
    return take_plugin_option(line, "sample-profile=", in->value);
  if (is_option(in, "thinlto-cache-dir"))
    return take_plugin_option(line, "cache-dir=", in->value);
  if (is_option(in, "thinlto-jobs"))
    return take_plugin_option(line, "jobs=", in->value);
  if (after_name(in, "thinlto-index-only"))
    return take_plugin_option(line, "thinlto-index-only", "");
  if (is_option(in, "reproduce"))
    return (line->reproducer = in->value);

  if (is_option(in, "output") || is_letter(in, "o"))
    line->output = in->value;
  else if (is_option(in, "thinlto-distributor"))
    line->distributor = *in->value ? in->value : NULL;
  else if (is_option(in, "dependency-file"))
    line->dependency_file = in->value;
  else if (is_letter(in, "L") || is_option(in, "library-path"))
    PM_PUSH(line->arena, line->library_folders, in->value);
  else if (is_option(in, "Map") || is_joined(in, "why-extract") || is_joined(in, "print-archive-stats"))
    PM_PUSH(line->arena, line->map_files, in->value);
  else if (is_joined(in, "threads") || is_option(in, "thread-count"))
    take_plugin_option(line, "profmend-threads=", in->value);
  else if (is_option(in, "icf"))
    line->folding = !strcmp(in->value, "all")     ? PROFMEND_FOLD_ALL
                    : pm_after(in->value, "safe") ? PROFMEND_FOLD_SAFE
                                                  : PROFMEND_FOLD_NONE;
  else if (is_option(in, "mllvm"))
    PM_PUSH(line->arena, line->request.llvm_options, in->value);
  else if (is_any_option(in, input_options) || is_letter(in, "T"))
    PM_PUSH(line->arena, line->inputs, in->value);
  else if (**in->at != '-')
    PM_PUSH(line->arena, line->inputs, *in->at);
  else if (!is_any_option(in, name_options)) {
    line->is_relocatable |=
        is_flag(in, "r") || is_flag(in, "i") || is_flag(in, "relocatable") || is_flag(in, "Ur");
    bool strips_symbols = is_flag(in, "s") || is_flag(in, "strip-all");
    line->strips_symbols |= strips_symbols;
    line->strips_debug_info |= strips_symbols || is_flag(in, "S") || is_flag(in, "strip-debug");
    line->remaps_inputs |= after_name(in, "remap-inputs") != NULL;
    line->asks_for_help |= is_flag(in, "help");
    line->asks_for_version |= is_flag(in, "version");
  }
  return false;
}

void pm_line_read(pm_line *line, pm_arena *arena, pm_words words) {
  *line = (pm_line){.arena = arena, .request = {.arena = arena}, .output = "a.out"};
  PM_EACH (word, words)
    if (**word == '@') {
      line->had_response_file = true;
      PM_PUSH(arena, line->inputs, *word + 1);
    }
  words = pm_expand_response_files(arena, words);
  for (reader in = {line, words.items, words.items + words.count, NULL}; in.at < in.end; in.at++) {
    const char *const *first = in.at;
    if (!take_argument(&in))
      pm_words_append(arena, &line->arguments, first, (size_t)(in.at + 1 - first));
  }
  if (line->request.thinlto_cache)
    line->default_cache = NULL;
  else
    line->request.thinlto_cache = line->default_cache;
}
