#pragma once

#include <stdbool.h>

/* The LLVM options under which rewritten modules are to be compiled, ending in NULL. */
const char *const *pm_backend_options(bool has_profile, bool is_flow_sensitive);
