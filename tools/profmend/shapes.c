#include <stdlib.h>

#include "linking.h"
#include "profmend/input.h"

static bool is_compiler_output(const char *path) {
  pm_error ignored;
  profmend_input *input = profmend_input_open(path, &ignored);
  bool is = input && (input->is_archive || profmend_object_bitcode(input->members[0].bytes).size);
  profmend_input_close(input);
  return is;
}

static bool write_from_objects(profmend_link *link, char *const *paths, const char *output, pm_error *error) {
  if (!pm_linking_add(link, paths, error) || !profmend_link_mend(link, error))
    return false;
  if (!profmend_link_make_shapes(link).size)
    return pm_fail(error, "%s: no input has shapes. Compile with -flto=thin -gline-tables-only", *paths);
  return pm_file_write(output, profmend_link_make_shapes(link), error);
}

static bool write_shapes(profmend_link *link, char *const *inputs, const char *output, pm_error *error) {
  profmend_link_note_output(link, output);
  if (inputs[1] || is_compiler_output(inputs[0]))
    return write_from_objects(link, inputs, output, error);
  return profmend_link_check_files(link, error) && profmend_extract_shapes(inputs[0], output, error);
}

static int run(int argc, char **argv, pm_error *error) {
  profmend_link *link = pm_linking_new(&argc, &argv);
  const char *output;
  int status = PM_EXIT_USAGE;
  if (pm_output_read(argc, argv, &output, error))
    status = !write_shapes(link, argv + optind, output, error);
  profmend_link_free(link);
  return status;
}

const pm_command pm_shapes_command = {
    .name = "shapes",
    .summary = "Save what later links need to know of a profiled binary",
    .help =
        "Usage: profmend shapes BINARY -o OUTPUT\n"
        "       profmend shapes OBJECT... -o OUTPUT\n"
        "\n"
        "Writes the shapes of a binary, its debug file, or the objects and archives it was linked from, as\n"
        "a small file to keep with the binary's profile. A link finds PROFILE.shapes by itself.\n"
        "\n"
        "  -o, --output=FILE   Where to write\n",
    .run = run,
};
