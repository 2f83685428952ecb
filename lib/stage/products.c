#include "stage/products.h"

#include "support/threads.h"

void pm_products_free(pm_products *products) {
  for (int i = 0; i < PM_PRODUCT_COUNT; i++)
    pm_buffer_free(&products->bytes[i]);
  pm_results_free(&products->rewritten);
}

bool pm_products_write(const pm_products *products, pm_product product, const char *path, pm_error *error) {
  return !path || pm_file_write(path, pm_buffer_bytes(&products->bytes[product]), error);
}

pm_key pm_products_key(const pm_link_request *request, const pm_sources *sources) {
  pm_key key = pm_key_join(request->key, pm_sources_key(sources));
  PM_EACH (module, request->modules)
    key = pm_key_join(pm_key_add_text(key, module->name), module->bitcode.content);
  return key;
}

typedef struct lookup {
  pm_cache *cache;
  pm_result *results;
} lookup;

static void look_up(void *shared, uint32_t module, uint32_t thread) {
  (void)thread;
  const lookup *self = shared;
  pm_cache_get(self->cache, self->results[module].key, &self->results[module].output);
}

static bool recall_modules(pm_results *results, pm_pool *pool, pm_cursor *entry) {
  results->count = pm_cursor_count(entry);
  results->items = pm_checked(calloc((size_t)results->count + 1, sizeof(pm_result)));
  PM_EACH (result, *results) {
    result->key.low64 = pm_cursor_u64(entry);
    result->key.high64 = pm_cursor_u64(entry);
  }
  pm_threads_run(pool->size, results->count, look_up, &(lookup){&pool->cache, results->items});
  bool found = true;
  PM_EACH (result, *results)
    found &= result->output.value.size > 0;
  if (!found)
    pm_results_free(results);
  return found;
}

bool pm_products_recall(pm_products *products, pm_pool *pool, pm_key key) {
  pm_cache_entry stored;
  if (!pm_cache_get(&pool->cache, key, &stored))
    return false;
  pm_cursor entry = pm_cursor_over(stored.value);
  bool found = recall_modules(&products->rewritten, pool, &entry);
  if (found) {
    products->backend.has_profile = pm_cursor_uleb(&entry);
    products->backend.has_probes = pm_cursor_uleb(&entry);
    products->backend.is_preinlined = pm_cursor_uleb(&entry);
    products->backend.fs_encoding = (pm_fs_encoding)pm_cursor_uleb(&entry);
    for (int i = 0; i < PM_PRODUCT_COUNT; i++) {
      pm_bytes product = pm_cursor_sized(&entry);
      pm_buffer_append(&products->bytes[i], product.data, product.size);
    }
  }
  pm_file_close(&stored.file);
  return found;
}

void pm_products_remember(const pm_products *products, pm_pool *pool, pm_key key) {
  if (!pool->cache.folder)
    return;
  pm_buffer entry = {0};
  pm_buffer_uleb(&entry, products->rewritten.count);
  PM_EACH (result, products->rewritten) {
    pm_buffer_u64(&entry, result->key.low64);
    pm_buffer_u64(&entry, result->key.high64);
  }
  pm_buffer_uleb(&entry, products->backend.has_profile);
  pm_buffer_uleb(&entry, products->backend.has_probes);
  pm_buffer_uleb(&entry, products->backend.is_preinlined);
  pm_buffer_uleb(&entry, products->backend.fs_encoding);
  for (int i = 0; i < PM_PRODUCT_COUNT; i++)
    pm_buffer_sized(&entry, pm_buffer_bytes(&products->bytes[i]));
  pm_cache_put(&pool->cache, key, pm_buffer_bytes(&entry));
  pm_buffer_free(&entry);
}
