/* ld.profmend: stands where clang expects a linker, and runs the real one with the stage inside. */
#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "distributor.h"
#include "routes.h"
#include "scratch.h"
#include "support/install.h"

static const char help[] =
    "Usage: clang -flto=thin -fuse-ld=profmend [-Wl,-plugin-opt=OPTION]... OBJECTS\n"
    "\n"
    "Runs gold, GNU ld, mold or lld, and mends a stale sample profile inside the link.\n"
    "The output keeps the shapes of its code, for the link that will use its profile.\n"
    "\n"
    "Options, each after -plugin-opt=:\n"
    "  profmend-profile=FILE   the profile; by default the one from -fprofile-sample-use\n"
    "  profmend-binary=FILE    the binary that was profiled, its debug file or its shapes\n"
    "  profmend-emit=FILE      write the mended profile\n"
    "  profmend-report=FILE    write a report\n"
    "  profmend-linker=NAME    gold, bfd, mold, lld, lld-19 or a path; by default the system's ld,\n"
    "                          or NAME under -fuse-ld=NAME --ld-path=ld.profmend\n"
    "\n"
    "options.md in the manual lists the rest. Every other argument goes to the linker.\n"
    "--profmend-help prints this text without the linker's own.\n"
    "\n";

static bool is_lto(const pm_line *line) {
  return line->has_plugin || line->has_llvm_options;
}

/* The link as clang asked for it, less the options that only profmend knows. */
static bool link_without_stage(const pm_line *line, const pm_linker *linker, int *status, pm_error *error) {
  pm_arena *arena = line->arena;
  pm_run run = {.program = linker->path, .needs_response_file = line->had_response_file};
  pm_words_append(arena, &run.arguments, line->arguments.items, line->plugin_index);
  if (!linker->is_lld && is_lto(line))
    PM_WORDS_ADD(arena, &run.arguments, "-plugin",
                 line->llvmgold ? line->llvmgold : pm_llvm_path(arena, PM_LLVMGOLD));
  pm_words_append(arena, &run.arguments, line->arguments.items + line->plugin_index,
                  line->arguments.count - line->plugin_index);
  if (line->request.sample_profile && (linker->is_lld || is_lto(line)))
    PM_PUSH(arena, run.arguments,
            pm_arena_format(arena, "-plugin-opt=sample-profile=%s", line->request.sample_profile));
  if (line->reproducer)
    PM_PUSH(arena, run.arguments, pm_arena_format(arena, "--reproduce=%s", line->reproducer));
  pm_scratch scratch;
  if (!pm_scratch_open(&scratch, arena, error))
    return false;
  bool ok = pm_scratch_run(&scratch, &run, error);
  *status = run.status;
  pm_scratch_close(&scratch);
  return ok;
}

static bool run_linker(pm_line *line, profmend_link *link, int *status, pm_error *error) {
  pm_driver driver = pm_driver_read(line->arena);
  pm_linker linker;
  bool is_wanted;
  if (!pm_linker_find(line, &driver, &linker, error) ||
      !pm_request_check_output(&line->request, line->is_relocatable, &is_wanted, error))
    return false;
  /* clang would have added this, had it known that the linker is lld. */
  if (linker.is_lld && line->has_plugin && driver.has_fat_objects)
    *PM_INSERT(line->arena, line->arguments, line->plugin_index) = "--fat-lto-objects";
  if (line->default_cache && *line->default_cache && (linker.is_lld || is_lto(line)))
    PM_PUSH(line->arena, line->arguments,
            pm_arena_format(line->arena, "%s=%s",
                            linker.is_lld ? "--thinlto-cache-dir" : "-plugin-opt=cache-dir",
                            line->default_cache));
  bool was_asked = pm_request_has_profile(&line->request) || line->request.stage_options.count;
  bool stores_shapes = (linker.is_lld || is_lto(line)) && !line->strips_debug_info;
  bool is_too_old = linker.version < PM_OLDEST_LLD && !pm_request_may_rewrite(&line->request);
  if (!is_wanted || !(was_asked || stores_shapes) || is_too_old || line->asks_for_help ||
      line->asks_for_version)
    return link_without_stage(line, &linker, status, error);
  return (linker.is_lld ? pm_link_with_lld : pm_link_with_plugin)(line, &linker, link, status, error);
}

static bool run(pm_line *line, profmend_link *link, int *status, pm_error *error) {
  pm_line_note_files(line, link);
  if (!pm_line_check_files(line, link, error) || !run_linker(line, link, status, error))
    return false;
  if (*status || line->asks_for_help || line->asks_for_version || pm_line_strip_probes(line, error))
    return true;
  pm_line_remove_output(line);
  return false;
}

int main(int argc, char **argv) {
  pm_arena *arena = pm_arena_new();
  pm_error error;
  if (argc > 1 && !strcmp(argv[1], PM_DISTRIBUTE_OPTION)) {
    pm_distributor_run(arena, (pm_words){(const char **)argv + 2, (uint32_t)argc - 2, 0}, &error);
    pm_say_error(error.message);
    pm_arena_free(arena);
    return EXIT_FAILURE;
  }
  pm_line line;
  pm_line_read(&line, arena, (pm_words){(const char **)argv + 1, (uint32_t)argc - 1, 0});
  /* The linker's own help follows --help, as configure scripts search it. */
  bool asks_only_us = argc == 2 && !strcmp(argv[1], "--profmend-help");
  if (asks_only_us || line.asks_for_help) {
    fputs(help, stdout);
    fflush(stdout);
  }
  if (asks_only_us) {
    pm_arena_free(arena);
    return EXIT_SUCCESS;
  }
  int status = EXIT_FAILURE;
  profmend_link *link = pm_request_open(&line.request, &error);
  if (!link || !run(&line, link, &status, &error)) {
    pm_say_error(error.message);
    status = EXIT_FAILURE;
  }
  if (link)
    profmend_link_free(link);
  pm_arena_free(arena);
  return status;
}
