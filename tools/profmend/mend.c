#include <stdlib.h>

#include "linking.h"
#include "support/vector.h"

typedef struct request {
  pm_arena *arena;
  profmend_link *link;
  PM_VECTOR(const char *) slices;
  const char *profile, *output, *shapes, *llvm_options;
} request;

static bool read_arguments(request *self, int argc, char **argv, pm_error *error) {
  static const struct option options[] = {PM_LINK_OPTIONS,
                                          {"report", required_argument, NULL, PM_LINK_OPTION + 10},
                                          {"min-matched", required_argument, NULL, PM_LINK_OPTION + 11},
                                          {"quiet", no_argument, NULL, PM_LINK_OPTION + 12},
                                          {"test-ignore-checksums", no_argument, NULL, PM_LINK_OPTION + 13},
                                          {"output", required_argument, NULL, 'o'},
                                          {"format", required_argument, NULL, 'f'},
                                          {"slice", required_argument, NULL, 's'},
                                          {"emit-shapes", required_argument, NULL, 'h'},
                                          {"emit-llvm-options", required_argument, NULL, 'l'},
                                          {0}};
  for (int option; (option = pm_linking_next(self->link, argc, argv, ":o:", options, error)) != -1;) {
    if (option == '?' || (option == 'o' && !pm_linking_option(self->link, "emit", optarg, error)))
      return false;
    bool is_text;
    if (option == 'f' &&
        !(pm_format_read(&is_text, error) && pm_linking_option(self->link, "emit-format", optarg, error)))
      return false;
    if (option == 's')
      PM_PUSH(self->arena, self->slices, optarg);
    self->profile = option == PM_LINK_OPTION ? optarg : self->profile;
    self->output = option == 'o' ? optarg : self->output;
    self->shapes = option == 'h' ? optarg : self->shapes;
    self->llvm_options = option == 'l' ? optarg : self->llvm_options;
  }
  if (!self->profile)
    return pm_fail(error, "expected --profile=FILE");
  if (optind == argc)
    return pm_fail(error, "expected the program's objects or archives");
  return self->output || self->slices.count || pm_fail(error, "expected -o OUTPUT");
}

static bool check_slices(const request *self, pm_error *error) {
  size_t modules = profmend_link_module_count(self->link);
  return !self->slices.count || self->slices.count == modules ||
         pm_fail(error, "expected one --slice for each of the %zu modules, not %u", modules,
                 self->slices.count);
}

static void note_outputs(const request *self) {
  PM_EACH (slice, self->slices)
    profmend_link_note_output(self->link, *slice);
  if (self->shapes)
    profmend_link_note_output(self->link, self->shapes);
  if (self->llvm_options)
    profmend_link_note_output(self->link, self->llvm_options);
}

static bool write_llvm_options(const request *self, pm_error *error) {
  pm_buffer lines = {0};
  for (const char *const *option = profmend_link_llvm_options(self->link); *option; option++)
    pm_buffer_format(&lines, "-mllvm=%s\n", *option);
  bool ok = pm_file_write(self->llvm_options, pm_buffer_bytes(&lines), error);
  pm_buffer_free(&lines);
  return ok;
}

static bool write_outputs(const request *self, pm_error *error) {
  for (uint32_t i = 0; i < self->slices.count; i++)
    if (!pm_file_write(self->slices.items[i], profmend_link_slice(self->link, i), error))
      return false;
  return (!self->shapes || pm_file_write(self->shapes, profmend_link_make_shapes(self->link), error)) &&
         (!self->llvm_options || write_llvm_options(self, error));
}

static int run(int argc, char **argv, pm_error *error) {
  request self = {.arena = pm_arena_new(), .link = pm_linking_new(&argc, &argv)};
  int status = PM_EXIT_USAGE;
  if (read_arguments(&self, argc, argv, error)) {
    note_outputs(&self);
    status = !(pm_linking_add(self.link, argv + optind, error) && check_slices(&self, error) &&
               profmend_link_mend(self.link, error) && write_outputs(&self, error));
  }
  profmend_link_free(self.link);
  pm_arena_free(self.arena);
  return status;
}

const pm_command pm_mend_command = {
    .name = "mend",
    .summary = "Rewrite a stale profile for a program's new objects",
    .help =
        "Usage: profmend mend --profile=FILE -o OUTPUT [OPTIONS] INPUT...\n"
        "\n"
        "Writes a profile that is fresh for the inputs: objects compiled with -flto, archives of them, or\n"
        "their scans. @FILE reads more arguments from a file. Of two definitions, the first wins.\n"
        "\n" PM_LINK_OPTIONS_HELP
        "  -o, --output=FILE   Where to write the mended profile; - is standard output\n"
        "  --format=FORMAT     extbinary (the default) or text\n"
        "  --report=FILE       Also write a report\n"
        "  --min-matched=N     Fail when under N% of the samples are fresh or mended\n"
        "  --quiet             Leave out the summary line\n"
        "\n"
        "For distributed builds:\n"
        "  --slice=FILE              Write a module's slice. The Nth belongs to the Nth module\n"
        "  --emit-shapes=FILE        Write the program's shapes, to keep beside its next profile\n"
        "  --emit-llvm-options=FILE  Write clang's options for the backends, to be passed as @FILE\n",
    .run = run,
};
