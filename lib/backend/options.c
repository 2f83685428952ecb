#include "backend/options.h"

pm_backend_options pm_backend_options_for(pm_backend_facts facts) {
  pm_backend_options options = {{0}};
  const char **next = options.list;
  if (facts.fs_encoding != PM_FS_NONE)
    *next++ = "-enable-fs-discriminator";
  if (facts.fs_encoding == PM_FS_COUNTED)
    *next++ = "-improved-fs-discriminator";
  if (!facts.has_profile)
    return options;
  /* The profile is fresh now. What LLVM would pair or reject on top of that is wrong. */
  *next++ = "-salvage-stale-profile=false";
  *next++ = "-salvage-unused-profile=false";
  *next++ = "-min-functions-for-staleness-error=4294967295";
  *next++ = "-no-warn-sample-unused";
  /* The loader's order in a cycle would follow the counts of functions that the module only declares. Every
   * change to those would then have to recompile it. */
  *next++ = "-sort-profiled-scc-member=false";
  /* LLVM's choice for probes serves lines as well. */
  *next++ = "-enable-ext-tsp-block-placement";
  /* A call that never runs in an inlined copy must lose the weight that it brought from the original. */
  *next++ = "-profile-sample-block-accurate";
  /* The pre-inliner has weighed each hot call against its size. Under its own limit of 3000, LLVM's later
   * inliner would take most of those that were refused. */
  if (facts.is_preinlined)
    *next++ = "-hot-callsite-threshold=1000";
  /* LLVM then weighs the cycles that inlining a hot call saves against the callee's size, as it does with an
   * instrumented profile. The counts of lines are too rough for that. */
  if (facts.has_probes)
    *next++ = "-inline-enable-cost-benefit-analysis";
  /* Where it decides every hot call, its usual 8 buys the last few instructions with much code. */
  if (facts.has_probes && !facts.is_preinlined)
    *next++ = "-inline-savings-multiplier=4";
  /* Fitting left only contexts that are small enough. Their code has grown by the compiler's inlining, past
   * LLVM's limit of 3000, and a context that is refused loses its samples. With probes, apply doubles the
   * cost of large functions. */
  *next++ = facts.has_probes ? "-sample-profile-hot-inline-threshold=30000"
                             : "-sample-profile-hot-inline-threshold=15000";
  /* A backend optimises all that it imports, and drops what it has not inlined. LLVM's own limit of 100
   * instructions is far above what its inliner takes at a call that is not hot. The multipliers give
   * pm_backend_hot_import_limit, and LLVM's usual limit for the functions that apply asks for. */
  *next++ = "-import-instr-limit=40";
  *next++ = facts.is_preinlined ? "-import-hot-multiplier=8" : "-import-hot-multiplier=25";
  *next = "-import-critical-multiplier=250";
  return options;
}
