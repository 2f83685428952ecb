#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

static const pm_command *const commands[] = {
    &pm_record_command,
    &pm_merge_command,
    &pm_mend_command,
    &pm_report_command,
    &pm_explain_command,
    &pm_compare_command,
    &pm_shapes_command,
    &pm_scan_command,
    &pm_apply_command,
    &pm_slice_command,
    &pm_convert_command,
    &pm_show_command,
    NULL,
};

static void print_overview(FILE *out) {
  fputs("Mends stale LLVM sample profiles.\n\nUsage: profmend COMMAND [ARGUMENTS]\n\n", out);
  for (const pm_command *const *command = commands; *command; command++)
    fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
  fputs("\n`profmend COMMAND --help` describes a command. To mend inside a link:\n"
        "  clang -flto=thin -fuse-ld=profmend -Wl,-plugin-opt=profmend-profile=FILE ...\n",
        out);
}

static bool asks_for_help(const char *argument) {
  return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

static int run(const pm_command *command, int argc, char **argv) {
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0 && !command->runs_command; i++)
    if (asks_for_help(argv[i]))
      return fputs(command->help, stdout) < 0;
  pm_error error = {{0}};
  int status = command->run(argc, argv, &error);
  if (status == PM_WANTS_HELP)
    return fputs(command->help, stdout) < 0;
  if (*error.message)
    fprintf(stderr, "profmend: error: %s\n", error.message);
  if (*error.message && status == PM_EXIT_USAGE)
    fprintf(stderr, "See `profmend %s --help`.\n", command->name);
  return status;
}

int main(int argc, char **argv) {
  if (argc < 2 || asks_for_help(argv[1])) {
    print_overview(argc < 2 ? stderr : stdout);
    return argc < 2 ? PM_EXIT_USAGE : EXIT_SUCCESS;
  }
  if (!strcmp(argv[1], "--version"))
    return printf("profmend %s (LLVM %d)\n", PROFMEND_VERSION, PROFMEND_LLVM_MAJOR) < 0;
  for (const pm_command *const *command = commands; *command; command++)
    if (!strcmp(argv[1], (*command)->name))
      return run(*command, argc - 1, argv + 1);
  fprintf(stderr, "profmend: error: unknown command '%s'. See `profmend --help`.\n", argv[1]);
  return PM_EXIT_USAGE;
}
