/* The matcher as a list of steps. A profile says `step` ran its probe 2 a thousand times, but today's program
 * has no `step`, and that code is probe 4 of `advance`. Two maps repair this: one between functions, which is
 * call-graph matching, and one between the locations of each pair, which is sequence alignment. Every context
 * of the profile is then rewritten through both. */
#include "match/match.h"

#include "match/account.h"
#include "match/nodes.h"
#include "match/outside.h"
#include "match/pairing.h"
#include "match/parallel.h"
#include "match/propagate.h"
#include "match/rewrite.h"
#include "match/symbols.h"

pm_profile *pm_match(pm_arena *arena, const pm_profile *profile, const pm_program *program,
                     const pm_match_options *options, pm_findings *findings) {
  pm_matcher matcher = {pm_arena_new(), pm_arena_new(), pm_arena_new(),      profile,
                        program,        options,        .has_targets = false};
  pm_profile *mended = pm_profile_new(arena, profile->names, profile->kind);
  mended->kind.has_md5_names = false;
  mended->summary = profile->summary;
  pm_map_reserve(arena, &mended->roots_by_guid, profile->roots.count);

  findings->old_shapes = pm_matcher_gather(&matcher);
  findings->is_unrelated = !pm_matcher_pair(&matcher);
  pm_matcher_rewrite(&matcher, mended);
  pm_matcher_propagate(&matcher, mended);
  if (!findings->is_unrelated)
    pm_matcher_list_symbols(&matcher, mended);
  pm_matcher_find_outside(&matcher, findings->old_shapes);
  pm_matcher_account(&matcher, arena, findings);
  findings->is_unrelated &= findings->lost > findings->fresh;

  pm_matcher_free(&matcher);
  return mended;
}
