/* The shape of a source function: what a profile can name in it, with enough of the code to recognise each
 * place again in another version. Inlining is undone: an inlined body leaves a call in its caller's shape and
 * adds to the shape of its callee. */
#pragma once

#include "names/names.h"
#include "profile/location.h"

typedef enum pm_site_kind {
  PM_SITE_BLOCK,
  PM_SITE_DIRECT_CALL,
  PM_SITE_INDIRECT_CALL,
  PM_SITE_UNKNOWN, /* Only a profile speaks of it. */
} pm_site_kind;

#define PM_NO_SITE UINT32_MAX

/* A probe, or a line with a base discriminator. Those that optimisation removed are absent, so a shape can be
 * empty. */
typedef struct pm_site {
  pm_location location;
  const pm_name *callee; /* Of a direct call, where known. */
  int32_t line;          /* From the function's first line. */
  uint16_t column;       /* 0 where unknown. */
  uint8_t kind;          /* A pm_site_kind. */
  uint32_t fingerprint;  /* One bit for each sort of instruction there; 0 where unknown. */
  uint32_t leader;       /* The site that starts its block: itself, another, or PM_NO_SITE. */
} pm_site;

/* Control passes between two leaders, given as indices of sites. */
typedef struct pm_edge {
  uint32_t from, to;
} pm_edge;

typedef struct pm_shape {
  const pm_name *name;
  uint64_t checksum;   /* From the probe descriptor; 0 for a shape of lines. */
  const pm_name *file; /* NULL where unknown. Stored shapes keep only its last component. */
  uint32_t line;
  PM_VECTOR(pm_site) sites; /* Sorted by location. */
  PM_VECTOR(pm_edge) edges; /* Sorted, without repeats. */
} pm_shape;

typedef PM_VECTOR(pm_shape *) pm_shape_list;

/* The shapes of a module or a program. One name can have several, with different checksums. */
typedef struct pm_shapes {
  bool has_probes; /* Locations are probe ids, not lines. */
  pm_shape_list list;
} pm_shapes;

/* The index of the site at a location, or PM_NO_SITE. */
uint32_t pm_shape_find(const pm_shape *shape, pm_location location);
