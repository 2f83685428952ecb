/* Hashes of what backends read from the profile, each filed under a function whose code a backend must have
 * to read it. They go into the modules that hold those functions, and so into LLVM's cache keys. */
#pragma once

#include "profile/profile.h"
#include "shape/program.h"
#include "support/key.h"

typedef struct pm_digests pm_digests;

pm_digests *pm_digests_new(pm_arena *arena, const pm_profile *profile, const pm_program *program);

/* The result does not depend on the order in which roots are added. */
void pm_digests_add(pm_digests *digests, const pm_context *root);

pm_key pm_digests_of_definition(const pm_digests *digests, const pm_name *function);

/* The loader reads the root of a declared function too, but only for its calls, to order functions top-down.
 */
pm_key pm_digests_of_declaration(const pm_digests *digests, const pm_name *function);
