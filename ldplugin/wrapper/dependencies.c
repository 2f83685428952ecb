/* The file is one rule for Make, "output: input input ...", and then an empty rule for each input. */
#include "dependencies.h"

#include <ctype.h>
#include <string.h>

#include "preload/preload.h"
#include "support/file.h"

static void add_path(pm_buffer *out, const char *path) {
  for (; *path; path++) {
    if (*path == ' ' || *path == '#')
      pm_buffer_text(out, "\\");
    else if (*path == '$')
      pm_buffer_text(out, "$");
    pm_buffer_append(out, path, 1);
  }
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (text[length] && !isspace((unsigned char)text[length]))
    length += text[length] == '\\' && text[length + 1] == ' ' ? 2 : 1;
  return length;
}

static bool mentions(const char *word, size_t length, const char *part) {
  return memmem(word, length, part, strlen(part));
}

static void amend(const char *text, const char *scratch_name, pm_words paths, pm_buffer *out) {
  bool has_added = false;
  while (*text) {
    size_t length = PM_MAX(word_length(text), 1);
    if (!mentions(text, length, scratch_name) && !mentions(text, length, PM_DESCRIPTOR_FOLDER))
      pm_buffer_append(out, text, length);
    if (!has_added && text[length - 1] == ':') {
      has_added = true;
      PM_EACH (path, paths) {
        pm_buffer_text(out, " \\\n ");
        add_path(out, *path);
      }
    }
    text += length;
  }
  PM_EACH (path, paths) {
    pm_buffer_text(out, "\n");
    add_path(out, *path);
    pm_buffer_text(out, ":\n");
  }
}

bool pm_dependencies_amend(const pm_line *line, const pm_scratch *scratch, pm_words paths, pm_error *error) {
  pm_file file;
  if (!line->dependency_file || !pm_file_is_regular(line->dependency_file))
    return true;
  if (!pm_file_open(&file, line->dependency_file, error))
    return false;
  pm_buffer out = {0};
  amend(pm_arena_copy(line->arena, file.bytes.data, file.bytes.size), basename(scratch->path), paths, &out);
  pm_file_close(&file);
  bool ok = pm_file_write(line->dependency_file, pm_buffer_bytes(&out), error);
  pm_buffer_free(&out);
  return ok;
}
