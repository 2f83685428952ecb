/* The separate debug file of a stripped binary. */
#pragma once

#include "support/arena.h"
#include "support/file.h"

/* Looks where gdb does, by build id and by .gnu_debuglink, and first in `folder` unless that is NULL. Opens
 * the file that belongs to the binary at `path`, whose bytes are `binary`. */
bool pm_debug_file_find(pm_arena *arena, const char *path, pm_bytes binary, const char *folder,
                        pm_file *found);

/* Appends one binary with the code of the first file and the symbols and debug information of the second.
 * Fails unless both are 64-bit files in this machine's byte order. */
bool pm_debug_file_join(pm_bytes stripped, pm_bytes debug, pm_buffer *out);
