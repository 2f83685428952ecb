/* Finding the other parts of an installation, which can be moved as a whole. */
#pragma once

#include "support/arena.h"

/* The program or library that holds this code. */
const char *pm_own_path(pm_arena *arena);

/* A file of the installation, such as "bin/ld.profmend", for code in its bin/ or lib/. */
const char *pm_installed_path(pm_arena *arena, const char *name);

/* A file of profmend's LLVM, such as "bin/ld.lld". It is a link to the system's, or in the tarball a copy. */
const char *pm_llvm_path(pm_arena *arena, const char *name);
