/* What is known of the whole program, and the steps that learn it. This is most of a link's memory, and is
 * freed before LLVM's backends start. */
#pragma once

#include "backend/slice.h"
#include "match/match.h"
#include "shape/scopes.h"
#include "stage/messages.h"
#include "stage/pool.h"
#include "stage/sources.h"

typedef struct pm_mending {
  pm_arena *arena;
  pm_names names;

  pm_profile *profile; /* NULL in a link that has none. */
  pm_fs_encoding fs_encoding;
  const char *shapes_path;
  pm_shapes recorded_shapes; /* Of all binaries in the profile. */

  pm_scans scans;   /* By module. */
  bool lacks_scans; /* Some module could not be scanned, which only a link without a profile allows. */
  pm_program *program;

  pm_match_options matching;
  pm_findings findings;
  pm_profile *mended;
  pm_slicer *slicer; /* Use pm_mending_slicer. */
} pm_mending;

pm_mending *pm_mending_new(void);
void pm_mending_free(pm_mending *mending);

/* Parses the profile and its shapes, and settles `fs_encoding`. */
bool pm_mending_read(pm_mending *mending, const pm_link_request *request, const pm_sources *sources,
                     pm_error *error);

/* Fills `scans`. */
bool pm_mending_scan(pm_mending *mending, const pm_link_request *request, pm_pool *pool,
                     pm_messages *messages, pm_error *error);

/* The program that the scans make up, with the shapes of one kind. */
pm_program *pm_mending_join(const pm_mending *mending, const pm_link_request *request, bool has_probes);

/* Gives `matching` the pairs in the rename files. */
bool pm_mending_read_renames(pm_mending *mending, const pm_sources *sources, pm_messages *messages,
                             pm_error *error);

/* Gives `matching` the old shapes of this binary, and the profile's functions their identities. */
void pm_mending_identify(pm_mending *mending, const pm_link_request *request);

/* Both append: the mended profile as users get it, and the shapes of the program. */
void pm_mending_write_profile(const pm_mending *mending, bool is_text, pm_buffer *out);
void pm_mending_write_shapes(const pm_mending *mending, const pm_link_request *request, pm_buffer *out);

/* Made on the first call. NULL without a mended profile. */
const pm_slicer *pm_mending_slicer(pm_mending *mending);
