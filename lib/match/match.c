#include "match/match.h"

#include "match/account.h"
#include "match/outside.h"
#include "match/pairing.h"
#include "match/parallel.h"
#include "match/rewrite.h"
#include "match/subjects.h"
#include "match/symbols.h"
#include "match/warm.h"

pm_profile *pm_match(pm_arena *arena, const pm_profile *profile, const pm_program *program,
                     const pm_match_options *options, pm_findings *findings) {
  pm_matcher matcher = {pm_arena_new(), pm_arena_new(), pm_arena_new(),      profile,
                        program,        options,        .has_targets = false};
  pm_profile *mended = pm_profile_new(arena, profile->names, profile->kind);
  mended->kind.has_md5_names = false;
  mended->summary = profile->summary;

  findings->old_shapes = pm_matcher_gather(&matcher);
  findings->is_unrelated = !pm_matcher_pair(&matcher);
  pm_matcher_rewrite(&matcher, mended, findings);
  pm_matcher_warm(&matcher, mended);
  if (!findings->is_unrelated)
    pm_matcher_list_symbols(&matcher, mended);
  pm_matcher_find_outside(&matcher, findings->old_shapes);
  pm_matcher_account(&matcher, arena, findings);
  findings->is_unrelated &= findings->lost > findings->fresh;

  pm_matcher_free(&matcher);
  return mended;
}
