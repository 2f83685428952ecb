/* How LLVM's backends are to compile the rewritten modules. */
#pragma once

#include "support/key.h"

/* How machine passes number the copies of a block in flow-sensitive discriminators. */
typedef enum pm_fs_encoding {
  PM_FS_NONE,
  PM_FS_HASHED,  /* LLVM's default: a hash of the absolute line is added, so moving a function changes all. */
  PM_FS_COUNTED, /* -improved-fs-discriminator: 1, 2, 3. */
} pm_fs_encoding;

/* How one module is rewritten for its backend. It has no padding, as it is sent to a worker. */
typedef struct pm_rewriting {
  pm_key digest;        /* Of all that the backend can read from the profile, and of the fields below. */
  uint32_t fs_encoding; /* A pm_fs_encoding. */
  uint32_t forgets_promotions; /* For tests. */
} pm_rewriting;

static inline pm_rewriting pm_rewriting_new(pm_key digest, pm_fs_encoding encoding, bool forgets_promotions) {
  return (pm_rewriting){pm_key_join(digest, (pm_key){encoding, forgets_promotions}), encoding,
                        forgets_promotions};
}

/* The size, in instructions, of the largest function that is imported for a hot call. LLVM's inliner takes
 * none that is larger. */
static inline uint32_t pm_backend_hot_import_limit(bool is_preinlined) {
  return is_preinlined ? 320 : 1000;
}

/* What the options of the backends depend on. */
typedef struct pm_backend_facts {
  bool has_profile, has_probes, is_preinlined;
  pm_fs_encoding fs_encoding;
} pm_backend_facts;

/* The LLVM options under which rewritten modules are to be compiled, ending in NULL. */
typedef struct pm_backend_options {
  const char *list[20];
} pm_backend_options;

pm_backend_options pm_backend_options_for(pm_backend_facts facts);
