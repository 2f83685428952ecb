#pragma once

#include <stdbool.h>

/* How machine passes number the copies of a block in flow-sensitive discriminators. */
typedef enum pm_fs_encoding {
  PM_FS_NONE,
  PM_FS_HASHED,  /* LLVM's default: a hash of the absolute line is added, so moving a function changes all. */
  PM_FS_COUNTED, /* -improved-fs-discriminator: 1, 2, 3. */
} pm_fs_encoding;

/* The LLVM options under which rewritten modules are to be compiled, ending in NULL. */
typedef struct pm_backend_options {
  const char *list[12];
} pm_backend_options;

pm_backend_options pm_backend_options_for(bool has_profile, bool is_preinlined, pm_fs_encoding encoding);
