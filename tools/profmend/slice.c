#include <string.h>

#include "linking.h"
#include "support/vector.h"

typedef struct request {
  pm_arena *arena;
  const char *output, *imports, *suffix;
  PM_VECTOR(const char *) slices;
} request;

static bool read_arguments(request *self, int argc, char **argv, pm_error *error) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"imports", required_argument, NULL, 'i'},
                                          {"suffix", required_argument, NULL, 's'},
                                          {0}};
  for (int option; (option = pm_option_next(argc, argv, ":o:", options, error)) != -1;) {
    if (option == '?')
      return false;
    self->output = option == 'o' ? optarg : self->output;
    self->imports = option == 'i' ? optarg : self->imports;
    self->suffix = option == 's' ? optarg : self->suffix;
  }
  for (int i = optind; i < argc; i++)
    PM_PUSH(self->arena, self->slices,
            pm_arena_format(self->arena, "%s%s", argv[i], self->imports ? self->suffix : ""));
  return (self->output && self->slices.count) || pm_fail(error, "expected an input and -o OUTPUT");
}

/* The thin link writes one path a line. */
static bool read_imports(request *self, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, self->imports, error))
    return false;
  char *text = pm_arena_copy(self->arena, file.bytes.data, file.bytes.size), *rest;
  for (const char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
    PM_PUSH(self->arena, self->slices, pm_arena_format(self->arena, "%s%s", line, self->suffix));
  pm_file_close(&file);
  return true;
}

static int run(int argc, char **argv, pm_error *error) {
  request self = {.arena = pm_arena_new(), .suffix = ".slice"};
  pm_paths lists = pm_arguments_expand(self.arena, &argc, &argv);
  int status = PM_EXIT_USAGE;
  if (read_arguments(&self, argc, argv, error)) {
    PM_PUSH(self.arena, lists, self.imports);
    status = !(pm_outputs_check(PM_PATHS(self.output), lists, error) &&
               (!self.imports || read_imports(&self, error)) &&
               profmend_join_slices(self.slices.items, self.slices.count, self.output, error));
  }
  pm_arena_free(self.arena);
  return status;
}

const pm_command pm_slice_command = {
    .name = "slice",
    .summary = "Distributed builds: join slices into one backend's profile",
    .help =
        "Usage: profmend slice OBJECT --imports=FILE -o OUTPUT\n"
        "       profmend slice SLICE... -o OUTPUT\n"
        "\n"
        "Writes the profile for the ThinLTO backend of an object that `profmend apply` wrote: its own slice\n"
        "and those of the objects that it imports from. Pass it to clang as -fprofile-sample-use=OUTPUT.\n"
        "\n"
        "  --imports=FILE      The thin link's OBJECT.imports\n"
        "  --suffix=TEXT       What turns an object's path into its slice's; .slice by default\n"
        "  -o, --output=FILE   Where to write\n",
    .run = run,
};
