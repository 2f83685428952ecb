/* The whole program as the linker resolved it, without any IR. */
#pragma once

#include "shape/scan.h"

typedef struct pm_function {
  const pm_name *name;
  const pm_shape *shape;           /* NULL when it is only declared, or has no probes or lines. */
  const pm_definition *definition; /* The one that prevails; NULL when it survives only inlined. */
  uint32_t module;                 /* That holds the definition. */
} pm_function;

typedef struct pm_program {
  bool has_probes;
  PM_VECTOR(pm_function *) functions; /* Every function that a module names, in link order. */
  pm_map functions_by_guid;
  pm_shapes shapes; /* One for each name and checksum: what a binary stores. */
  pm_name_list vtables;
} pm_program;

typedef struct pm_program_module {
  const pm_scan *scan;
  pm_map discarded; /* Keyed by GUID: symbols whose definition here the linker did not choose. */
} pm_program_module;

/* Joins the modules whose shapes are of the wanted kind. The others add only their names and definitions. */
pm_program *pm_program_join(pm_arena *arena, const pm_program_module *modules, size_t count, bool has_probes);

static inline pm_function *pm_program_find(const pm_program *program, const pm_name *name) {
  return pm_map_get(&program->functions_by_guid, name->guid);
}
