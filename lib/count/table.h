/* A module's table, which says what its counters count. */
#pragma once

#include "count/placement.h"
#include "support/bytes.h"

/* The function itself, which comes first, or a body that the compiler inlined into it. */
typedef struct pm_counted_frame {
  uint32_t parent, call_probe;
  const pm_name *name;
  uint64_t checksum;
} pm_counted_frame;

typedef struct pm_counted_site {
  uint32_t block, frame, probe;
  const pm_name *callee; /* Of a direct call, or NULL. */
  bool is_indirect;      /* Its targets are counted. */
} pm_counted_site;

/* The counters of a module follow the order of its functions and their blocks. */
typedef struct pm_counted_function {
  PM_VECTOR(pm_counted_block) blocks;
  PM_VECTOR(pm_counted_frame) frames;
  PM_VECTOR(pm_counted_site) sites;
} pm_counted_function;

typedef struct pm_counter_table {
  uint64_t id;
  PM_VECTOR(pm_counted_function) functions;
} pm_counter_table;

void pm_counter_table_write(const pm_counter_table *table, pm_buffer *out);

/* Fails on damaged bytes. Every index in the result is in bounds. */
bool pm_counter_table_read(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_counter_table *table);
