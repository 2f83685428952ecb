/* A profile names functions, and one name can stand for several: static functions of different files,
 * functions that the linker folded into one, or all that have the same short name in minimal debug info.
 *
 *   a.c:  static int step()  { ... }   run_a() { step(); }
 *   b.c:  static int step()  { ... }   run_b() { step(); }
 *
 * A context under run_a is that of a.c's step, because the shape of run_a says which one it calls. The base
 * profile of `step` is the sum of both. It belongs to one of them if the other cannot have run: no call that
 * the profile shows leads to it, or no path through it has counts. Otherwise it is ambiguous, and neither
 * gets it. Each still gets its entry count, from its own calls. */
#include "match/identify.h"

#include <string.h>

#include "match/evidence.h"
#include "match/folded.h"
#include "match/tuning.h"
#include "match/twin_sets.h"
#include "names/suffixes.h"
#include "profile/edit.h"
#include "profile/unsorted.h"
#include "support/count.h"
#include "support/hash.h"

/* A context whose caller does not say whose it is. */
typedef struct undecided {
  pm_context *context;
  pm_twin_set *set;
  bool is_root;
} undecided;

typedef struct identifier {
  pm_arena *arena, *scratch;
  pm_profile *profile;
  const pm_identify_options *options;
  pm_twin_sets sets;
  bool *is_used;
  bool has_other_binaries;
  bool has_absolute_lines; /* In the functions with minimal debug info. */
  PM_VECTOR(undecided) waiting;
  uint64_t ambiguous;
} identifier;

static void note_names(identifier *self, const pm_context *context) {
  self->is_used[context->name->index] = true;
  self->has_other_binaries |= context->name->text && strchr(context->name->text, PM_BINARY_MARK);
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      self->is_used[target->name->index] = true;
  PM_EACH (child, context->children)
    note_names(self, *child);
}

static pm_twin_set *set_of(const identifier *self, const pm_name *label) {
  return pm_map_get(&self->options->dictated, label->guid) ? NULL
                                                           : pm_map_get(&self->sets.by_label, label->guid);
}

static uint64_t calls_of(const identifier *self, const pm_context *context) {
  return PM_MAX(pm_context_entry_count(context, self->profile->kind.has_probes), 1);
}

/* A function's calls of itself say nothing about which one was entered. */
static void count_open_calls(identifier *self, const pm_context *context) {
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets) {
      pm_twin_set *set = set_of(self, target->name);
      if (set && target->name != context->name)
        set->open_calls = pm_count_add(set->open_calls, target->count);
    }
  PM_EACH (child, context->children)
    count_open_calls(self, *child);
}

static const pm_shape *shape_of(const identifier *self, const pm_name *name) {
  const pm_shape *old = pm_map_get(&self->sets.shapes, name->guid);
  const pm_function *function = self->options->program ? pm_program_find(self->options->program, name) : NULL;
  return old && (old->file || !function) ? old : function ? function->shape : NULL;
}

static uint32_t shift_of(const identifier *self, const pm_shape *shape) {
  return pm_shape_line_shift(shape, self->has_absolute_lines);
}

/* Minimal debug info does not say where a function starts, and llvm-profgen then counts lines from the start
 * of the file. A profile of the same code from elsewhere does not, so the counts decide. */
static bool finds_absolute_lines(const identifier *self) {
  pm_profile_kind kind = self->profile->kind;
  double lead = 0;
  PM_EACH (each, self->profile->roots) {
    const pm_context *root = *each;
    const pm_twin_set *set = set_of(self, root->name);
    const pm_shape *shape =
        set && set->members.count == 1 ? set->members.items[0]->shape : shape_of(self, root->name);
    if (shape && shape->is_minimal)
      lead += (double)pm_records_samples(&root->records) *
              (pm_shape_explains(shape, kind, root, pm_shape_lineless_offset(shape)) -
               pm_shape_explains(shape, kind, root, 0));
  }
  return lead > 0;
}

static void shift_lines(pm_context *context, uint32_t shift) {
  PM_EACH (record, context->records)
    record->location.offset = (record->location.offset + shift) & 0xffff;
  PM_EACH (child, context->children)
    (*child)->site.offset = ((*child)->site.offset + shift) & 0xffff;
}

typedef struct choice {
  pm_twin *twin;
  bool is_unclear;
} choice;

static void consider(const identifier *self, const pm_twin_set *set, const pm_name *callee, choice *found) {
  pm_twin *twin = callee ? pm_map_get(&self->sets.by_name, callee->guid) : NULL;
  if (!twin || twin->set != set)
    return;
  found->is_unclear |= found->twin && found->twin != twin;
  found->twin = twin;
}

/* The member that the caller calls at that site or, if its shape is not that of the profiled code, anywhere.
 */
