/* The model of an LLVM sample profile: a forest of contexts.
 *
 * A root holds a function's base profile. A child holds the samples of a callee when called from one site
 * of its parent. In a nested profile children are the bodies that were inlined. In a context-sensitive one
 * they are any callees, and `[main:2 @ foo]` is the child foo at site 2 of the root main. */
#pragma once

#include "names/names.h"
#include "profile/location.h"

/* The deepest nesting of contexts that is read or made, which bounds every recursion over them. */
enum { PM_CONTEXT_DEPTH_LIMIT = 1000 };

/* A callee, or a vtable, and its count. */
typedef struct pm_target {
  const pm_name *name;
  uint64_t count;
} pm_target;

typedef struct pm_record {
  pm_location location;
  uint64_t count;
  PM_VECTOR(pm_target) targets; /* Sorted by GUID. */
} pm_record;

typedef PM_VECTOR(pm_record) pm_records; /* Sorted by location. A missing location is unknown, not zero. */

enum { PM_WAS_INLINED = 1, PM_SHOULD_BE_INLINED = 2, PM_DUPLICATED_INTO_BASE = 4 };

typedef struct pm_context {
  const pm_name *name;
  pm_location site; /* In the parent; zero for a root. */
  uint64_t total, head, checksum;
  uint32_t attributes;
  bool is_flat; /* Marked !Flat. */
  bool is_path; /* Context-sensitive only: it leads to other contexts and has no entry of its own. */
  pm_records records;
  pm_records vtables;                      /* Targets are vtables, and counts are unused. */
  PM_VECTOR(struct pm_context *) children; /* Sorted by site, then GUID. */
} pm_context;

typedef struct pm_profile_kind {
  bool has_probes, is_context_sensitive, is_preinlined, is_flow_sensitive, is_partial, has_md5_names;
  bool has_unique_names; /* LLVM must keep ".__uniq.N" in symbols, even if no name here shows one. */
} pm_profile_kind;

/* A location without the bits that flow-sensitive passes add. */
static inline pm_location pm_base_location(pm_profile_kind kind, pm_location location) {
  if (kind.has_probes)
    location.discriminator = 0;
  else if (kind.is_flow_sensitive)
    location.discriminator &= PM_FS_BASE_MASK;
  return location;
}

typedef struct pm_cutoff {
  uint64_t cutoff; /* Of 1,000,000. */
  uint64_t min_count, count_count;
} pm_cutoff;

typedef struct pm_summary {
  uint64_t total, max_count, max_function_count, count_count, function_count;
  PM_VECTOR(pm_cutoff) cutoffs;
} pm_summary;

typedef struct pm_profile {
  pm_arena *arena;
  pm_names *names;
  pm_profile_kind kind;
  bool was_text;                 /* It was read from the text format. */
  PM_VECTOR(pm_context *) roots; /* In order of creation; writers sort. */
  pm_map roots_by_guid;
  pm_name_list symbols; /* The profiled binary's symbol list. */
  pm_summary summary;   /* As read, or computed where the file has none. Writers store it as it is. */
} pm_profile;

pm_profile *pm_profile_new(pm_arena *arena, pm_names *names, pm_profile_kind kind);

/* Each find returns NULL for what is absent, and each add creates it empty. Adding a record or a target
 * moves its neighbours; contexts never move. Adding in sorted order takes constant time. */
pm_context *pm_profile_find(const pm_profile *profile, const pm_name *name);
pm_context *pm_profile_add(pm_profile *profile, const pm_name *name);
pm_context *pm_context_find(const pm_context *parent, pm_location site, const pm_name *name);
pm_context *pm_context_add(pm_arena *arena, pm_context *parent, pm_location site, const pm_name *name);
pm_record *pm_records_find(const pm_records *records, pm_location location);
pm_record *pm_records_add(pm_arena *arena, pm_records *records, pm_location location);
pm_target *pm_record_find(const pm_record *record, const pm_name *name);
pm_target *pm_record_add(pm_arena *arena, pm_record *record, const pm_name *name);

/* The index of the first record, or child, at a location or after it. */
uint32_t pm_records_first_at(const pm_records *records, pm_location location);
uint32_t pm_context_first_at(const pm_context *parent, pm_location site);

/* How often the context was entered: the entry probe's count, else the head count, else the count at its
 * first location. */
uint64_t pm_context_entry_count(const pm_context *context, bool has_probes);
