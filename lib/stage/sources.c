/* The files that the options name. Each input is read once, so it may be a pipe. */
#include <unistd.h>

#include "elf/old_shapes.h"
#include "profile/io.h"
#include "stage/flow_sensitive.h"
#include "stage/stage.h"

/* The profile, the binary if there is one, then rename files. */
static pm_paths list_sources(profmend_link *link) {
  pm_options *options = &link->options;
  pm_paths paths = {0};
  if (!options->profile)
    return paths;
  const char *beside = pm_arena_format(link->arena, "%s.shapes", options->profile);
  if (!options->binary && !access(beside, F_OK))
    options->binary = beside;
  PM_PUSH(link->arena, paths, options->profile);
  if (options->binary)
    PM_PUSH(link->arena, paths, options->binary);
  PM_EACH (path, options->renames)
    PM_PUSH(link->arena, paths, *path);
  return paths;
}

bool profmend_link_check_files(profmend_link *link, profmend_error *error) {
  pm_paths inputs = list_sources(link), outputs = {0},
           own = PM_PATHS(link->options.emit, link->options.report);
  PM_EACH (path, link->other_inputs)
    PM_PUSH(link->arena, inputs, *path);
  PM_EACH (path, link->other_outputs)
    PM_PUSH(link->arena, outputs, *path);
  PM_EACH (path, own)
    PM_PUSH(link->arena, outputs, *path);
  return pm_outputs_check(outputs, inputs, error) && pm_outputs_check_for_code(own, error);
}

bool pm_stage_open_sources(profmend_link *link, pm_error *error) {
  pm_paths paths = list_sources(link);
  PM_EACH (path, paths) {
    pm_source source = {.path = *path};
    if (!pm_file_open(&source.file, *path, error))
      return false;
    PM_PUSH(link->arena, link->sources, source);
    *PM_INSERT(link->arena, link->dependencies, link->dependencies.count - 1) = *path;
  }
  return true;
}

/* The encoding that the backends will use. The user's own option decides whether it is flow-sensitive. */
static pm_fs_encoding settle_discriminators(profmend_link *link) {
  const pm_llvm_options *options = &link->llvm_options;
  link->mending.profile->kind.is_flow_sensitive |= pm_llvm_options_switch(options, "-profile-isfs", false);
  pm_fs_encoding encoding =
      pm_profile_settle_discriminators(link->mending.profile, link->options.is_flow_sensitive);
  if (pm_llvm_options_switch(options, "-enable-fs-discriminator", encoding != PM_FS_NONE))
    return encoding == PM_FS_NONE ? PM_FS_HASHED : encoding;
  pm_profile_fold(link->mending.profile);
  return PM_FS_NONE;
}

bool pm_stage_read_sources(profmend_link *link, pm_error *error) {
  if (!link->options.profile)
    return true;
  const pm_source *source = link->sources.items;
  link->mending.profile =
      pm_profile_parse(link->mending.arena, &link->mending.names, source->file.bytes, error);
  if (!link->mending.profile)
    return pm_fail_within(error, "%s", source->path);
  link->fs_encoding = settle_discriminators(link);

  if (link->options.binary) {
    source++;
    if (!pm_old_shapes_read(link->mending.arena, &link->mending.names, source->file.bytes,
                            &link->mending.recorded_shapes, error))
      return pm_fail_within(error, "%s", source->path);
  }
  link->matching.ignore_checksums = link->options.ignores_checksums;
  return true;
}

bool pm_stage_write_product(const profmend_link *link, pm_product product, const char *path,
                            pm_error *error) {
  return !path || pm_file_write(path, pm_buffer_bytes(&link->products[product]), error);
}
