/* What a run makes. A link that has not changed takes it all from the cache, with no scan and no mending. */
#pragma once

#include "stage/pool.h"
#include "stage/sources.h"

typedef enum pm_product {
  PM_PRODUCT_SHAPES,
  PM_PRODUCT_BACKEND_PROFILE,
  PM_PRODUCT_SLICES, /* Each after its size, if the request keeps them. */
  PM_PRODUCT_EMITTED_PROFILE,
  PM_PRODUCT_REPORT,
  PM_PRODUCT_MESSAGES,
  PM_PRODUCT_COUNT
} pm_product;

typedef struct pm_products {
  pm_buffer bytes[PM_PRODUCT_COUNT];
  pm_backend_facts backend;
  pm_results rewritten; /* Empty when the original bitcode is to be linked. */
} pm_products;

void pm_products_free(pm_products *products);

/* Writes one to a file, unless `path` is NULL. */
bool pm_products_write(const pm_products *products, pm_product product, const char *path, pm_error *error);

/* A key for all that the products depend on. */
pm_key pm_products_key(const pm_link_request *request, const pm_sources *sources);

/* One cache entry holds the products, with the keys of the rewritten modules in their place. */
bool pm_products_recall(pm_products *products, pm_pool *pool, pm_key key);
void pm_products_remember(const pm_products *products, pm_pool *pool, pm_key key);
