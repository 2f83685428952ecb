/* A profile, the sketch of a program and perhaps that of its old version, through identifying, matching and
 * fitting. */
#include "../unit/fitting.h"
#include "../unit/sketch.h"
#include "fuzzing.h"
#include "match/identify.h"
#include "match/match.h"
#include "preinline/fit.h"
#include "profile/edit.h"
#include "profile/io.h"

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input) {
  pm_error error;
  size_t variant = input.size;
  pm_profile *profile = pm_profile_parse(arena, names, take_part(arena, &input), &error);
  const pm_profile *sketch = pm_profile_parse(arena, names, take_part(arena, &input), &error);
  const pm_profile *old_sketch = pm_profile_parse(arena, names, input, &error);
  if (!profile || !sketch || profile->kind.has_probes != sketch->kind.has_probes)
    return;
  profile->kind.is_flow_sensitive |= variant & 1;
  const pm_program *program = test_program_from_sketch(sketch);
  pm_match_options options = {.old_shapes = old_sketch ? &test_program_from_sketch(old_sketch)->shapes : NULL,
                              .wants_rows = variant & 2};
  pm_profile_identify(profile, &(pm_identify_options){.old_shapes = options.old_shapes, .program = program});
  pm_findings findings = {0};
  pm_profile *matched = pm_match(arena, profile, program, &options, &findings);
  uint64_t samples = pm_profile_samples(matched);
  const pm_profile *fitted = pm_profile_fit(arena, matched, program, test_fit_options(matched), &findings);
  const char *fault = test_fitted_fault(fitted, program);
  if (fault)
    fprintf(stderr, "the fitted profile is wrong: %s\n", fault);
  REQUIRE(!fault);
  REQUIRE(test_samples_before_discounts(fitted) >= samples);
}
