#pragma once

#include "ir/module.h"
#include "names/names.h"

/* Adds counters for the module's probes. `id` must differ between the modules of a link. `program` is empty,
 * but for the one module that hosts the runtime: a ULEB capacity for call targets, and the program's record.
 */
bool pm_module_count(pm_names *names, pm_module *module, uint64_t id, pm_bytes program, pm_error *error);
