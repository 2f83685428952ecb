#include "match/match.h"

#include "match/account.h"
#include "match/pairing.h"
#include "match/rewrite.h"
#include "match/subjects.h"
#include "match/warm.h"

/* LLVM takes a listed function without a profile to be cold. That stays true only of those that never ran. */
static void rewrite_symbols(const pm_matcher *matcher, pm_profile *mended) {
  PM_EACH (symbol, matcher->profile->symbols) {
    const pm_subject *old = pm_matcher_old(matcher, *symbol);
    const pm_name *name = pm_matcher_new_name(matcher, *symbol);
    bool is_lost = old && old->samples && old->kept <= 0;
    if (!is_lost && pm_program_find(matcher->program, name))
      PM_PUSH(mended->arena, mended->symbols, name);
  }
}

pm_profile *pm_match(pm_arena *arena, const pm_profile *profile, const pm_program *program,
                     const pm_match_options *options, pm_findings *findings) {
  pm_matcher matcher = {pm_arena_new(), pm_arena_new(), pm_arena_new(),      profile,
                        program,        options,        .has_targets = false};
  pm_profile *mended = pm_profile_new(arena, profile->names, profile->kind);
  mended->kind.has_md5_names = false;
  mended->summary = profile->summary;

  findings->old_shapes = pm_matcher_gather(&matcher);
  findings->is_unrelated = !pm_matcher_pair(&matcher);
  if (!findings->is_unrelated) {
    pm_matcher_rewrite(&matcher, mended, findings);
    pm_matcher_warm(&matcher, mended);
    rewrite_symbols(&matcher, mended);
  }
  pm_matcher_account(&matcher, arena, findings);

  pm_arena_free(matcher.name_scratch);
  pm_arena_free(matcher.scratch);
  pm_arena_free(matcher.arena);
  return mended;
}