static pm_twin *find_callee(const identifier *self, const pm_shape *caller, pm_location site,
                            const pm_twin_set *set) {
  if (set->members.count == 1)
    return set->members.items[0];
  if (!caller)
    return NULL;
  site = pm_base_location(self->profile->kind, site);
  choice found = {0};
  uint32_t index = pm_shape_find(caller, site);
  if (index != PM_NO_SITE)
    consider(self, set, caller->sites.items[index].callee, &found);
  for (uint32_t i = pm_shape_first_other_call(caller, site);
       i < caller->other_calls.count && pm_location_equal(caller->other_calls.items[i].location, site); i++)
    consider(self, set, caller->other_calls.items[i].callee, &found);
  if (index != PM_NO_SITE && caller->sites.items[index].kind == PM_SITE_INDIRECT_CALL)
    return NULL;
  if (!found.twin) {
    PM_EACH (each, caller->sites)
      consider(self, set, each->callee, &found);
    PM_EACH (call, caller->other_calls)
      consider(self, set, call->callee, &found);
  }
  return found.is_unclear ? NULL : found.twin;
}

static const pm_name *scoped(const identifier *self, const pm_name *name, uint64_t scope) {
  return pm_names_intern_scoped(self->profile->names, name, scope);
}

static const pm_name *unless_elsewhere(const identifier *self, const pm_name *name) {
  bool is_elsewhere = pm_map_get(&self->options->elsewhere, name->guid) ||
                      (self->has_other_binaries && name->text && strchr(name->text, PM_BINARY_MARK));
  return is_elsewhere ? scoped(self, name, PM_SCOPE_OTHER_BINARY) : name;
}

static void identify_target(identifier *self, const pm_name *label, const pm_shape *caller, pm_location site,
                            pm_target *target) {
  pm_twin_set *set = set_of(self, target->name);
  pm_twin *twin = set ? find_callee(self, caller, site, set) : NULL;
  if (twin && target->name != label) {
    twin->calls = pm_count_add(twin->calls, target->count);
    set->open_calls = pm_count_subtract(set->open_calls, target->count);
  }
  target->name = twin  ? twin->name
                 : set ? scoped(self, target->name, PM_SCOPE_AMBIGUOUS)
                       : unless_elsewhere(self, target->name);
}

/* Some linkers leave the probes of every folded function in, and each then has a copy of the samples. Only
 * one of the copies has the call targets. */
static uint64_t fullness(const pm_context *context) {
  uint64_t size = context->children.count;
  PM_EACH (record, context->records)
    size += record->targets.count + (record->count > 0);
  return size;
}

static void drop_copies(identifier *self, pm_context **contexts, uint32_t *count) {
  pm_map fullest = {0};
  uint32_t kept = 0;
  for (uint32_t i = 0; i < *count; i++) {
    pm_context *context = contexts[i];
    const pm_twin_set *set = set_of(self, context->name);
    if (set && set->is_folded && self->profile->kind.has_probes && context->records.count) {
      void **slot =
          pm_map_slot(self->arena, &fullest, pm_hash_add((uintptr_t)set, pm_location_key(context->site)));
      pm_context **first = *slot;
      if (first && calls_of(self, *first) == calls_of(self, context)) {
        *first = fullness(context) > fullness(*first) ? context : *first;
        continue;
      }
      *slot = &contexts[kept];
    }
    contexts[kept++] = context;
  }
  *count = kept;
}

static void adopt(identifier *self, pm_context *context, pm_twin_set *set, const pm_twin *owner);

/* The context has its identity, and `label` is the name that it had. */
static void identify_callees(identifier *self, pm_context *context, const pm_name *label) {
  const pm_shape *shape = shape_of(self, context->name);
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      identify_target(self, label, shape, record->location, target);
  drop_copies(self, context->children.items, &context->children.count);
  PM_EACH (each, context->children) {
    pm_context *child = *each;
    pm_twin_set *set = set_of(self, child->name);
    const pm_twin *owner = set ? find_callee(self, shape, child->site, set) : NULL;
    if (set && !owner)
      PM_PUSH(self->arena, self->waiting, (undecided){child, set, false});
    else
      adopt(self, child, set, owner);
  }
}

/* Without a set the name stays. Without an owner it is ambiguous. */
static void adopt(identifier *self, pm_context *context, pm_twin_set *set, const pm_twin *owner) {
  const pm_name *label = context->name;
  if (!set) {
    context->name = unless_elsewhere(self, label);
  } else if (owner &&
             (!set->is_folded || pm_folded_hand_over(&(pm_fold_reader){&self->sets, self->profile->kind,
                                                                       self->has_absolute_lines},
                                                     context, owner))) {
    context->name = owner->name;
  } else {
    context->name = scoped(self, label, PM_SCOPE_AMBIGUOUS);
    self->ambiguous = pm_count_add(self->ambiguous, pm_records_samples(&context->records));
    set->is_in_doubt = true;
  }
  if (self->has_absolute_lines && !(set && set->is_folded))
    shift_lines(context, shift_of(self, shape_of(self, context->name)));
  identify_callees(self, context, label);
}

