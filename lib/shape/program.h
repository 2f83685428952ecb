/* The whole program as the linker resolved it, without any IR. */
#pragma once

#include "shape/scan.h"

typedef struct pm_function {
  const pm_name *name;
  const pm_shape *shape;           /* NULL when it is only declared, or has no probes or lines. */
  const pm_definition *definition; /* The one that prevails; NULL when it survives only inlined. */
  uint32_t module;                 /* That holds the definition. */
  uint32_t copies;                 /* The modules that hold code of it, inlined or not. */
  pm_name_list
      clones;    /* The symbols that LLVM has split it into, such as `f.resume`. `definition` has them all. */
  bool has_code; /* Some code of the link can take its samples. */
  bool is_twin;  /* Another function has its plain name. */
  bool shares_symbol; /* Both are defined, so that a profile with this name would reach both. */
} pm_function;

typedef struct pm_program {
  bool has_probes;
  PM_VECTOR(pm_function *) functions; /* Every function that a module names, in link order. */
  pm_map functions_by_guid;
  pm_shapes shapes; /* What a binary stores: one for each name, and those of overridden definitions. */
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

/* Whether a profile can have a root for the function, which LLVM would give to no other. */
static inline bool pm_function_owns_name(const pm_function *function) {
  return !function->is_twin || (function->definition && !function->shares_symbol);
}
