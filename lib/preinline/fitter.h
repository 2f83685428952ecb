/* What the steps of pm_profile_fit share. Between the first and the last, a context's head is its entry count
 * and its total leaves out its children. */
#pragma once

#include "preinline/fit.h"
#include "preinline/graph.h"

/* Where one function's samples are. */
typedef struct pm_account {
  pm_graph_node node; /* First, so that a node is its account. */
  const pm_name *name;
  const pm_shape *shape;           /* May be NULL. */
  const pm_definition *definition; /* May be NULL. */
  pm_context *base;                /* As it came. NULL if there was none, and once it has joined `root`. */
  pm_context *rest;                /* What is left of `base`; NULL until a share is taken. */
  pm_context *root;                /* In the result. */
  uint64_t calls;                  /* The call targets that name it, all over the profile. */
  uint64_t entries;                /* What shares of `base` are measured against. */
  uint64_t unclaimed;              /* The entries that no call target accounts for. */
  bool is_fresh, is_placed;
  bool has_arrivals; /* `root` holds contexts that have not been placed. */
} pm_account;

typedef struct pm_fitter {
  pm_arena *arena, *scratch; /* For the result, and for what it does not need. */
  const pm_program *program;
  pm_findings *findings;
  pm_profile_kind kind; /* Of the input. */
  uint64_t hot, cold;   /* Thresholds of counts. */
  uint64_t allowance;   /* From pm_policy_allowance. */
  bool decides;         /* From pm_policy_decides. */
  bool never_inlines;
  pm_map accounts_by_guid;
  pm_graph accounts;
} pm_fitter;

/* The steps, in order. */
void pm_accounts_open(pm_fitter *fitter, pm_profile *profile);
void pm_contexts_place(pm_fitter *fitter);
void pm_contexts_estimate(pm_fitter *fitter, pm_profile *result);
void pm_contexts_finish(pm_fitter *fitter, pm_profile *result);

/* Opens the account if there is none. */
pm_account *pm_account_of(pm_fitter *fitter, const pm_name *name);

/* Moves the samples of `calls` calls from the callee's base into a child of `host`, and drops the call
 * target. Does nothing when there is no base to take from. */
void pm_account_move_to_context(pm_fitter *fitter, pm_account *callee, pm_context *host, pm_location site,
                                uint64_t calls);

/* Adds a context, which is used up, to the function's root. */
void pm_account_add_to_base(pm_fitter *fitter, pm_account *account, pm_context *context);

/* Whether our pre-inliner judges a call: not where an earlier one has judged the same code. */
static inline bool pm_call_is_open(const pm_fitter *fitter, const pm_account *caller,
                                   const pm_account *callee) {
  bool is_judged = fitter->kind.is_preinlined && caller->is_fresh && callee->is_fresh;
  return fitter->decides && !is_judged && callee->definition;
}

/* The code of a child context: the body inlined in `host`, else the callee's own, else NULL. */
const pm_body *pm_child_code(const pm_fitter *fitter, const pm_body *host, const pm_context *child);
