/* The files that the options name. Each input is read once, so it may be a pipe. */
#include <unistd.h>

#include "elf/old_shapes.h"
#include "profile/io.h"
#include "stage/flow_sensitive.h"
#include "stage/stage.h"

static bool is_spared(const profmend_link *link, const char *input, pm_error *error) {
  return pm_output_check(link->options.emit, input, error) &&
         pm_output_check(link->options.report, input, error);
}

static bool open_source(profmend_link *link, const char *path, pm_error *error) {
  pm_source source = {.path = path};
  if (!is_spared(link, path, error) || !pm_file_open(&source.file, path, error))
    return false;
  PM_PUSH(link->arena, link->sources, source);
  *PM_INSERT(link->arena, link->dependencies, link->dependencies.count - 1) = path;
  return true;
}

bool pm_stage_open_sources(profmend_link *link, pm_error *error) {
  pm_options *options = &link->options;
  if (!options->profile)
    return true;
  const char *beside = pm_arena_format(link->arena, "%s.shapes", options->profile);
  if (!options->binary && !access(beside, F_OK))
    options->binary = beside;
  bool ok = open_source(link, options->profile, error) &&
            (!options->binary || open_source(link, options->binary, error));
  PM_EACH (path, options->renames)
    ok = ok && open_source(link, *path, error);
  PM_EACH (module, link->modules)
    ok = ok && is_spared(link, module->name, error);
  return ok;
}

bool pm_stage_read_sources(profmend_link *link, pm_error *error) {
  if (!link->options.profile)
    return true;
  const pm_source *source = link->sources.items;
  link->profile = pm_profile_parse(link->arena, &link->names, source->file.bytes, error);
  if (!link->profile)
    return pm_fail_within(error, "%s", source->path);
  link->fs_encoding = pm_profile_settle_discriminators(link->profile, link->options.is_flow_sensitive);

  if (link->options.binary) {
    source++;
    if (!pm_old_shapes_read(link->arena, &link->names, source->file.bytes, &link->old_shapes, error))
      return pm_fail_within(error, "%s", source->path);
    link->matching.old_shapes = &link->old_shapes;
  }
  link->matching.ignore_checksums = link->options.ignores_checksums;
  return true;
}

bool pm_stage_write_product(const profmend_link *link, pm_product product, const char *path,
                            pm_error *error) {
  return !path || pm_file_write(path, pm_buffer_bytes(&link->products[product]), error);
}
