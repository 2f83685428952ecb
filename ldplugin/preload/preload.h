/* The library that ld.profmend preloads into a linker that has a ThinLTO cache. */
#pragma once

/* Makes reads of standard input, in this process alone, give the contents of the file. */
void profmend_preload_serve(int descriptor);

/* When this is the last argument of lld, the library serves the file and changes its name to "-". */
#define PM_LLD_PROFILE_OPTION "--lto-sample-profile="

/* ld.profmend puts the library last in LD_PRELOAD, as a descriptor in this folder. */
#define PM_DESCRIPTOR_FOLDER "/proc/self/fd/"
