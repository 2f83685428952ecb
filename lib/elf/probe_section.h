/* Parses the sections that LLVM leaves in a binary built with pseudo-probes. */
#pragma once

#include "shape/shape.h"
#include "support/bytes.h"
#include "support/error.h"

/* The deepest inline stack that is read. */
enum { PM_PROBE_DEPTH_LIMIT = 4096 };

typedef struct pm_probe_descriptor {
  const pm_name *name;
  uint64_t checksum;
} pm_probe_descriptor;

typedef PM_VECTOR(pm_probe_descriptor) pm_probe_descriptors;

/* Reads .pseudo_probe_desc. A function may be described more than once. */
bool pm_probe_descriptors_read(pm_arena *arena, pm_names *names, pm_bytes section,
                               pm_probe_descriptors *descriptors, pm_error *error);

typedef struct pm_stored_probe {
  uint64_t id, discriminator;
  pm_site_kind kind;
  uint64_t symbol; /* The GUID of the symbol that holds its code... */
  uint64_t offset; /* ...and its place there. */
} pm_stored_probe;

typedef struct pm_probe_visitor {
  /* Starts a function, for which `caller` is NULL, or a body inlined at the caller's probe `call`. The result
   * stands for it in later calls, and is not NULL. */
  void *(*enter)(struct pm_probe_visitor *self, void *caller, uint64_t call, uint64_t guid);
  void (*visit)(struct pm_probe_visitor *self, void *body, const pm_stored_probe *probe);
} pm_probe_visitor;

/* Reads .pseudo_probe. */
bool pm_probe_section_walk(pm_bytes section, pm_probe_visitor *visitor, pm_error *error);
