#include <malloc.h>

#include "profmend/offline.h"
#include "stage/stage.h"

static bool start(profmend_link *link, pm_error *error) {
  link->pool = (pm_pool){.arena = link->arena, .limit = (uint32_t)link->options.jobs};
  link->fs_encoding = link->options.is_flow_sensitive ? PM_FS_COUNTED : PM_FS_NONE;
  if (link->options.cache && link->modules.count) {
    pm_cache_open(&link->cache, link->arena, link->options.cache);
    PM_EACH (module, link->modules)
      module->content = pm_key_of(module->bitcode);
  }
  return pm_options_check(&link->options, error) && profmend_link_check_files(link, error) &&
         pm_stage_open_sources(link, error);
}

static bool mend(profmend_link *link, pm_error *error) {
  return pm_stage_read_sources(link, error) && pm_stage_scan(link, error) && pm_stage_mend(link, error);
}

static bool finish(profmend_link *link, bool ok, bool has_backend_profile, pm_error *error) {
  pm_pool_stop(&link->pool);
  pm_cache_prune(&link->cache, link->options.cache_size);
  if (*link->cache.failure.message)
    pm_stage_warn(link, "results were not cached: %s", link->cache.failure.message);
  pm_stage_tell(link);
  link->backend_options = pm_backend_options_for(has_backend_profile, link->is_preinlined, link->fs_encoding);
  return ok && pm_stage_write_product(link, PM_PRODUCT_REPORT, link->options.report, error) &&
         pm_stage_write_product(link, PM_PRODUCT_EMITTED_PROFILE, link->options.emit, error);
}

/* The C library keeps what is freed, for a next allocation that will not come. */
static void return_memory(void) {
  malloc_trim(0);
}

static void forget_program(profmend_link *link) {
  pm_arena_free(link->mending.arena);
  link->mending = (pm_mending){0};
  link->matching = (pm_match_options){0};
  PM_EACH (module, link->modules) {
    module->scan = NULL;
    module->stored_scan = (pm_bytes){0};
  }
  PM_EACH (source, link->sources)
    pm_file_close(&source->file);
  link->sources.count = 0;
  pm_buffer_free(&link->slice);
  return_memory();
}

bool profmend_link_run(profmend_link *link, profmend_error *error) {
  bool ok = start(link, error);
  if (ok && !pm_stage_recall(link)) {
    ok = mend(link, error) && pm_stage_apply(link, error);
    if (ok) {
      if (!link->output.is_relocatable)
        pm_stage_store_shapes(link);
      pm_stage_remember(link);
    }
  }
  ok = finish(link, ok, profmend_link_backend_profile(link).size, error);
  forget_program(link);
  return ok;
}

bool profmend_link_mend(profmend_link *link, profmend_error *error) {
  bool ok = start(link, error) && mend(link, error);
  return finish(link, ok, link->mending.mended, error);
}

profmend_bytes profmend_link_make_shapes(profmend_link *link) {
  if (!profmend_link_shapes(link).size)
    pm_stage_store_shapes(link);
  return profmend_link_shapes(link);
}

profmend_link *profmend_link_new(profmend_listener *listener, void *user) {
  pm_arena *arena = pm_arena_new();
  profmend_link *link = PM_NEW(arena, profmend_link, 1);
  *link = (profmend_link){arena, pm_arena_new(), listener, user, .options = pm_options_default()};
  link->mending.arena = link->mending.names.arena = pm_arena_new();
  link->report_top = PROFMEND_REPORT_TOP;
  PM_PUSH(arena, link->dependencies, NULL);
  return link;
}

void profmend_link_free(profmend_link *link) {
  if (!link)
    return;
  PM_EACH (input, link->opened)
    profmend_input_close(*input);
  PM_EACH (source, link->sources)
    pm_file_close(&source->file);
  for (int i = 0; i < PM_PRODUCT_COUNT; i++)
    pm_buffer_free(&link->products[i]);
  pm_buffer_free(&link->slice);
  pm_arena_free(link->mending.arena);
  pm_arena_free(link->rewritten_arena);
  pm_arena_free(link->arena);
}

bool profmend_link_option(profmend_link *link, const char *option, profmend_error *error) {
  if (strncmp(option, "jobs=", strlen("jobs=")) != 0 && strncmp(option, "cache", strlen("cache")) != 0)
    link->request = pm_key_add_text(link->request, option);
  return pm_options_set(link->arena, &link->options, option, error);
}

void profmend_link_llvm_option(profmend_link *link, const char *option) {
  if (pm_llvm_options_add(link->arena, &link->llvm_options, option))
    link->request = pm_key_add_text(link->request, option);
}

void profmend_link_set_output(profmend_link *link, profmend_output output) {
  link->output = output;
  link->output.path = pm_arena_string(link->arena, output.path);
  link->request = pm_key_join(pm_key_add_text(link->request, output.path),
                              (pm_key){output.is_relocatable, output.folding});
  profmend_link_note_output(link, output.path);
}

void profmend_link_note_native(profmend_link *link, const char *symbol) {
  uint64_t guid = pm_guid(symbol, strlen(symbol));
  link->request = pm_key_add_number(link->request, guid);
  *pm_map_slot(link->arena, &link->matching.native, guid) = link;
}

void profmend_link_note_input(profmend_link *link, const char *path) {
  PM_PUSH(link->arena, link->other_inputs, pm_arena_string(link->arena, path));
}

void profmend_link_note_output(profmend_link *link, const char *path) {
  PM_PUSH(link->arena, link->other_outputs, pm_arena_string(link->arena, path));
}

size_t profmend_link_add(profmend_link *link, const char *name, profmend_bytes bitcode) {
  PM_PUSH(link->arena, link->modules,
          (pm_link_module){.name = pm_arena_string(link->arena, name), .bitcode = bitcode});
  return link->modules.count - 1;
}

void profmend_link_discard(profmend_link *link, size_t module, const char *symbol) {
  uint64_t guid = pm_guid(symbol, strlen(symbol));
  link->request = pm_key_join(link->request, (pm_key){module, guid});
  *pm_map_slot(link->arena, &link->modules.items[module].discarded, guid) = link;
}

size_t profmend_link_module_count(const profmend_link *link) {
  return link->modules.count;
}

profmend_bytes profmend_link_bitcode(const profmend_link *link, size_t module) {
  return link->modules.items[module].rewritten;
}

void profmend_link_free_bitcode(profmend_link *link) {
  PM_EACH (module, link->modules)
    module->rewritten = (pm_bytes){0};
  pm_arena_reset(link->rewritten_arena);
  return_memory();
}

profmend_bytes profmend_link_slice(profmend_link *link, size_t module) {
  link->slice.size = 0;
  if (link->mending.mended && !link->mending.slicer)
    link->mending.slicer = pm_slicer_new(link->mending.arena, link->mending.mended, link->mending.program);
  if (link->mending.slicer)
    pm_slicer_cut(link->mending.slicer, link->modules.items[module].scan, &link->slice);
  return pm_buffer_bytes(&link->slice);
}

profmend_bytes profmend_link_backend_profile(const profmend_link *link) {
  return pm_buffer_bytes(&link->products[PM_PRODUCT_BACKEND_PROFILE]);
}

const char *const *profmend_link_llvm_options(const profmend_link *link) {
  return link->backend_options.list;
}

profmend_bytes profmend_link_shapes(const profmend_link *link) {
  return pm_buffer_bytes(&link->products[PM_PRODUCT_SHAPES]);
}

const char *const *profmend_link_dependencies(const profmend_link *link) {
  return link->dependencies.items;
}
