/* The functions in an ELF file's symbol table. */
#pragma once

#include "shape/shape.h"
#include "support/bytes.h"

typedef struct pm_symbol {
  uint64_t guid; /* Of the name that a profile would use. */
  uint64_t address, size;
  const char *name; /* Points into the file. */
} pm_symbol;

typedef PM_VECTOR(pm_symbol) pm_symbols;

/* Those that it defines. Empty if the bytes are no ELF file, or a stripped one. */
pm_symbols pm_elf_functions(pm_arena *arena, pm_bytes file);

/* Marks the shapes of the functions that the linker of this binary folded into one, as --icf does. */
void pm_shapes_find_folds(pm_shapes *shapes, pm_bytes binary);
