/* The stage from start to end. pipeline.c is the place to start reading. */
#pragma once

#include "stage/mending.h"
#include "stage/products.h"

/* Scans the modules and mends the profile. It fills `mending`, and all products but the shapes and those for
 * the backends. */
bool pm_pipeline_mend(const pm_link_request *request, const pm_sources *sources, pm_pool *pool,
                      pm_mending *mending, pm_products *products, pm_error *error);

/* Makes all the products of a link, or takes them from the cache. */
bool pm_pipeline_link(const pm_link_request *request, const pm_sources *sources, pm_pool *pool,
                      pm_products *products, pm_error *error);
