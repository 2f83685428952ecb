#include <errno.h>
#include <string.h>

#include "linking.h"
#include "profmend/merge.h"

typedef PM_VECTOR(profmend_merge_input) input_list;

static bool read_weighted(const char *text, profmend_merge_input *input, pm_error *error) {
  size_t digits = strspn(text, "0123456789");
  errno = 0;
  *input = (profmend_merge_input){text + digits + (text[digits] == ','), strtoull(text, NULL, 10)};
  return (text[digits] == ',' && input->weight && !errno && *input->path) ||
         pm_fail(error, "--weighted-input=%s: expected a whole number above 0, a comma and a profile", text);
}

/* The order of the inputs matters, so getopt is told to return them in place, as option 1. */
static bool read_arguments(pm_arena *arena, int argc, char **argv, input_list *inputs,
                           profmend_merge_options *wanted, pm_error *error) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"weighted-input", required_argument, NULL, 'w'},
                                          {"format", required_argument, NULL, 'f'},
                                          {0}};
  for (int option; (option = pm_option_next(argc, argv, "-:o:", options, error)) != -1;) {
    profmend_merge_input input = {optarg, 1};
    if (option == '?' || (option == 'f' && !pm_format_read(&wanted->is_text, error)) ||
        (option == 'w' && !read_weighted(optarg, &input, error)))
      return false;
    if (option == 1 || option == 'w')
      PM_PUSH(arena, *inputs, input);
    wanted->output = option == 'o' ? optarg : wanted->output;
  }
  for (int i = optind; i < argc; i++)
    PM_PUSH(arena, *inputs, (profmend_merge_input){argv[i], 1});
  return (wanted->output && inputs->count) || pm_fail(error, "expected -o OUTPUT and some profiles");
}

static int run(int argc, char **argv, pm_error *error) {
  pm_arena *arena = pm_arena_new();
  pm_paths lists = pm_arguments_expand(arena, &argc, &argv);
  input_list inputs = {0};
  profmend_merge_options wanted = {.listener = pm_message_print};
  int status = PM_EXIT_USAGE;
  if (read_arguments(arena, argc, argv, &inputs, &wanted, error))
    status = !(pm_outputs_check(PM_PATHS(wanted.output), lists, error) &&
               profmend_merge(inputs.items, inputs.count, &wanted, error));
  pm_arena_free(arena);
  return status;
}

const pm_command pm_merge_command = {
    .name = "merge",
    .summary = "Join profiles of several hosts, workloads and releases",
    .help =
        "Usage: profmend merge -o OUTPUT [OPTIONS] PROFILE...\n"
        "\n"
        "Adds up the profiles. Give the one of the newest code last: the others are mended onto it, with\n"
        "the shapes that lie beside each. Writes OUTPUT and OUTPUT.shapes. @FILE reads more arguments.\n"
        "\n"
        "  -o, --output=FILE         Where to write; may be one of the inputs\n"
        "  --weighted-input=N,FILE   An input whose counts are multiplied by N\n"
        "  --format=FORMAT           extbinary (the default) or text\n",
    .run = run,
};
