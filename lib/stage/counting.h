#pragma once

#include "stage/mending.h"
#include "stage/products.h"

/* Rewrites the scanned modules so that the output counts its own probes. The products must hold its shapes.
 */
bool pm_counting_run(const pm_link_request *request, const pm_mending *mending, pm_pool *pool,
                     pm_products *products, pm_error *error);
