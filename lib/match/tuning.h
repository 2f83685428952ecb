/* The matcher's weights, thresholds and search limits.
 *
 * No script fits them. They were set by judgement and adjusted by trial, against the flow error that
 * `scripts/bench quick` prints for the release pairs that are not held out. After a change, also run the
 * sections `edits` and `confidence`, and then the held-out pairs. */
#pragma once

#include "names/structure.h"

/* Believing the old shapes: nodes.c, evidence.c, binaries.c, identify.c. */
/* Of the functions or samples, whose shapes must fit the profile. */
constexpr double TRUSTED_SHARE_OF_PROBES = 0.95;
constexpr double TRUSTED_SHARE_OF_LINES = 0.8; /* The same for a profile of lines. */
/* A line offset this far beyond the others stands for line 0. */
constexpr int LINELESS_DISTANCE = 2048;
/* Of a context's samples, that must lie on the sites of its shape. */
constexpr double EXPLAINED_SHARE_OF_PROBES = 0.98;
/* Lower, as code generation brings back lines that the IR lacks. */
constexpr double EXPLAINED_SHARE_OF_LINES = 0.8;
constexpr int BRACE_DISTANCE = 2; /* Lines from a function's last statement to its closing brace. */
/* What such a function adds to the overlap of two binaries. */
constexpr double NAMESAKE_IN_OTHER_FILE = 0.5;
constexpr int TWIN_LIMIT = 64; /* Twins whose bodies are compared with one context. */
constexpr int TWIN_ROUNDS = 8; /* The longest chain of twins that is followed. */

/* Unchanged functions and other programs: unchanged.c, pairing.c. */
/* Lines by which an unchanged-looking function is tried shifted. */
constexpr int FARTHEST_SHIFT = 12;
constexpr int CLEAR_SHIFT_LEAD = 3;       /* Lines that must fit only when shifted, to show an edit. */
constexpr double RELATED_AGREEMENT = 0.3; /* Below this share, the profile is of another program. */
constexpr int RELATED_EVIDENCE = 12;      /* Sites that it takes to say so. */
constexpr int EXPANSION_ROUNDS = 3;       /* How often helpers are expanded anew. */

/* How alike two functions are, from 0 to 1: candidates.c, comparison.c. */
constexpr double OTHER_BASE_NAME = 0.9;    /* The most that two different base names are alike. */
constexpr double BASE_NAME_WEIGHT = 0.6;   /* The base name's part in the likeness of names. */
constexpr double NAME_TOKENS_WEIGHT = 0.4; /* That of scopes, template arguments and parameters. */
/* A name with a digit may have changed hands if its body is less alike. */
constexpr double RENUMBERED_BELOW = 0.8;
/* With this many sites that agree, a body removes half as much doubt. */
constexpr double HALF_CONVINCING_SITES = 2;
constexpr double MOST_FROM_BODY = 0.98;  /* The share of doubt that an equal body removes. */
constexpr double MOST_FROM_NAMES = 0.9;  /* The share that an equal name removes. */
constexpr double COLD_SITE_WEIGHT = 0.1; /* Of a site that did not run, to one that did. */
constexpr double AGREEMENT_BASE = 0.9;   /* What a site that barely agrees is worth. */
constexpr double AGREEMENT_BONUS = 0.1;  /* What a high score adds to that. */
constexpr double TIE_LEAD = 1e-06;       /* Candidates whose scores are closer than this are tied. */

/* Pairing by name: pair_by_name.c, siblings.c. */
typedef struct pm_name_rule {
  const char *how;
  float confidence;
  double least_likeness; /* Of the bodies. */
  double prior;          /* Where the name alone is not enough, the bodies decide the confidence from here. */
} pm_name_rule;

static const pm_name_rule NAME_RULES[PM_KEY_COUNT] = {
    [PM_KEY_WHOLE] = {"same name but for a tag or suffix", 1, 0, 0},
    [PM_KEY_WITHOUT_PARAMETERS] = {"same name, other parameters", 0.99F, 0, 0},
    [PM_KEY_WITHOUT_TEMPLATES] = {"same name, other template arguments", 0.97F, 0, 0},
    [PM_KEY_PATH] = {"same name, other signature", 0.95F, 0.1, 0},
    [PM_KEY_BASE] = {"same name, other scope", 0.95F, 0.3, 0.7},
    [PM_KEY_STEM] = {"like name and body", 0.9F, 0.5, 0.4},
};

