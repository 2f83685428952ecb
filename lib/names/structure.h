/* The parts of a function's name, for recognising it after a rename. */
#pragma once

#include "names/names.h"

/* Each key leaves out more than those before it. None holds an ABI tag, a namespace that carries a version,
 * a lambda's number, a Rust hash or a unique suffix. The examples are of `lib::v8::Set<int>::add2(Key<int>)`.
 */
typedef enum pm_name_key {
  PM_KEY_WHOLE,              /* lib::Set<int>::add2(Key<int>) */
  PM_KEY_WITHOUT_PARAMETERS, /* lib::Set<int>::add2 */
  PM_KEY_WITHOUT_TEMPLATES,  /* lib::Set::add2(Key) */
  PM_KEY_PATH,               /* lib::Set::add2 */
  PM_KEY_BASE,               /* add2 */
  PM_KEY_STEM,               /* add */
  PM_KEY_COUNT,
} pm_name_key;

typedef PM_VECTOR(uint32_t) pm_name_grams; /* Hashes. */

typedef struct pm_name_structure {
  uint64_t keys[PM_KEY_COUNT];
  uint64_t scope;        /* lib::Set<int>, for a method and for its class's vtable alike. */
  pm_name_grams tokens;  /* The sorted set of pairs of neighbouring tokens. */
  pm_name_grams letters; /* The sorted set of runs of three letters of the base. */
  pm_name_grams words;   /* The tokens in their order. */
  bool has_serial;       /* The base ends in digits, as generated functions do. */
  bool is_numbered;      /* As lambdas and OpenMP regions are: in another version the name may be another
                            function's. */
} pm_name_structure;

/* `scratch` holds nothing that the result needs. */
const pm_name_structure *pm_name_analyse(pm_arena *arena, pm_arena *scratch, const pm_name *name);

/* The share that two sets have in common, from 0 to 1. */
double pm_name_grams_overlap(const pm_name_grams *a, const pm_name_grams *b);
