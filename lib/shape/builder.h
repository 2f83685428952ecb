/* Builds a shape from sites and edges that come in any order. */
#pragma once

#include "shape/shape.h"

typedef struct pm_draft_site {
  pm_site site; /* Its leader is not set until the draft is finished. */
  struct pm_draft_site *leader;
  uint32_t index;           /* In the finished shape. */
  uint32_t size, call_type; /* For the builder's user; see pm_cost. */
  bool has_position;
} pm_draft_site;

typedef struct pm_draft_edge {
  const pm_draft_site *from, *to;
} pm_draft_edge;

/* A zeroed draft is empty. */
typedef struct pm_draft {
  PM_VECTOR(pm_draft_site *) sites;
  PM_VECTOR(pm_draft_edge) edges;
  PM_VECTOR(pm_other_call) calls; /* Of lines: every direct call, repeats included. */
  pm_map sites_by_location;
} pm_draft;

/* The site at a location, added as a block if it is new. */
pm_draft_site *pm_draft_add(pm_arena *arena, pm_draft *draft, pm_location location);

/* Of several positions, a site keeps the first in the source. */
void pm_draft_site_position(pm_draft_site *site, int32_t line, unsigned column);

/* Makes the site a call. One that is seen both indirect and direct was promoted, and is indirect. */
void pm_draft_site_call(pm_draft_site *site, pm_site_kind kind, const pm_name *callee);

/* Also sorts the draft's sites. */
pm_shape *pm_draft_finish(pm_arena *arena, pm_draft *draft, const pm_name *name);
