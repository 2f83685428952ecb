/* Learns what lld would link, runs the stage on that, and runs lld on the result. */
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "dependencies.h"
#include "distributor.h"
#include "preload/preload.h"
#include "profmend/offline.h"
#include "replacements.h"
#include "reproducer.h"
#include "routes.h"
#include "support/file.h"

typedef struct route {
  const pm_line *line;
  const pm_linker *lld;
  profmend_link *link;
  pm_resolution resolution;
  pm_replacements replacements;
  pm_scratch scratch;
  pm_run run;
} route;

/* A link of nothing but bitcode has no native object, so lld makes one from the first module. */
static bool compile_model(route *way, pm_file *model, pm_error *error) {
  const pm_bitcode_input *source = way->replacements.sources.items[0];
  size_t member = 0;
  while (!source->modules[member])
    member++;
  const char *path = pm_scratch_path(&way->scratch, "model.o");
  pm_run run = {.program = way->lld->peer ? way->lld->peer : way->lld->path};
  PM_WORDS_ADD(way->line->arena, &run.arguments, "-r", "--lto-O0", pm_scratch_path(&way->scratch, "model.bc"),
               "--reproduce=/dev/null", "-o", path);
  return pm_scratch_write(&way->scratch, "model.bc",
                          profmend_object_bitcode(source->input->members[member].bytes), error) &&
         pm_scratch_run(&way->scratch, &run, error) && pm_file_open(model, path, error);
}

static bool open_model(route *way, pm_file *model, pm_error *error) {
  PM_EACH (path, way->resolution.files) {
    if (!pm_file_open(model, *path, error))
      return false;
    if (profmend_object_is_native(model->bytes))
      return true;
    pm_file_close(model);
  }
  return compile_model(way, model, error);
}

static bool add_shapes(route *way, pm_error *error) {
  pm_bytes shapes = profmend_link_shapes(way->link);
  if (!shapes.size)
    return true;
  int descriptor = pm_scratch_create(&way->scratch, "profmend-shapes.o", error);
  if (descriptor < 0)
    return false;
  pm_file model = {0};
  bool ok = open_model(way, &model, error) &&
            profmend_object_write_shapes(descriptor, model.bytes, shapes, false, error);
  pm_file_close(&model);
  close(descriptor);
  PM_PUSH(way->line->arena, way->run.arguments, pm_scratch_path(&way->scratch, "profmend-shapes.o"));
  return ok;
}

static bool add_backend_profile(route *way, pm_error *error) {
  pm_bytes profile = profmend_link_backend_profile(way->link);
  if (!profile.size)
    return true;
  way->run.last_argument =
      pm_arena_format(way->line->arena, PM_LLD_PROFILE_OPTION "%s/mended.prof", way->scratch.alias);
  way->run.serves_profile =
      pm_request_has_thinlto_cache(&way->line->request) && !pm_reproducer_path(way->line);
  return pm_scratch_write(&way->scratch, "mended.prof", profile, error);
}

static bool refuse_version(const pm_line *line, const pm_linker *lld, pm_error *error) {
  return pm_fail(error,
                 "%s is lld %d, which cannot read the bitcode that profmend's LLVM %d writes. %s, "
                 "or build profmend with -DPROFMEND_LLVM_CONFIG=llvm-config-%d",
                 lld->path, lld->version, PROFMEND_LLVM_MAJOR,
                 line->distributor ? "Distribute with that LLVM's clang and lld" : "Ask for plain lld",
                 PM_MAX(lld->version, PM_OLDEST_LLD));
}

/* Ours come first, so that the user's own options win and no state such as --start-lib applies. */
static bool prepare(route *way, pm_error *error) {
  const pm_line *line = way->line;
  pm_words *arguments = &way->run.arguments;
  way->run = (pm_run){.program = way->lld->path, .needs_response_file = true, .is_captured = true};
  if (isatty(STDERR_FILENO))
    PM_PUSH(line->arena, *arguments, "--color-diagnostics");
  for (const char *const *option = profmend_link_llvm_options(way->link); *option; option++)
    PM_WORDS_ADD(line->arena, arguments, "-mllvm", *option);
  way->run.runs_backends = profmend_link_backend_profile(way->link).size;
  if (way->run.runs_backends)
    PM_PUSH(line->arena, *arguments, "--disable-verify");
  pm_words last = {0};
  if (line->distributor && !pm_distributor_prepare(line, way->link, &way->scratch, arguments, &last, error))
    return false;
  if (!add_shapes(way, error) || !add_backend_profile(way, error) ||
      !pm_replacements_write(&way->replacements, way->link, &way->scratch, arguments, error))
    return false;
  pm_replacements_close_inputs(&way->replacements);
  profmend_link_free_bitcode(way->link);
  if (line->remaps_inputs && way->replacements.replaced.count)
    return pm_fail(error,
                   "--remap-inputs cannot be used with a profile under lld, where profmend needs it to hand "
                   "back bitcode. Name the inputs directly, or choose another profmend-linker=");
  pm_words_append(line->arena, arguments, line->arguments.items, line->arguments.count);
  pm_words_append(line->arena, arguments, last.items, last.count);
  if (line->reproducer)
    PM_PUSH(line->arena, *arguments, pm_arena_format(line->arena, "--reproduce=%s", line->reproducer));
  /* Another lld could take over, but not the remote compiler that comes with it. */
  if (way->replacements.replaced.count)
    way->run.program = line->distributor && way->lld->peer != way->lld->path ? NULL : way->lld->peer;
  return way->run.program || refuse_version(line, way->lld, error);
}