/* Comparisons of names in a group, before it is split and indexed. */
constexpr int GROUP_LIMIT = 1 << 14;
constexpr double UNKNOWN_BODY = 0.3; /* The likeness of a body of which nothing is known. */
/* What is left of a rule's confidence where there were rivals. */
constexpr float TIED_CONFIDENCE = 0.95F;
constexpr double TIE_CHECKSUM = 0.02; /* What an equal checksum adds among rivals. */
constexpr double TIE_FILE = 0.02;     /* What the same file adds among rivals. */
constexpr double TIE_SYMBOL = 0.01;   /* What the same symbol adds among rivals. */
constexpr double TIE_CODE = 0.1;      /* What equal code adds among rivals. */
constexpr double TIE_PREFIX = 0.2;    /* What a name that starts alike adds among rivals. */
/* For an instantiation that always runs code that the old function skipped. */
constexpr double CONTRADICTION_COST = 0.1;
constexpr int SIBLING_WINDOW = 16;        /* Names on each side, in sorted order, that are compared. */
constexpr int SIBLING_POSTING_LIMIT = 64; /* A token that more names have is not rare. */

/* Pairing by callers: pair_by_callers.c, votes.c. Each BODY is the least likeness of bodies in one case. */
constexpr double LIKE_NAMES = 0.6;        /* From here, names count as alike. */
constexpr double BODY_OF_UNSAMPLED = 0.5; /* For a function without samples, whose name changed. */
/* The confidence that its call needs if its body is unknown. */
constexpr double CALL_OF_UNKNOWN = 0.8;
constexpr double BODY_WITH_LIKE_NAMES = 0.2;    /* Where the names are alike. */
constexpr double BODY_OF_POSSIBLE_HELPER = 0.8; /* Where the callee may be a new wrapper or half. */
constexpr float SURE_CALL = 0.95F;              /* The confidence of a call that is beyond doubt. */
constexpr double BODY_AT_SURE_CALL = 0.15;      /* At such a call. */
constexpr double BODY_AT_OTHER_CALL = 0.5;      /* At any other. */
/* For a further pair, with like names or a free new function. */
constexpr double BODY_OF_CLONE = 0.3;
constexpr double BODY_OF_MERGED = 0.7; /* For a further pair with a function that has its own. */
constexpr int FURTHER_PAIR_SITES = 4;  /* Sites that must agree then, unless the names are alike. */
/* The confidence that a call needs to move to another overload. */
constexpr float OVERLOAD_CALL = 0.9F;
/* Sites around a call in which a rival instantiation is sought. */
constexpr int INSTANTIATION_REACH = 4;
/* The chance that aligned calls go to the same function. */
constexpr double PRIOR_IN_UNCHANGED_CALLER = 0.96;
constexpr double PRIOR_IN_EDITED_CALLER = 0.6; /* Lower, as the call may have been replaced. */
constexpr int SHARING_ROUNDS = 6; /* Levels of calls through which the shares of clones settle. */

/* The weaker steps: pair_by_halves.c, pair_by_reach.c, pair_by_body.c. */
constexpr int HALF_DISTANCE = 4; /* Calls between the two halves of a split function. */
/* The chance that such a half is right, before its body counts. */
constexpr double HALF_PRIOR = 0.6;
constexpr int REACH_DEPTH = 3;            /* Levels of calls below a pair that are searched. */
constexpr int REACH_LIMIT = 48;           /* Functions that are taken from there. */
constexpr double REACH_SCORE = 0.8;       /* The least sum of the likeness of bodies and of names. */
constexpr double REACH_BODY = 0.15;       /* The least likeness of the bodies alone. */
constexpr int REACH_SITES = 3;            /* Sites that must agree. */
constexpr double REACH_PRIOR = 0.3;       /* The chance of such a pair, before body and name count. */
constexpr int FEATURE_LIMIT = 512;        /* Features that are taken from one function. */
constexpr int FEATURE_POSTING_LIMIT = 8;  /* A feature that more functions have is not rare. */
constexpr double INDEXED_BODY = 0.4;      /* The least likeness of bodies that only the index links. */
constexpr int INDEXED_SITES = 2;          /* Sites that must agree. */
constexpr double INDEXED_PER_SITE = 0.08; /* What each adds to a sum that must reach 1. */
constexpr int INDEXED_SITE_LIMIT = 5;     /* Sites that add so. */
constexpr double INDEXED_LEAD = 0.03;     /* By how much the best candidate must lead. */

