#include "stage/mending.h"

#include "elf/old_shapes.h"
#include "match/binaries.h"
#include "match/identify.h"
#include "profile/io.h"
#include "profile/summary.h"
#include "shape/store.h"
#include "stage/flow_sensitive.h"
#include "stage/renames.h"

pm_mending *pm_mending_new(void) {
  pm_arena *arena = pm_arena_new();
  pm_mending *mending = PM_NEW(arena, pm_mending, 1);
  mending->arena = mending->names.arena = arena;
  return mending;
}

void pm_mending_free(pm_mending *mending) {
  if (mending)
    pm_arena_free(mending->arena);
}

/* The encoding that the backends will use. The user's own option decides whether it is flow-sensitive. */
static pm_fs_encoding settle_discriminators(pm_profile *profile, const pm_link_request *request) {
  const pm_llvm_options *options = &request->llvm_options;
  profile->kind.is_flow_sensitive |= pm_llvm_options_switch(options, "-profile-isfs", false);
  pm_fs_encoding encoding = pm_profile_settle_discriminators(profile, request->options.is_flow_sensitive);
  if (pm_llvm_options_switch(options, "-enable-fs-discriminator", encoding != PM_FS_NONE))
    return encoding == PM_FS_NONE ? PM_FS_HASHED : encoding;
  pm_profile_fold(profile);
  return PM_FS_NONE;
}

bool pm_mending_read(pm_mending *mending, const pm_link_request *request, const pm_sources *sources,
                     pm_error *error) {
  mending->fs_encoding = request->options.is_flow_sensitive ? PM_FS_COUNTED : PM_FS_NONE;
  if (!sources->profile.path)
    return true;
  mending->profile = pm_profile_parse(mending->arena, &mending->names, sources->profile.file.bytes, error);
  if (!mending->profile)
    return pm_fail_within(error, "%s", sources->profile.path);
  pm_file_drop_pages(&sources->profile.file);
  pm_profile_limit_counts(mending->profile);
  mending->fs_encoding = settle_discriminators(mending->profile, request);
  mending->shapes_path = sources->shapes.path;
  return !sources->shapes.path ||
         pm_old_shapes_read(mending->arena, &mending->names, sources->shapes.file.bytes,
                            &mending->recorded_shapes, error) ||
         pm_fail_within(error, "%s", sources->shapes.path);
}

static bool add_scan(pm_mending *mending, const pm_link_module *module, const pm_result *result,
                     pm_messages *messages, pm_error *error) {
  if (result->failure && mending->profile)
    return pm_fail(error, "%s: %s", module->name, result->failure);
  if (result->failure && !mending->lacks_scans)
    pm_messages_add(messages, PM_WARNING,
                    "the output's shapes leave out modules that cannot be scanned. The first is %s: %s",
                    module->name, result->failure);
  mending->lacks_scans |= result->failure != NULL;
  pm_bytes stored = module->bitcode.bytes.size ? result->output.value : module->stored_scan;
  pm_scan *scan = stored.size ? pm_scan_read(mending->arena, &mending->names, stored, error)
                              : PM_NEW(mending->arena, pm_scan, 1);
  PM_PUSH(mending->arena, mending->scans, scan);
  return scan || pm_fail_within(error, "%s", module->name);
}

bool pm_mending_scan(pm_mending *mending, const pm_link_request *request, pm_pool *pool,
                     pm_messages *messages, pm_error *error) {
  pm_results results = pm_pool_run(pool, request, PM_JOB_SCAN, NULL, NULL);
  bool ok = true;
  for (uint32_t i = 0; ok && i < results.count; i++)
    ok = add_scan(mending, &request->modules.items[i], &results.items[i], messages, error);
  pm_results_free(&results);
  if (ok)
    pm_scans_scope_twins(&mending->names, mending->scans);
  return ok;
}

pm_program *pm_mending_join(const pm_mending *mending, const pm_link_request *request, bool has_probes) {
  pm_program_module *modules = PM_NEW(mending->arena, pm_program_module, request->modules.count);
  for (uint32_t i = 0; i < request->modules.count; i++)
    modules[i] = (pm_program_module){mending->scans.items[i], request->modules.items[i].discarded};
  return pm_program_join(mending->arena, modules, request->modules.count, has_probes);
}

bool pm_mending_read_renames(pm_mending *mending, const pm_sources *sources, pm_messages *messages,
                             pm_error *error) {
  if (!sources->renames.count)
    return true;
  pm_rename_reader reader = pm_rename_reader_new(mending->arena, mending->profile, mending->program);
  PM_EACH (source, sources->renames)
    if (!pm_rename_reader_add(&reader, source->path, source->file.bytes, error))
      return false;
  PM_EACH (warning, reader.warnings)
    pm_messages_add(messages, PM_WARNING, "%s", *warning);
  mending->matching.renames = reader.renames;
  return true;
}

void pm_mending_identify(pm_mending *mending, const pm_link_request *request) {
  pm_own_shapes own = pm_shapes_choose_binary(mending->arena, &mending->recorded_shapes, mending->program,
                                              request->output.path);
  if (own.shapes.list.count)
    mending->matching.old_shapes = pm_arena_copy(mending->arena, &own.shapes, sizeof own.shapes);
  mending->findings.is_one_of_several = own.is_one_of_several;
  pm_identify_options options = {mending->matching.old_shapes, mending->program, own.elsewhere,
                                 .folding = request->output.folding};
  PM_EACH (rename, mending->matching.renames)
    *pm_map_slot(mending->arena, &options.dictated, rename->old_name->guid) = rename;
  pm_profile_identify(mending->profile, &options);
}

/* Another compiler would give the root of a twin to every function of its name. */
void pm_mending_write_profile(const pm_mending *mending, bool is_text, pm_buffer *out) {
  pm_profile emitted = *mending->mended;
  emitted.roots = (typeof(emitted.roots)){0};
  PM_EACH (root, mending->mended->roots) {
    const pm_function *function = pm_program_find(mending->program, (*root)->name);
    if (!function || pm_function_owns_name(function))
      PM_PUSH(mending->arena, emitted.roots, *root);
  }
  pm_profile_write(&emitted, is_text ? PM_FORMAT_TEXT : PM_FORMAT_EXTBINARY, out);
}

/* The output's shapes are of the kind that a profile of it will have, whatever the kind of this one. */
void pm_mending_write_shapes(const pm_mending *mending, const pm_link_request *request, pm_buffer *out) {
  bool has_probes = false;
  PM_EACH (scan, mending->scans)
    has_probes |= (*scan)->shapes.has_probes;
  const pm_program *program = mending->program && mending->program->has_probes == has_probes
                                  ? mending->program
                                  : pm_mending_join(mending, request, has_probes);
  if (program->shapes.list.count)
    pm_shapes_write(&program->shapes, out);
}

const pm_slicer *pm_mending_slicer(pm_mending *mending) {
  if (mending->mended && !mending->slicer)
    mending->slicer = pm_slicer_new(mending->arena, mending->mended, mending->program);
  return mending->slicer;
}
