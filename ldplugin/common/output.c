#include "common/output.h"

#include <unistd.h>

#include "profmend/input.h"
#include "support/file.h"
#include "support/install.h"
#include "support/process.h"

void pm_line_note_files(const pm_line *line, profmend_link *link) {
  profmend_link_set_output(link, (profmend_output){line->output, line->is_relocatable, line->folding});
  if (line->dependency_file)
    profmend_link_note_output(link, line->dependency_file);
  if (line->reproducer)
    profmend_link_note_output(link, line->reproducer);
  PM_EACH (path, line->map_files)
    profmend_link_note_output(link, *path);
  PM_EACH (path, line->inputs)
    profmend_link_note_input(link, *path);
}

/* Compilers delete the output of a link that fails. Where that is the very input that we refuse to replace,
 * it gets a second name first. */
static void keep_from_compiler(const pm_line *line, pm_error *error) {
  const char *kept = pm_arena_format(line->arena, "%s.kept", line->output);
  for (int number = 2; !access(kept, F_OK); number++)
    kept = pm_arena_format(line->arena, "%s.kept%d", line->output, number);
  pm_error cause = *error;
  if (pm_after(cause.message,
               pm_arena_format(line->arena, "%s: the output would replace the input", line->output)) &&
      !link(line->output, kept))
    pm_fail(error, "%s. The compiler may now delete it, so it is also kept as %s", cause.message, kept);
}

bool pm_line_check_files(const pm_line *line, profmend_link *link, pm_error *error) {
  if (profmend_link_check_files(link, error))
    return true;
  keep_from_compiler(line, error);
  return false;
}

bool pm_line_strip_probes(const pm_line *line, pm_error *error) {
  pm_file file;
  if (!line->strips_symbols || !pm_file_is_regular(line->output))
    return true;
  if (!pm_file_open(&file, line->output, error))
    return false;
  bool has_probes = profmend_object_has_probes(file.bytes);
  pm_file_close(&file);
  const char *arguments[] = {pm_llvm_path(line->arena, PM_OBJCOPY),
                             "--remove-section=.pseudo_probe",
                             "--remove-section=.pseudo_probe_desc",
                             "--",
                             line->output,
                             NULL};
  return !has_probes || pm_process_run(arguments, (pm_launch){0}, error) ||
         pm_fail_within(error, "%s: cannot strip the pseudo-probes", line->output);
}

void pm_line_remove_output(const pm_line *line) {
  if (pm_file_is_regular(line->output))
    unlink(line->output);
}