/* Sequences and their helpers: sequence.c, frames.c. */
constexpr int PROBE_HOLE_LIMIT = 32; /* Absent items that fill one hole in the numbering. */
constexpr int LINE_HOLE_LIMIT = 6;   /* The same for lines. */
/* Expanded calls add at most this many times the larger function's sites, */
constexpr int EXPANSION_GROWTH = 4;
constexpr int EXPANSION_ALLOWANCE = 32;          /* and this many more. */
constexpr int HELPER_SCORE = 18;                 /* The score that an expanded helper needs, */
constexpr int HELPER_SCORE_PER_SITE = 3;         /* and this for each of its sites. */
constexpr int PAIRED_HELPER_SCORE = 160;         /* The same for a helper that has a partner, */
constexpr int PAIRED_HELPER_SCORE_PER_SITE = 20; /* whose call may only have moved. */

/* The score of matching two items, as rough log-odds in tenths: score.c. */
constexpr int BOTH_INDIRECT = 35; /* Both are indirect calls. */
/* An indirect call is now a direct one to a target that it had. */
constexpr int NOW_DIRECT_TO_A_TARGET = 35;
constexpr int DIRECT_AGAINST_INDIRECT = -15; /* Any other change of that kind. */
/* The old call had one target, and may have been indirect. */
constexpr int INDIRECT_WITH_ONE_TARGET = 10;
constexpr int CALLEE_UNKNOWN = 5;     /* Both are calls, and one callee is unknown. */
constexpr int PER_CALLEE_WEIGHT = 10; /* For each of up to three degrees of rarity of the callee. */
constexpr int SAME_CALLEE = 30;       /* The callees are a pair. */
constexpr int SAME_CALLEE_BASE = 25;  /* Their base names are equal. */
constexpr int OTHER_CALLEE_WITHOUT_PARTNER = -15; /* They differ, and one has no partner. */
constexpr int OTHER_CALLEE = -25;                 /* They differ, and both have partners. */
constexpr int CALL_WITHOUT_TARGET = -20;          /* A count without a target would go to a call. */
constexpr int BOTH_EMPTY = 4;                     /* Neither block has instructions of its own. */
constexpr int ONE_EMPTY = -6;                     /* Only one has. */
constexpr int SAME_FINGERPRINT = 8;               /* They have the same sorts of instructions, */
constexpr int PER_FINGERPRINT_BIT = 6;            /* and this for each sort, up to five. */
constexpr int SAME_COLUMN = 18;                   /* They start in the same column. */
constexpr int SAME_COLUMN_STEP = 10;              /* They are indented alike from the item before. */
constexpr int OTHER_COLUMN = -5;                  /* Neither holds. */
constexpr int SAME_LINE_STEP = 7;                 /* They are as many lines after the item before. */
constexpr int OTHER_LINE_STEP = -4;               /* They are not. */
constexpr int OTHER_DEGREE_COST = 6;              /* Their numbers of successors differ. */
constexpr int SAME_SUCCESSORS = 8;                /* Their successors are equally far away. */
constexpr int SAME_DEGREE = 1;                    /* Only their numbers agree. */
/* In a second pass, for each neighbour that is matched to a neighbour. */
constexpr int NEIGHBOUR_MATCHED = 8;
constexpr int NEIGHBOUR_ELSEWHERE = -4;     /* For each that is matched elsewhere. */
constexpr int NEIGHBOURS_AT_BEST = 16;      /* The most that the neighbours on one side add. */
constexpr int NEIGHBOURS_AT_WORST = -8;     /* The least. */
constexpr int LEADER_MATCHED = 8;           /* The blocks of two calls are matched. */
constexpr int LEADER_ELSEWHERE = -2;        /* They are not. */
constexpr int FLOW_CONSERVED = 7;           /* Without the old code: the count equals its neighbours' sum. */
constexpr int BOTH_ZERO = 1;                /* That holds, but all are zero. */
constexpr int FLOW_BROKEN = -14;            /* The count is impossible there. */
constexpr int FLOW_POSSIBLE = 4;            /* It is within bounds. */
constexpr int SAME_COUNT_AS_LEADER = 10;    /* A call ran as often as its block. */
constexpr int WITHOUT_CODE = 3;             /* Any match, where only counts are known. */
constexpr int SAME_ID_AND_CHECKSUM = 10;    /* The location and the checksum are unchanged. */
constexpr int HELPER_ENTRY_COST = 10;       /* Written out in its caller, a helper has no first block. */
constexpr int BOTH_ABSENT = 6;              /* Both numbers are holes. */
constexpr int ONE_ABSENT = -6;              /* Only one is. */
constexpr int UNSAMPLED = -4;               /* The profile lacks the old one, which may have run seldom. */
constexpr int OTHER_DISCRIMINATOR_COST = 3; /* Their discriminators differ. */
constexpr int LONE_DISCRIMINATOR_COST = 15; /* Only one has a discriminator. */
constexpr int SAME_DISCRIMINATOR = 6;       /* Both have the same. */
constexpr int CALL_AGAINST_BLOCK = -25;     /* A line changed its kind, which a probe cannot. */
/* A neighbour more items away has probably been moved by another edit. */
constexpr int FLOW_REACH = 24;
/* A block with more neighbours on a side is not judged by them. */
constexpr int SCORED_NEIGHBOURS = 6;
/* The share by which equal counts may differ, beside sampling noise. */
constexpr double COUNT_TOLERANCE = 0.05;

