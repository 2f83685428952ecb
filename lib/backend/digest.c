/* LLVM compiles a module again when any module that it imports from has changed. If a context were filed
 * under its root, an edit to a hot function would change every module that inlines it, and so recompile the
 * importers of all those. Where just one module has the callee's code, the context is filed under the callee.
 */
#include "backend/digest.h"

typedef struct entry {
  pm_key sum;
  pm_key calls; /* The set of callers and callees under its root. */
  const pm_context *last_root;
  uint32_t contexts; /* How many it has had so far in that root. */
} entry;

struct pm_digests {
  pm_arena *arena;
  const pm_program *program;
  bool has_probes;
  entry *entries; /* By the index of the name. */
  PM_VECTOR(uint64_t) edges;
};

pm_digests *pm_digests_new(pm_arena *arena, const pm_profile *profile, const pm_program *program) {
  pm_digests digests = {
      arena, program, profile->kind.has_probes, PM_NEW(arena, entry, profile->names->count), {0}};
  return pm_arena_copy(arena, &digests, sizeof digests);
}

/* With lines, the loader looks at the total of a context even where it lacks the callee. */
static bool is_filed_apart(const pm_digests *self, const pm_context *context) {
  const pm_function *callee = pm_program_find(self->program, context->name);
  return self->has_probes && callee && callee->definition && callee->copies == 1 && !callee->is_twin;
}

static pm_key add_records(pm_key key, const pm_records *records) {
  PM_EACH (record, *records) {
    key = pm_key_join(key, (pm_key){pm_location_key(record->location), record->count});
    PM_EACH (target, record->targets)
      key = pm_key_join(key, (pm_key){target->name->guid, target->count});
  }
  return pm_key_add_number(key, records->count);
}

static void file(pm_digests *self, const pm_context *root, const pm_context *context);

static pm_key add_context(pm_digests *self, pm_key key, const pm_context *root, const pm_context *context) {
  key = pm_key_join(key, (pm_key){context->head, context->checksum});
  key = pm_key_add_number(add_records(add_records(key, &context->records), &context->vtables),
                          context->children.count);
  uint64_t own_total = context->total;
  PM_EACH (each, context->children) {
    const pm_context *child = *each;
    own_total -= child->total;
    key = pm_key_join(key, (pm_key){pm_location_key(child->site), child->name->guid});
    key = pm_key_join(key, (pm_key){child->attributes, pm_context_entry_count(child, self->has_probes)});
    if (is_filed_apart(self, child))
      file(self, root, child);
    else
      key = add_context(self, key, root, child);
  }
  return pm_key_add_number(key, own_total);
}

/* A context is known by its root and its number there, which an edit to the root's code leaves alone. */
static void file(pm_digests *self, const pm_context *root, const pm_context *context) {
  entry *own = &self->entries[context->name->index];
  own->contexts = own->last_root == root ? own->contexts + 1 : 0;
  own->last_root = root;
  pm_key key = add_context(self, (pm_key){root->name->guid, own->contexts}, root, context);
  own->sum = (pm_key){own->sum.low64 + key.low64, own->sum.high64 + key.high64};
}

static void list_edges(pm_digests *self, const pm_context *context) {
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      PM_PUSH(self->arena, self->edges, pm_hash_add(context->name->guid, target->name->guid));
  PM_EACH (child, context->children) {
    PM_PUSH(self->arena, self->edges, pm_hash_add(context->name->guid, (*child)->name->guid));
    list_edges(self, *child);
  }
}

static int compare_edges(const void *a, const void *b) {
  return PM_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static pm_key hash_calls(pm_digests *self, const pm_context *root) {
  self->edges.count = 0;
  list_edges(self, root);
  PM_SORT(self->edges, compare_edges);
  pm_key key = {root->name->guid, 0};
  PM_EACH (edge, self->edges)
    if (edge == self->edges.items || edge[-1] != *edge)
      key = pm_key_add_number(key, *edge);
  return key;
}

void pm_digests_add(pm_digests *digests, const pm_context *root) {
  file(digests, root, root);
  digests->entries[root->name->index].calls = hash_calls(digests, root);
}

pm_key pm_digests_of_definition(const pm_digests *digests, const pm_name *function) {
  return pm_key_join(digests->entries[function->index].sum, pm_digests_of_declaration(digests, function));
}

pm_key pm_digests_of_declaration(const pm_digests *digests, const pm_name *function) {
  return digests->entries[function->index].calls;
}
