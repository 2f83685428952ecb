#pragma once

#include "stage/mending.h"
#include "stage/products.h"

/* Makes the products for LLVM's backends: the rewritten modules and their profile, where there is any use in
 * them. */
bool pm_applying_run(const pm_link_request *request, pm_mending *mending, pm_pool *pool,
                     pm_products *products, pm_error *error);
