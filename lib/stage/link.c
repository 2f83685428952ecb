/* The C API of a link: it collects the request, runs the pipeline and hands out the products. */
#include <malloc.h>

#include "elf/symbols.h"
#include "profmend/offline.h"
#include "shape/store.h"
#include "stage/pipeline.h"
#include "stage/reporting.h"

struct profmend_link {
  pm_link_request request;
  profmend_listener *listener;
  void *user;
  PM_VECTOR(profmend_input *) opened;

  pm_products products;
  pm_backend_options backend_options;
  pm_paths dependencies;
  pm_mending *mending; /* Kept only by profmend_link_mend, for the calls that follow it. */
  pm_buffer slice;
  PM_VECTOR(pm_bytes) kept_slices;
};

profmend_link *profmend_link_new(profmend_listener *listener, void *user) {
  pm_arena *arena = pm_arena_new();
  profmend_link *link = PM_NEW(arena, profmend_link, 1);
  *link = (profmend_link){
      {arena, pm_options_default(), .report_top = PROFMEND_REPORT_TOP}, listener, .user = user};
  PM_PUSH(arena, link->dependencies, NULL);
  return link;
}

void profmend_link_free(profmend_link *link) {
  if (!link)
    return;
  PM_EACH (input, link->opened)
    profmend_input_close(*input);
  pm_products_free(&link->products);
  pm_buffer_free(&link->slice);
  pm_mending_free(link->mending);
  pm_arena_free(link->request.arena);
}

bool profmend_link_option(profmend_link *link, const char *option, profmend_error *error) {
  pm_link_request *request = &link->request;
  if (strncmp(option, "jobs=", strlen("jobs=")) != 0 && strncmp(option, "cache", strlen("cache")) != 0)
    request->key = pm_key_add_text(request->key, option);
  return pm_options_set(request->arena, &request->options, option, error);
}

void profmend_link_llvm_option(profmend_link *link, const char *option) {
  pm_link_request *request = &link->request;
  if (pm_llvm_options_add(request->arena, &request->llvm_options, option))
    request->key = pm_key_add_text(request->key, option);
}

void profmend_link_set_output(profmend_link *link, profmend_output output) {
  pm_link_request *request = &link->request;
  request->output = output;
  request->output.path = pm_arena_string(request->arena, output.path);
  request->key = pm_key_join(pm_key_add_text(request->key, output.path),
                             (pm_key){output.is_relocatable, output.folding});
  profmend_link_note_output(link, output.path);
}

void profmend_link_keep_slices(profmend_link *link) {
  link->request.keeps_slices = true;
  link->request.key = pm_key_add_text(link->request.key, "slices");
}

static void note_native(pm_link_request *request, uint64_t guid) {
  request->key = pm_key_add_number(request->key, guid);
  *pm_map_slot(request->arena, &request->native, guid) = request;
}

void profmend_link_note_native(profmend_link *link, const char *symbol) {
  note_native(&link->request, pm_guid(symbol, strlen(symbol)));
}

void profmend_link_note_input(profmend_link *link, const char *path) {
  PM_PUSH(link->request.arena, link->request.other_inputs, pm_arena_string(link->request.arena, path));
}

void profmend_link_note_output(profmend_link *link, const char *path) {
  PM_PUSH(link->request.arena, link->request.other_outputs, pm_arena_string(link->request.arena, path));
}

size_t profmend_link_add(profmend_link *link, const profmend_member *member) {
  pm_link_request *request = &link->request;
  PM_PUSH(request->arena, request->modules,
          (pm_link_module){.name = pm_arena_string(request->arena, member->label),
                           .bitcode = pm_bitcode_file_of(request->arena, member)});
  return request->modules.count - 1;
}

bool profmend_link_add_file(profmend_link *link, const char *path, profmend_error *error) {
  pm_link_request *request = &link->request;
  profmend_input *input = profmend_input_open(path, error);
  if (!input)
    return false;
  PM_PUSH(request->arena, link->opened, input);
  profmend_link_note_input(link, path);
  for (const profmend_member *member = input->members; member < input->members + input->member_count;
       member++) {
    size_t index = profmend_link_add(link, member);
    pm_link_module *module = &request->modules.items[index];
    if (strcmp(member->path, path) != 0)
      profmend_link_note_input(link, member->path);
    if (module->bitcode.bytes.size)
      continue;
    if (pm_scan_detect(member->bytes))
      module->stored_scan = member->bytes;
    else if (!input->is_archive && !pm_check_native(member, error))
      return false;
    pm_symbols symbols = pm_elf_functions(request->arena, member->bytes);
    PM_EACH (symbol, symbols)
      note_native(request, symbol->guid);
  }
  return true;
}

void profmend_link_discard(profmend_link *link, size_t module, const char *symbol) {
  pm_link_request *request = &link->request;
  uint64_t guid = pm_guid(symbol, strlen(symbol));
  request->key = pm_key_join(request->key, (pm_key){module, guid});
  *pm_map_slot(request->arena, &request->modules.items[module].discarded, guid) = request;
}

