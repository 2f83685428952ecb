/* The files besides bitcode that the options name. Each is read once, so it may be a pipe. */
#pragma once

#include "stage/request.h"

typedef struct pm_source_file {
  const char *path; /* NULL for a file that was not given. */
  pm_file file;
} pm_source_file;

typedef struct pm_sources {
  pm_source_file profile, shapes;
  PM_VECTOR(pm_source_file) renames;
} pm_sources;

/* Their paths. */
pm_paths pm_sources_list(const pm_link_request *request);

/* Fails when an output would replace an input or another output. */
bool pm_sources_check_outputs(const pm_link_request *request, pm_error *error);

/* `sources` must be zeroed, and be closed even after a failure. */
bool pm_sources_open(pm_sources *sources, const pm_link_request *request, pm_error *error);
void pm_sources_close(pm_sources *sources);

/* A hash of their contents. */
pm_key pm_sources_key(const pm_sources *sources);
