#include "stage/sources.h"

#include <unistd.h>

#include "shape/store.h"

/* Those beside the profile serve where the options name none. */
static const char *find_shapes(const pm_link_request *request) {
  const pm_options *options = &request->options;
  if (options->binary || !options->profile)
    return options->binary;
  const char *beside = pm_shapes_path(request->arena, options->profile);
  return access(beside, F_OK) ? NULL : beside;
}

pm_paths pm_sources_list(const pm_link_request *request) {
  pm_paths paths = {0};
  const char *shapes = find_shapes(request);
  if (request->options.profile)
    PM_PUSH(request->arena, paths, request->options.profile);
  if (shapes)
    PM_PUSH(request->arena, paths, shapes);
  PM_EACH (path, request->options.renames)
    PM_PUSH(request->arena, paths, *path);
  return paths;
}

bool pm_sources_check_outputs(const pm_link_request *request, pm_error *error) {
  pm_paths inputs = pm_sources_list(request), outputs = {0},
           own = PM_PATHS(request->options.emit, request->options.report);
  PM_EACH (path, request->other_inputs)
    PM_PUSH(request->arena, inputs, *path);
  PM_EACH (path, request->other_outputs)
    PM_PUSH(request->arena, outputs, *path);
  PM_EACH (path, own)
    PM_PUSH(request->arena, outputs, *path);
  return pm_outputs_check(outputs, inputs, error) && pm_outputs_check_for_code(own, error);
}

static bool open_source(pm_source_file *source, const char *path, pm_error *error) {
  source->path = path;
  return !path || pm_file_open(&source->file, path, error);
}

bool pm_sources_open(pm_sources *sources, const pm_link_request *request, pm_error *error) {
  bool ok = open_source(&sources->profile, request->options.profile, error) &&
            open_source(&sources->shapes, find_shapes(request), error);
  PM_EACH (path, request->options.renames)
    ok = ok && open_source(PM_INSERT(request->arena, sources->renames, sources->renames.count), *path, error);
  return ok;
}

void pm_sources_close(pm_sources *sources) {
  pm_file_close(&sources->profile.file);
  pm_file_close(&sources->shapes.file);
  PM_EACH (source, sources->renames)
    pm_file_close(&source->file);
}

pm_key pm_sources_key(const pm_sources *sources) {
  pm_key key = pm_key_join(pm_key_of(sources->profile.file.bytes), pm_key_of(sources->shapes.file.bytes));
  PM_EACH (source, sources->renames)
    key = pm_key_join(key, pm_key_of(source->file.bytes));
  return pm_key_add_number(key, sources->shapes.path != NULL);
}