size_t profmend_link_module_count(const profmend_link *link) {
  return link->request.modules.count;
}

bool profmend_link_check_files(profmend_link *link, profmend_error *error) {
  return pm_sources_check_outputs(&link->request, error);
}

/* Runs the whole pipeline, or only its first half where the link has a `mending` to fill. */
static bool run(profmend_link *link, pm_error *error) {
  pm_link_request *request = &link->request;
  pm_products *products = &link->products;
  pm_options_drop_profile_if_counting(&request->options);
  pm_sources sources = {0};
  pm_pool pool;
  pm_pool_open(&pool, request);
  PM_EACH (input, link->opened)
    profmend_input_drop_pages(*input);
  bool ok = pm_options_check(&request->options, error) && pm_sources_check_outputs(request, error) &&
            pm_sources_open(&sources, request, error) &&
            (link->mending ? pm_pipeline_mend(request, &sources, &pool, link->mending, products, error)
                           : pm_pipeline_link(request, &sources, &pool, products, error));
  pm_sources_close(&sources);
  pm_pool_close(&pool, request);

  pm_messages *messages = &products->bytes[PM_PRODUCT_MESSAGES];
  if (*pool.cache.failure.message)
    pm_messages_add(messages, PM_WARNING, "results were not cached: %s", pool.cache.failure.message);
  pm_messages_deliver(messages, request->options.is_quiet, link->listener, link->user);
  link->backend_options = pm_backend_options_for(products->backend);
  link->dependencies = pm_sources_list(request);
  PM_PUSH(request->arena, link->dependencies, NULL);
  return ok && pm_products_write(products, PM_PRODUCT_REPORT, request->options.report, error) &&
         pm_products_write(products, PM_PRODUCT_EMITTED_PROFILE, request->options.emit, error);
}

bool profmend_link_run(profmend_link *link, profmend_error *error) {
  bool ok = run(link, error);
  for (pm_cursor in = pm_cursor_over(pm_buffer_bytes(&link->products.bytes[PM_PRODUCT_SLICES])); in.left;)
    PM_PUSH(link->request.arena, link->kept_slices, pm_cursor_sized(&in));
  malloc_trim(0); /* The C library keeps what is freed, for a next allocation that will not come. */
  return ok;
}

bool profmend_link_mend(profmend_link *link, profmend_error *error) {
  link->mending = pm_mending_new();
  return run(link, error);
}

bool profmend_link_report(profmend_link *link, profmend_report_format format, size_t top, const char *output,
                          profmend_error *error) {
  link->request.options.report = pm_arena_string(link->request.arena, output);
  link->request.report_format = format;
  link->request.report_top = top;
  return profmend_link_mend(link, error);
}

bool profmend_link_explain(profmend_link *link, const char *function, const char *output,
                           profmend_error *error) {
  link->request.wants_rows = true;
  profmend_link_note_output(link, output);
  if (!link->request.options.profile)
    return pm_fail(error, "explaining a function needs a profile");
  if (!profmend_link_mend(link, error))
    return false;
  pm_report report = pm_reporting_open(&link->request, link->mending);
  pm_buffer text = {0};
  bool ok = pm_report_explain(&report, function, &text, error) &&
            pm_file_write(output, pm_buffer_bytes(&text), error);
  pm_buffer_free(&text);
  return ok;
}

profmend_bytes profmend_link_make_shapes(profmend_link *link) {
  if (!profmend_link_shapes(link).size)
    pm_mending_write_shapes(link->mending, &link->request, &link->products.bytes[PM_PRODUCT_SHAPES]);
  return profmend_link_shapes(link);
}

profmend_bytes profmend_link_slice(profmend_link *link, size_t module) {
  if (!link->mending)
    return module < link->kept_slices.count ? link->kept_slices.items[module] : (pm_bytes){0};
  const pm_slicer *slicer = pm_mending_slicer(link->mending);
  link->slice.size = 0;
  if (slicer)
    pm_slicer_cut(slicer, link->mending->scans.items[module], &link->slice);
  return pm_buffer_bytes(&link->slice);
}

profmend_bytes profmend_link_bitcode(const profmend_link *link, size_t module) {
  const pm_results *rewritten = &link->products.rewritten;
  return rewritten->count ? rewritten->items[module].output.value : (pm_bytes){0};
}

void profmend_link_free_bitcode(profmend_link *link) {
  pm_results_free(&link->products.rewritten);
}

profmend_bytes profmend_link_backend_profile(const profmend_link *link) {
  return pm_buffer_bytes(&link->products.bytes[PM_PRODUCT_BACKEND_PROFILE]);
}

const char *const *profmend_link_llvm_options(const profmend_link *link) {
  return link->backend_options.list;
}

profmend_bytes profmend_link_shapes(const profmend_link *link) {
  return pm_buffer_bytes(&link->products.bytes[PM_PRODUCT_SHAPES]);
}

const char *const *profmend_link_dependencies(const profmend_link *link) {
  return link->dependencies.items;
}
