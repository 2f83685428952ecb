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

/* A line can hold several calls, of which its site names the first. */
typedef struct pm_other_call {
  pm_location location;
  const pm_name *callee;
} pm_other_call;

typedef struct pm_shape {
  const pm_name *name;
  const pm_name *label; /* What a profile of this binary calls it, where that is not its name; else NULL. */
  uint64_t checksum;    /* From the probe descriptor; 0 for a shape of lines. */
  const pm_name *file;  /* NULL where unknown. Stored shapes keep only its last component. */
  uint32_t line;
  PM_VECTOR(pm_site) sites;             /* Sorted by location. */
  PM_VECTOR(pm_edge) edges;             /* Sorted, without repeats. */
  PM_VECTOR(pm_other_call) other_calls; /* Sorted, without repeats. */
  bool is_overridden; /* The linker chose another definition. A profile may still have this one's checksum. */
  bool is_only_inlined; /* The binary has no function of its own for it. */
  bool is_minimal;      /* Its debug info has no linkage name and no first line, only line tables. */
  uint32_t fold;        /* Equal for the functions of a binary that share their machine code; else 0. */
  uint32_t binary;      /* An index into pm_shapes.binaries. */
} pm_shape;

typedef PM_VECTOR(pm_shape *) pm_shape_list;

/* An executable or a shared library. */
typedef struct pm_binary {
  const char *name;    /* Of its file, without folders; "" where unknown. */
  bool has_identities; /* Its shapes tell apart the functions of one name, which those of version 1 do not. */
  bool knows_folds;    /* Its symbols were read, for pm_shape.fold. */
} pm_binary;

/* The shapes of a module, a program, or the binaries of one recording. */
typedef struct pm_shapes {
  bool has_probes; /* Locations are probe ids, not lines. */
  pm_shape_list list;
  PM_VECTOR(pm_binary) binaries; /* Empty for a module. */
} pm_shapes;

/* The index of the site at a location, or PM_NO_SITE. */
uint32_t pm_shape_find(const pm_shape *shape, pm_location location);

/* The index of the first of the other calls at a location or after it. */
uint32_t pm_shape_first_other_call(const pm_shape *shape, pm_location location);

/* Whether the shape is known to call the function at that location. */
bool pm_shape_calls(const pm_shape *shape, pm_location location, const pm_name *callee);

/* The name under which a profile of its binary shows the function. */
static inline const pm_name *pm_shape_label(const pm_shape *shape) {
  return shape->label ? shape->label : pm_name_plain(shape->name);
}

/* Of a binary that stored no shapes, only the names of its sampled functions are known. */
static inline bool pm_shape_is_only_a_name(const pm_shape *shape) {
  return !shape->file && !shape->sites.count && !shape->checksum;
}

/* The last part of its file's path, or "". */
const char *pm_shape_file_name(const pm_shape *shape);

/* A hash of where in the source it starts, and of its checksum. */
uint64_t pm_shape_origin(const pm_shape *shape);

/* Where a profile of lines puts the code that has no line. */
static inline uint32_t pm_shape_lineless_offset(const pm_shape *shape) {
  return (0U - shape->line) & 0xffff;
}
