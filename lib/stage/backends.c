#include "stage/backends.h"

#include <stddef.h>

const char *const *pm_backend_options(bool has_profile, bool is_flow_sensitive) {
  static const char *const for_profile[] = {
      "-enable-fs-discriminator",
      /* The profile is fresh now. What LLVM would pair or reject on top of that is wrong. */
      "-salvage-stale-profile=false",
      "-salvage-unused-profile=false",
      "-min-functions-for-staleness-error=4294967295",
      "-no-warn-sample-unused",
      /* A call that never runs in an inlined copy must lose the weight that it brought from the original. */
      "-profile-sample-block-accurate",
      /* Fitting left only contexts that are small enough. Their code has grown by the compiler's inlining,
       * past LLVM's limit of 3000, and a context that is refused loses its samples. */
      "-sample-profile-hot-inline-threshold=15000",
      NULL,
  };
  static const char *const for_none[] = {"-enable-fs-discriminator", NULL};
  return (has_profile ? for_profile : for_none) + !is_flow_sensitive;
}