/* The one member that can have made the context's samples, or NULL. */
static const pm_twin *find_owner(identifier *self, const undecided *question) {
  const pm_twin_set *set = question->set;
  pm_profile_kind kind = self->profile->kind;
  bool knows_callers = false, compares_bodies = !set->is_folded && set->members.count <= TWIN_LIMIT;
  PM_EACH (member, set->members)
    knows_callers |= question->is_root && !set->open_calls && (*member)->calls;
  PM_VECTOR(const pm_twin *) possible = {0};
  pm_arena_reset(self->scratch);
  PM_EACH (each, set->members) {
    const pm_twin *member = *each;
    bool needs_definition = question->is_root && !kind.is_context_sensitive;
    bool has_code = member->shape && !(needs_definition && member->shape->is_only_inlined);
    if ((has_code || member->calls) && (!knows_callers || member->calls))
      PM_PUSH(self->scratch, possible, member);
  }
  if (possible.count == 1 && (set->is_folded || !knows_callers))
    return possible.items[0];
  const pm_twin *owner = NULL;
  for (uint32_t i = 0; i < possible.count && (compares_bodies || possible.count == 1); i++) {
    const pm_twin *member = possible.items[i];
    if (!member->shape ||
        !pm_shape_explains(member->shape, kind, question->context, shift_of(self, member->shape)))
      continue;
    bool is_alone = true;
    for (uint32_t j = 0; is_alone && j < possible.count; j++) {
      const pm_twin *rival = possible.items[j];
      is_alone = i == j || (!rival->calls && rival->shape &&
                            !pm_shape_may_have_run(self->scratch, rival->shape, kind, question->context,
                                                   shift_of(self, rival->shape)));
    }
    if (is_alone && owner)
      return NULL;
    owner = is_alone ? member : owner;
  }
  return owner;
}

/* Deciding one context shows whom it calls, which may decide others. */
static void decide_waiting(identifier *self) {
  for (int round = 0; self->waiting.count; round++) {
    typeof(self->waiting) questions = self->waiting;
    self->waiting = (typeof(self->waiting)){0};
    PM_EACH (question, questions) {
      const pm_twin *owner =
          question->set->members.count == 1 ? question->set->members.items[0] : find_owner(self, question);
      if (owner || round >= TWIN_ROUNDS || !question->is_root || !question->set->open_calls)
        adopt(self, question->context, question->set, owner);
      else
        PM_PUSH(self->arena, self->waiting, *question);
    }
  }
}

/* The symbol list says that a function without samples never ran, which is not known of a twin. */
static void identify_symbols(identifier *self) {
  pm_name_list *symbols = &self->profile->symbols;
  uint32_t kept = 0;
  PM_EACH (name, *symbols) {
    const pm_twin_set *set = set_of(self, *name);
    if (!set || (set->is_folded && !set->is_in_doubt))
      symbols->items[kept++] = *name;
  }
  symbols->count = kept;
}

static void recover_spellings(identifier *self) {
  const pm_identify_options *options = self->options;
  const pm_shapes *sources[] = {options->old_shapes, options->program ? &options->program->shapes : NULL};
  for (size_t i = 0; i < PM_LENGTH(sources); i++)
    for (uint32_t j = 0; sources[i] && j < sources[i]->list.count; j++) {
      pm_names_recover_spellings(self->profile->names, self->scratch, sources[i]->list.items[j]->name);
      pm_arena_reset(self->scratch);
    }
}

static void identify_all(identifier *self) {
  pm_profile *profile = self->profile;
  drop_copies(self, profile->roots.items, &profile->roots.count);
  PM_EACH (root, profile->roots)
    count_open_calls(self, *root);
  PM_EACH (root, profile->roots) {
    pm_twin_set *set = set_of(self, (*root)->name);
    if (set)
      PM_PUSH(self->arena, self->waiting, (undecided){*root, set, true});
    else
      adopt(self, *root, NULL, NULL);
  }
  decide_waiting(self);
  identify_symbols(self);
  pm_profile_sort(profile);
}

uint64_t pm_profile_identify(pm_profile *profile, const pm_identify_options *options) {
  identifier self = {
      .arena = pm_arena_new(), .scratch = pm_arena_new(), .profile = profile, .options = options};
  if (profile->kind.has_md5_names)
    recover_spellings(&self);
  self.is_used = PM_NEW(self.arena, bool, profile->names->count);
  PM_EACH (root, profile->roots)
    note_names(&self, *root);
  self.sets = pm_twin_sets_find(self.arena, profile, self.is_used, options);
  self.has_absolute_lines = !profile->kind.has_probes && finds_absolute_lines(&self);
  if (self.has_absolute_lines || self.sets.by_label.count || options->elsewhere.count ||
      self.has_other_binaries)
    identify_all(&self);
  pm_arena_free(self.scratch);
  pm_arena_free(self.arena);
  return self.ambiguous;
}
