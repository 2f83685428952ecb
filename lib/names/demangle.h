#pragma once

#include "names/names.h"

/* The name as its author wrote it, for C++ and Rust, without the suffix that makes a static function's
 * name unique. Other names come back as they are. */
const char *pm_name_display(pm_arena *arena, const pm_name *name);
