/* Decides which old function is which new one, across the whole program. */
#pragma once

#include "match/comparison.h"
#include "match/votes.h"

/* Leaves every pair whose old function has counts aligned, and with its share. Returns false when the pairs
 * agree so little that the profile must be of another program, and then leaves only the unchanged functions
 * paired. */
bool pm_matcher_pair(pm_matcher *matcher);

/* The steps, which pair only functions that have no partner unless they say otherwise. */

/* Analyses the names of the functions without a partner ahead of their use, on several threads. */
void pm_names_analyse_free(pm_matcher *matcher);

/* By one key of the name: where it is unique on both sides, or else among the functions that share it. */
typedef enum pm_ties {
  PM_TIES_NONE_IF_STEADY, /* Functions that may have been renumbered wait for their callers to tell. */
  PM_TIES_NONE,
  PM_TIES_OF_NUMBERED,
  PM_TIES_ALL
} pm_ties;
void pm_pair_by_name(pm_matcher *matcher, pm_name_key key, pm_ties ties);

/* Among the functions that the two sides of a pair call, directly or not. */
void pm_pair_by_reach(pm_matcher *matcher);

/* By rare features of the body and the name, when neither name nor callers have helped. */
void pm_pair_by_body(pm_matcher *matcher);

/* Between what a pair left unmatched and the functions that are called beside it. */
void pm_pair_by_halves(pm_matcher *matcher);

typedef struct pm_vote_queue {
  pm_arena *arena;
  uint32_t voters; /* The pairs before this one have voted. */
  pm_votes cast;   /* Not yet counted. */
  pm_votes refused;
} pm_vote_queue;

/* Aligns the pairs that are new, and pairs the callees of matching calls, until nothing new turns up. A
 * function that has a partner can gain further pairs here. */
void pm_pair_by_callers(pm_matcher *matcher, pm_vote_queue *queue);

/* A possible pair, and how good it looks. */
typedef struct pm_candidate {
  pm_node *old, *new;
  double score;
  float confidence;
} pm_candidate;

typedef PM_VECTOR(pm_candidate) pm_candidates;

/* The best few by a cheap score, whose bodies are then worth comparing. */
enum { PM_SHORTLIST_LENGTH = 3 };
typedef struct pm_shortlist {
  pm_candidate items[PM_SHORTLIST_LENGTH + 1];
  size_t count;
} pm_shortlist;

void pm_shortlist_offer(pm_shortlist *list, pm_candidate candidate);

/* Pairs the best first. A function whose two best candidates are within `least_lead` waits. */
void pm_candidates_accept(pm_matcher *matcher, pm_candidates *candidates, double least_lead, const char *how);

/* From 0 to 1: mostly the base names, then scopes, template arguments and parameters. */
double pm_names_likeness(pm_matcher *matcher, pm_node *old, pm_node *new);

/* A function whose name lives on was not renamed, and nothing was renamed to a name that was there before.
 * Only names that a compiler or a generator numbers change hands. */
bool pm_may_be_renamed(pm_matcher *matcher, pm_node *old, pm_node *new);

/* Whether two functions of one name differ so that the name may have passed to another function. */
bool pm_may_be_renumbered(pm_matcher *matcher, pm_node *old, pm_node *new);

/* The chance that two functions are one. `prior` is that chance before their bodies and names are compared.
 */
float pm_pair_confidence(double prior, pm_likeness body, double names);
