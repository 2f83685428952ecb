#include "merge/shaped.h"

#include <unistd.h>

#include "elf/old_shapes.h"
#include "profile/summary.h"
#include "shape/store.h"
#include "support/file.h"

bool pm_shaped_load(pm_arena *arena, pm_names *names, const char *path, pm_shaped_profile *shaped,
                    pm_error *error) {
  const char *beside = pm_shapes_path(arena, path);
  *shaped = (pm_shaped_profile){.profile = pm_profile_load(arena, names, path, error)};
  return shaped->profile &&
         (access(beside, F_OK) || pm_old_shapes_load(arena, names, beside, &shaped->shapes, error));
}

bool pm_shaped_knows_code(const pm_shaped_profile *shaped) {
  PM_EACH (shape, shaped->shapes.list)
    if (!pm_shape_is_only_a_name(*shape))
      return true;
  return false;
}

bool pm_shaped_save(const pm_shaped_profile *shaped, const char *path, bool is_text, pm_error *error) {
  pm_profile *profile = shaped->profile;
  const char *beside = pm_shapes_path(profile->arena, path);
  pm_buffer bytes = {0};
  profile->summary = pm_summary_compute(profile->arena, profile);
  pm_profile_write(profile, is_text ? PM_FORMAT_TEXT : PM_FORMAT_COMPRESSED_EXTBINARY, &bytes);
  bool ok = pm_file_write(path, pm_buffer_bytes(&bytes), error);
  bytes.size = 0;
  if (ok && (pm_shaped_knows_code(shaped) || shaped->shapes.binaries.count > 1)) {
    pm_shapes_write(&shaped->shapes, &bytes);
    ok = pm_file_write(beside, pm_buffer_bytes(&bytes), error);
  } else if (ok) {
    unlink(beside); /* They were another binary's. */
  }
  pm_buffer_free(&bytes);
  return ok;
}