/* Alignment, in the same units: anchors.c, affine.c, moves.c, align.c. */
constexpr int SMALL_TABLE = 4096; /* Up to this many cells, every alignment is considered. */
/* Beyond this many, even the space between two anchors is narrowed, */
constexpr int CELL_BUDGET = 3 << 20;
constexpr int NARROWEST_BAND = 48;   /* but never below this width. */
constexpr int ANCHOR_SLACK = 8;      /* How far an alignment may stray from an anchor. */
constexpr int ANCHOR_RUN = 3;        /* This many items in a row may be unique together. */
constexpr int PROBE_GAP_OPEN = 28;   /* The cost of starting an insertion or deletion. */
constexpr int LINE_GAP_OPEN = 22;    /* The same for lines. */
constexpr int GAP_EXTEND = 1;        /* The cost of each further item in it. */
constexpr int SPLIT_BLOCK = 6;       /* The cost of ending it between a block and its calls. */
constexpr int MOVE_COST = 15;        /* The cost of a run that is out of order. */
constexpr int MOVE_PATIENCE = 30;    /* It stops growing when it has fallen this far below its best. */
constexpr int MOVE_LIMIT = 4096;     /* Its greatest length. */
constexpr int SPREAD_MARGIN = 15;    /* The margin of a match that was found along an edge. */
constexpr int SPREAD_NEIGHBOURS = 8; /* Matches do not spread from a block with more neighbours. */
constexpr int MARGIN_BIAS = 2;       /* Added to a margin before it becomes a confidence. */
constexpr int SCORE_BIAS = 30;       /* The same for a score. */
/* Below this, a location is left to flow inference. */
constexpr float LEAST_PROBE_CONFIDENCE = 0.7F;
/* Lower, as a wrong line mostly gets a count from its own block. */
constexpr float LEAST_LINE_CONFIDENCE = 0.5F;

/* Counts that cannot be right, and new code: sanity.c, guards.c, propagate.c. */
/* The factor by which merged and copied probes may break flow conservation. */
constexpr double FLOW_TOLERANCE = 3;
constexpr int FLOW_DEPTH = 3;      /* Blocks without a count that are looked past. */
constexpr int FLOW_NEIGHBOURS = 4; /* A block with more neighbours on a side has no bound there. */
/* Code this much colder than what leads to it was behind a guard. */
constexpr double GUARD_FACTOR = 4;
/* Higher, as a line has the count of its hottest copy. */
constexpr double GUARD_FACTOR_OF_LINES = 100;
/* Levels of new functions below a mended one that get counts. */
constexpr int PROPAGATION_DEPTH = 8;
/* Behind a deleted guard, a callee is scaled up from this growth in calls. */
constexpr double RESCALED_GROWTH = 4;