static void pass_on(route *way, pm_buffer *text, int stream) {
  pm_buffer restored = {0};
  pm_replacements_restore_names(&way->replacements, &way->scratch, pm_buffer_bytes(text), &restored);
  pm_descriptor_write(stream, pm_buffer_bytes(&restored));
  pm_buffer_free(&restored);
  pm_buffer_free(text);
}

static bool restore_map_file(route *way, const char *path, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  pm_buffer restored = {0};
  pm_replacements_restore_names(&way->replacements, &way->scratch, file.bytes, &restored);
  bool is_same = restored.size == file.bytes.size &&
                 (!restored.size || !memcmp(restored.data, file.bytes.data, restored.size));
  pm_file_close(&file);
  bool ok = is_same || pm_file_write(path, pm_buffer_bytes(&restored), error);
  pm_buffer_free(&restored);
  return ok;
}

static bool restore(route *way, pm_error *error) {
  const pm_line *line = way->line;
  PM_EACH (path, line->map_files)
    if (pm_file_is_regular(*path) && !restore_map_file(way, *path, error))
      return false;
  pm_words paths = way->replacements.replaced;
  for (const char *const *path = profmend_link_dependencies(way->link); *path; path++)
    PM_PUSH(line->arena, paths, *path);
  const char *tarball = pm_reproducer_path(line);
  return pm_replacements_restore_files(&way->replacements, &way->scratch, error) &&
         (!tarball || pm_reproducer_amend(tarball, &way->replacements, &way->scratch, error)) &&
         (way->run.status || pm_dependencies_amend(line, &way->scratch, paths, error));
}

static bool run_lld(route *way, pm_error *error) {
  bool ok = pm_scratch_run(&way->scratch, &way->run, error);
  const char *cure =
      pm_cure_for_llvm_error(pm_arena_copy(way->line->arena, way->run.errors.data, way->run.errors.size));
  pass_on(way, &way->run.output, STDOUT_FILENO);
  pass_on(way, &way->run.errors, STDERR_FILENO);
  if (way->run.status && *cure)
    pm_say_error(cure);
  ok = ok && restore(way, error);
  if (!ok)
    pm_line_remove_output(way->line);
  return ok;
}

/* A distributor is given files by their paths, which should be the same in every link. */
static bool open_scratch(route *way, pm_error *error) {
  const pm_line *line = way->line;
  return line->distributor
             ? pm_scratch_open_at(&way->scratch, line->arena,
                                  pm_arena_format(line->arena, "%s.profmend-dtlto", line->output), error)
             : pm_scratch_open(&way->scratch, line->arena, error);
}

bool pm_link_with_lld(const pm_line *line, const pm_linker *linker, profmend_link *link, int *status,
                      pm_error *error) {
  route way = {.line = line, .lld = linker, .link = link, .replacements = {.arena = line->arena}};
  const char *reader = pm_request_may_rewrite(&line->request) && linker->peer ? linker->peer : linker->path;
  if (linker->version < PM_OLDEST_LLD)
    return refuse_version(line, linker, error);
  if (!pm_resolution_ask(line, reader, &way.resolution, status, error))
    return false;
  if (*status)
    return true;
  PM_EACH (path, way.resolution.files)
    profmend_link_note_input(link, *path);
  PM_EACH (symbol, way.resolution.native)
    profmend_link_note_native(link, *symbol);
  if (line->distributor)
    profmend_link_keep_slices(link);
  bool ok = pm_line_check_files(line, link, error) &&
            pm_replacements_gather(&way.replacements, &way.resolution, link, error) &&
            profmend_link_run(link, error) && open_scratch(&way, error);
  if (ok) {
    ok = prepare(&way, error) && run_lld(&way, error);
    *status = way.run.status;
    pm_scratch_close(&way.scratch);
  }
  pm_replacements_close_inputs(&way.replacements);
  return ok;
}
