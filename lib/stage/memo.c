/* A link that has not changed needs no scan and no mending. One cache entry holds its products, and the keys
 * of its rewritten modules. */
#include "stage/stage.h"

static pm_key run_key(const profmend_link *link) {
  pm_key key = pm_key_add_number(link->request, link->sources.count);
  PM_EACH (source, link->sources)
    key = pm_key_join(key, pm_key_of(source->file.bytes));
  PM_EACH (module, link->modules)
    key = pm_key_join(pm_key_add_text(key, module->name), module->content);
  return key;
}

static bool recall_modules(profmend_link *link, pm_cursor *entry) {
  bool found = true;
  PM_EACH (module, link->modules) {
    if (!pm_cursor_uleb(entry))
      continue;
    module->rewriting.low64 = pm_cursor_u64(entry);
    module->rewriting.high64 = pm_cursor_u64(entry);
    found = found && pm_cache_get(&link->cache, link->rewritten_arena, module->rewriting, &module->rewritten);
  }
  return found;
}

bool pm_stage_recall(profmend_link *link) {
  if (!link->cache.folder)
    return false;
  link->request = run_key(link);
  pm_bytes bytes;
  if (!pm_cache_get(&link->cache, link->mending.arena, link->request, &bytes))
    return false;
  pm_cursor entry = pm_cursor_over(bytes);
  if (!recall_modules(link, &entry))
    return false;
  link->fs_encoding = (pm_fs_encoding)pm_cursor_uleb(&entry);
  link->is_preinlined = pm_cursor_uleb(&entry);
  for (int i = 0; i < PM_PRODUCT_COUNT; i++) {
    pm_bytes product = pm_cursor_sized(&entry);
    pm_buffer_append(&link->products[i], product.data, product.size);
  }
  return true;
}

void pm_stage_remember(profmend_link *link) {
  /* A module that could not be scanned may have met a passing trouble. */
  bool is_whole = link->cache.folder;
  PM_EACH (module, link->modules)
    is_whole &= module->stored_scan.size > 0;
  if (!is_whole)
    return;
  pm_buffer entry = {0};
  PM_EACH (module, link->modules) {
    pm_buffer_uleb(&entry, module->rewritten.size > 0);
    if (module->rewritten.size) {
      pm_buffer_u64(&entry, module->rewriting.low64);
      pm_buffer_u64(&entry, module->rewriting.high64);
    }
  }
  pm_buffer_uleb(&entry, link->fs_encoding);
  pm_buffer_uleb(&entry, link->is_preinlined);
  for (int i = 0; i < PM_PRODUCT_COUNT; i++)
    pm_buffer_sized(&entry, pm_buffer_bytes(&link->products[i]));
  pm_cache_put(&link->cache, link->request, pm_buffer_bytes(&entry));
  pm_buffer_free(&entry);
}
