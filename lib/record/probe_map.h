/* Where the probes of a binary's sampled functions lie in its code. */
#pragma once

#include "elf/probe_section.h"
#include "elf/symbols.h"

typedef struct pm_mapped_body pm_mapped_body;

typedef struct pm_mapped_probe {
  uint64_t address;
  pm_mapped_body *body;
  pm_location location;
  bool is_call;
} pm_mapped_probe;

/* A function in the binary, or a body that is inlined there. */
struct pm_mapped_body {
  const pm_probe_descriptor *descriptor; /* NULL where there is none. */
  const pm_mapped_body *caller;
  uint32_t call, depth;
  PM_VECTOR(pm_location) locations; /* Of its own probes. */
};

typedef struct pm_mapped_function {
  pm_symbol symbol;
  bool is_wanted;
  const pm_symbol *owner; /* Of the symbols at its address, the one whose probes it has; or NULL. */
  PM_VECTOR(pm_mapped_probe) probes; /* By address. */
} pm_mapped_function;

typedef struct pm_probe_map {
  pm_arena *arena;
  PM_VECTOR(pm_mapped_function) functions; /* By address. */
} pm_probe_map;

/* Lists the functions, without their probes. The file must last as long as the map. */
pm_probe_map pm_probe_map_open(pm_arena *arena, pm_bytes file);

/* The function whose code holds the address, or NULL. */
pm_mapped_function *pm_probe_map_find(const pm_probe_map *map, uint64_t address);

/* Reads the probes of the wanted functions. */
bool pm_probe_map_fill(pm_probe_map *map, pm_names *names, pm_bytes file, pm_error *error);

/* The index of the function's first probe at the address or after it. */
uint32_t pm_mapped_function_first_at(const pm_mapped_function *function, uint64_t address);
