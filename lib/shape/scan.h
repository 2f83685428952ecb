/* What scanning one module finds: its shapes, and the facts that mend needs but no binary stores. */
#pragma once

#include "shape/shape.h"

/* The instructions that one site of a body accounts for, leaving out bodies inlined there. */
typedef struct pm_cost {
  pm_location location;
  uint32_t size;
  uint32_t call_type; /* Hash of the function type of an indirect call that is still there; else 0. */
} pm_cost;

/* A node of a definition's inline tree. Copies of one inlined call are one node. */
typedef struct pm_body {
  const pm_name *name;
  pm_location site;                     /* In the parent; zero for the definition itself. */
  uint32_t size;                        /* IR instructions, with those of the bodies inlined into it. */
  PM_VECTOR(pm_cost) costs;             /* Sorted by location. */
  PM_VECTOR(struct pm_body *) children; /* Sorted by site, then GUID, as contexts are. */
} pm_body;

void pm_body_sort_children(pm_body *body);

/* Both return NULL for what is absent, and `body` may be NULL. */
const pm_cost *pm_body_cost(const pm_body *body, pm_location site);
const pm_body *pm_body_child(const pm_body *body, pm_location site, const pm_name *name);

/* The code of both, for a function that LLVM has split. */
pm_body *pm_body_join(pm_arena *arena, const pm_body *first, const pm_body *second);

typedef struct pm_definition {
  const pm_name *symbol; /* As the linker knows it; body->name is what profiles call it. */
  pm_body *body;
  uint32_t type; /* Hash of its function type, as in pm_cost. */
  uint64_t code; /* A hash that is equal for definitions that a linker may fold into one. */
  bool is_local;
  bool is_weak;             /* Another definition of the symbol may do something else. */
  bool has_unnamed_address; /* No code compares its address. */
  bool is_copy;             /* available_externally: the real definition is elsewhere. */
  bool can_inline; /* Not noinline, optnone or interposable, and free of va_start, indirectbr and setjmp. */
} pm_definition;

typedef struct pm_scan {
  const pm_name *source; /* The path of its source file, or NULL. */
  pm_shapes shapes;      /* Empty when the module has neither probes nor line tables. */
  PM_VECTOR(pm_definition) definitions;
  pm_name_list declarations; /* Functions that it only declares, without intrinsics. */
  pm_name_list vtables;      /* Defined or declared. */
  bool has_line_tables;
  bool has_fs_discriminators; /* Compiled with -enable-fs-discriminator, as far as its lines show. */
  bool has_profile;           /* Compiled with a sample profile. */
} pm_scan;
