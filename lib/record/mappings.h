/* Where a process has its code, so that addresses can be told as places in files. */
#pragma once

#include "elf/identity.h"
#include "support/map.h"
#include "support/vector.h"

/* A module's number and an offset in its file: the same in every process. 0 is no place. */
typedef uint64_t pm_code_place;

enum { PM_CODE_OFFSET_BITS = 40 };

static inline uint32_t pm_code_place_module(pm_code_place place) {
  return (uint32_t)(place >> PM_CODE_OFFSET_BITS);
}

static inline uint64_t pm_code_place_offset(pm_code_place place) {
  return place & (((uint64_t)1 << PM_CODE_OFFSET_BITS) - 1);
}

/* The address that a place has in its binary as linked, or 0. */
uint64_t pm_place_address(const pm_code_segments *segments, pm_code_place place);

/* An executable or a shared library. */
typedef struct pm_code_module {
  const char *path;
  uint32_t number;      /* Its index plus one. */
  const char *identity; /* As from pm_elf_identity; NULL until someone has read the file. */
  uint64_t limit;       /* The end of the part of the file that was mapped as code. */
} pm_code_module;

static inline pm_code_place pm_code_place_in(const pm_code_module *module, uint64_t offset) {
  return (uint64_t)module->number << PM_CODE_OFFSET_BITS | offset;
}

/* Set `arena` and zero the rest. */
typedef struct pm_code_modules {
  pm_arena *arena;
  PM_VECTOR(pm_code_module *) list;
  pm_map by_path;
} pm_code_modules;

typedef struct pm_mapping {
  uint64_t start, limit;
  pm_code_place place; /* Of `start`. */
} pm_mapping;

/* The code of one process. Later mappings hide earlier ones. */
typedef PM_VECTOR(pm_mapping) pm_mappings;

/* Adds the module if it is new. */
pm_code_module *pm_code_modules_get(pm_code_modules *modules, const char *path);

/* Reads a module's identity from a file, unless that is known or the file cannot be read. */
void pm_code_module_identify(pm_arena *arena, pm_code_module *module, const char *path);

void pm_mappings_add(pm_arena *arena, pm_mappings *mappings, pm_code_module *module, uint64_t start,
                     uint64_t size, uint64_t offset);
pm_code_place pm_mappings_find(const pm_mappings *mappings, uint64_t address);
