/* The whole-program step, between scan and apply. */
#include "preinline/fit.h"
#include "profile/io.h"
#include "shape/store.h"
#include "stage/flow_sensitive.h"
#include "stage/stage.h"

static pm_program *join_program(const profmend_link *link, bool has_probes) {
  pm_program_module *modules = PM_NEW(link->arena, pm_program_module, link->modules.count);
  for (uint32_t i = 0; i < link->modules.count; i++)
    modules[i] = link->modules.items[i].linked;
  return pm_program_join(link->arena, modules, link->modules.count, has_probes);
}

/* The output's shapes are of the kind that a profile of it will have, whatever the kind of this one. */
void pm_stage_store_shapes(profmend_link *link) {
  bool has_probes = false;
  PM_EACH (module, link->modules)
    has_probes |= module->linked.scan->shapes.has_probes;
  const pm_program *program = link->program && link->program->has_probes == has_probes
                                  ? link->program
                                  : join_program(link, has_probes);
  if (program->shapes.list.count)
    pm_shapes_write(&program->shapes, &link->products[PM_PRODUCT_SHAPES]);
}

bool pm_stage_mend(profmend_link *link, pm_error *error) {
  if (!link->profile)
    return true;
  link->program = join_program(link, link->profile->kind.has_probes);
  pm_stage_advise(link);
  if (!pm_stage_prepare_matching(link, error))
    return false;

  pm_profile *matched = pm_match(link->arena, link->profile, link->program, &link->matching, &link->findings);
  link->mended = pm_profile_fit(link->arena, matched, link->program,
                                pm_llvm_options_for_fitting(&link->llvm_options, matched), &link->findings);
  link->is_preinlined = link->mended->kind.is_preinlined;
  pm_roots folded = pm_profile_fold_changed(link->mended, link->profile, &link->findings);
  if (link->options.emit)
    pm_profile_write(link->mended, link->options.emits_text ? PM_FORMAT_TEXT : PM_FORMAT_EXTBINARY,
                     &link->products[PM_PRODUCT_EMITTED_PROFILE]);
  pm_stage_summarise(link);
  pm_roots_hide_from_machine_passes(folded);

  return pm_stage_report(link, error);
}
