/* The whole-program step, between scan and apply. */
#include "match/binaries.h"
#include "match/identify.h"
#include "preinline/fit.h"
#include "profile/io.h"
#include "shape/store.h"
#include "stage/flow_sensitive.h"
#include "stage/stage.h"

static pm_program *join_program(const profmend_link *link, bool has_probes) {
  pm_program_module *modules = PM_NEW(link->mending.arena, pm_program_module, link->modules.count);
  for (uint32_t i = 0; i < link->modules.count; i++)
    modules[i] = (pm_program_module){link->modules.items[i].scan, link->modules.items[i].discarded};
  return pm_program_join(link->mending.arena, modules, link->modules.count, has_probes);
}

/* The output's shapes are of the kind that a profile of it will have, whatever the kind of this one. */
void pm_stage_store_shapes(profmend_link *link) {
  bool has_probes = false;
  PM_EACH (module, link->modules)
    has_probes |= module->scan->shapes.has_probes;
  const pm_program *program = link->mending.program && link->mending.program->has_probes == has_probes
                                  ? link->mending.program
                                  : join_program(link, has_probes);
  if (program->shapes.list.count)
    pm_shapes_write(&program->shapes, &link->products[PM_PRODUCT_SHAPES]);
}

static void identify_functions(profmend_link *link) {
  pm_own_shapes own = pm_shapes_choose_binary(link->mending.arena, &link->mending.recorded_shapes,
                                              link->mending.program, link->output.path);
  link->mending.old_shapes = own.shapes;
  link->matching.old_shapes = own.shapes.list.count ? &link->mending.old_shapes : NULL;
  link->mending.findings.is_one_of_several = own.is_one_of_several;
  pm_identify_options options = {link->matching.old_shapes, link->mending.program, own.elsewhere,
                                 .folding = link->output.folding};
  PM_EACH (rename, link->matching.renames)
    *pm_map_slot(link->mending.arena, &options.dictated, rename->old_name->guid) = rename;
  pm_profile_identify(link->mending.profile, &options);
}

/* Another compiler would give the root of a twin to every function of its name. */
static void emit(profmend_link *link) {
  pm_profile emitted = *link->mending.mended;
  emitted.roots = (__typeof__(emitted.roots)){0};
  PM_EACH (root, link->mending.mended->roots) {
    const pm_function *function = pm_program_find(link->mending.program, (*root)->name);
    if (!function || pm_function_owns_name(function))
      PM_PUSH(link->mending.arena, emitted.roots, *root);
  }
  pm_profile_write(&emitted, link->options.emits_text ? PM_FORMAT_TEXT : PM_FORMAT_EXTBINARY,
                   &link->products[PM_PRODUCT_EMITTED_PROFILE]);
}

bool pm_stage_mend(profmend_link *link, pm_error *error) {
  if (!link->mending.profile)
    return true;
  link->mending.program = join_program(link, link->mending.profile->kind.has_probes);
  pm_stage_advise(link);
  if (!pm_stage_prepare_matching(link, error))
    return false;

  identify_functions(link);
  pm_profile *matched = pm_match(link->mending.arena, link->mending.profile, link->mending.program,
                                 &link->matching, &link->mending.findings);
  link->mending.mended =
      pm_profile_fit(link->mending.arena, matched, link->mending.program,
                     pm_llvm_options_for_fitting(&link->llvm_options, matched), &link->mending.findings);
  link->is_preinlined = link->mending.mended->kind.is_preinlined;
  pm_roots folded =
      pm_profile_fold_changed(link->mending.mended, link->mending.profile, &link->mending.findings);
  if (link->options.emit)
    emit(link);
  pm_stage_summarise(link);
  pm_roots_hide_from_machine_passes(folded);

  return pm_stage_report(link, error);
}
