#include "backend/slice.h"

#include "backend/digest.h"
#include "backend/options.h"
#include "preinline/sites.h"
#include "profile/edit.h"
#include "profile/io.h"
#include "support/count.h"

/* What is known of one name. */
typedef struct entry {
  pm_context *all;   /* Its PM_VIEW_ALL. */
  bool is_mentioned; /* Anywhere in the profile. */
  bool is_listed;    /* In the symbol list. */
  bool is_pending;   /* The backends are to inline it, or into it. */
} entry;

struct pm_slicer {
  pm_arena *arena;
  const pm_profile *profile;
  const pm_program *program;
  const pm_name *views_name;
  entry *entries; /* By the index of the name. */
  pm_digests *digests;
  pm_key header; /* A hash of the kind and the summary. */
};

static const pm_name *views_name(pm_names *names) {
  return pm_names_intern(names, PM_VIEWS_ROOT, strlen(PM_VIEWS_ROOT));
}

static void add_to_view(pm_arena *arena, const pm_profile *profile, pm_context *view,
                        const pm_context *context, const pm_body *body) {
  view->checksum = context->checksum;
  view->total = pm_count_add(view->total, context->total);
  PM_EACH (record, context->records) {
    pm_record folded = *record;
    folded.location = pm_base_location(profile->kind, record->location);
    pm_records_merge(arena, &view->records, &(pm_records){&folded, 1, 1}, 1);
  }
  PM_EACH (each, context->children) {
    const pm_context *child = *each;
    pm_location site = pm_base_location(profile->kind, child->site);
    const pm_body *inlined = pm_body_child(body, site, child->name);
    if (inlined)
      add_to_view(arena, profile, pm_context_add(arena, view, site, child->name), child, inlined);
    /* Inlined or not: the other copies of a promoted call need the count. */
    pm_target *calls = pm_record_add(arena, pm_records_add(arena, &view->records, site), child->name);
    calls->count = pm_count_add(calls->count, pm_context_entry_count(child, profile->kind.has_probes));
  }
}

static const pm_body *body_of(const pm_slicer *self, const pm_name *name) {
  const pm_function *function = pm_program_find(self->program, name);
  return function && function->definition ? function->definition->body : NULL;
}

static void add_to_all(pm_slicer *self, const pm_context *context, uint64_t entries) {
  const pm_body *body = body_of(self, context->name);
  if (!body)
    return;
  pm_context **all = &self->entries[context->name->index].all;
  if (!*all) {
    *all = PM_NEW(self->arena, pm_context, 1);
    **all = (pm_context){.name = context->name, .site.offset = PM_VIEW_ALL};
  }
  (*all)->head = pm_count_add((*all)->head, entries);
  add_to_view(self->arena, self->profile, *all, context, body);
}

static void survey(pm_slicer *self, const pm_context *context) {
  self->entries[context->name->index].is_mentioned = true;
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      self->entries[target->name->index].is_mentioned = true;
  PM_EACH (child, context->children) {
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      add_to_all(self, *child, pm_context_entry_count(*child, self->profile->kind.has_probes));
    survey(self, *child);
  }
}

static void find_pending(pm_slicer *self, entry *root, const pm_context *host, const pm_body *code) {
  PM_EACH (child, host->children) {
    const pm_name *name = (*child)->name;
    const pm_body *inlined = pm_body_child(code, pm_base_location(self->profile->kind, (*child)->site), name);
    if (!inlined)
      root->is_pending = self->entries[name->index].is_pending = true;
    find_pending(self, root, *child, inlined ? inlined : body_of(self, name));
  }
}

/* Apply gives any other function all that the backends' loader would. Flow-sensitive counts are loaded again
 * during code generation. */
static bool backends_need(const pm_slicer *self, const pm_name *name) {
  return self->entries[name->index].is_pending || self->profile->kind.is_flow_sensitive;
}

/* A profile with only the root of the views, as LLVM takes an empty one to have no probes. LLVM is told to
 * keep `.__uniq.` suffixes whichever names it gets, and it inlines by other rules when there is a symbol list
 * at all. */
static pm_profile *start_like(pm_arena *arena, const pm_profile *whole, const pm_name *views) {
  pm_profile *part = pm_profile_new(arena, whole->names, whole->kind);
  part->kind.has_unique_names = true;
  part->kind.has_md5_names = false;
  part->summary = whole->summary;
  pm_profile_add(part, views);
  if (whole->symbols.count)
    PM_PUSH(arena, part->symbols, views);
  return part;
}

static pm_key hash_header(const pm_slicer *self) {
  pm_buffer bytes = {0};
  pm_profile_write(start_like(self->arena, self->profile, self->views_name), PM_FORMAT_EXTBINARY, &bytes);
  pm_key key = pm_key_of(pm_buffer_bytes(&bytes));
  pm_buffer_free(&bytes);
  return key;
}

pm_slicer *pm_slicer_new(pm_arena *arena, const pm_profile *profile, const pm_program *program) {
  pm_slicer *self = PM_NEW(arena, pm_slicer, 1);
  *self = (pm_slicer){arena, profile, program, views_name(profile->names), .entries = NULL};
  self->entries = PM_NEW(arena, entry, profile->names->count);
  PM_EACH (root, profile->roots) {
    survey(self, *root);
    find_pending(self, &self->entries[(*root)->name->index], *root, body_of(self, (*root)->name));
  }
  self->header = hash_header(self);
  self->digests = pm_digests_new(arena, profile, program);
  PM_EACH (root, profile->roots) {
    if (self->entries[(*root)->name->index].all)
      add_to_all(self, *root, (*root)->head);
    if (backends_need(self, (*root)->name))
      pm_digests_add(self->digests, *root);
  }
  PM_EACH (symbol, profile->symbols)
    self->entries[(*symbol)->index].is_listed = true;
  return self;
}

/* LLVM looks a root up by symbol. A clone needs a copy, and a symbol of several functions can have none. */
static void add_roots(const pm_slicer *self, pm_profile *into, const pm_context *root) {
  const pm_function *function = pm_program_find(self->program, root->name);
  if (!backends_need(self, root->name) || (function && !pm_function_owns_name(function)))
    return;
  *pm_profile_add(into, root->name) = *root;
  for (uint32_t i = 0; function && i < function->clones.count; i++) {
    pm_context *copy = pm_profile_add(into, function->clones.items[i]);
    *copy = *root;
    copy->name = function->clones.items[i];
  }
}

static void list_large_callees(const pm_slicer *self, pm_profile *slice, pm_context *views,
                               const pm_context *host) {
  PM_EACH (child, host->children) {
    PM_EACH (record, (*child)->records)
      PM_EACH (target, record->targets) {
        const pm_function *callee = pm_program_find(self->program, target->name);
        if (callee && callee->definition &&
            callee->definition->body->size > pm_backend_hot_import_limit(slice->kind.is_preinlined))
          pm_record_add(
              slice->arena,
              pm_records_add(slice->arena, &views->records, (pm_location){PM_VIEW_LARGE_CALLEES, 0}),
              target->name);
      }
    list_large_callees(self, slice, views, *child);
  }
}

static void add_definition(const pm_slicer *self, pm_profile *slice, const pm_definition *definition) {
  const pm_name *name = definition->body->name;
  const pm_function *function = pm_program_find(self->program, name);
  if (self->entries[definition->symbol->index].is_listed && !self->entries[name->index].is_mentioned &&
      !function->is_twin)
    PM_PUSH(slice->arena, slice->symbols, definition->symbol);
  pm_context *views = pm_profile_add(slice, self->views_name);
  const pm_context *root = pm_profile_find(self->profile, name);
  if (!root)
    return;
  add_roots(self, slice, root);
  list_large_callees(self, slice, views, root);
  pm_context *base = pm_context_add(slice->arena, views, (pm_location){PM_VIEW_BASE, 0}, name);
  *base = (pm_context){.name = name, .site = base->site, .head = root->head};
  add_to_view(slice->arena, self->profile, base, root,
              function->clones.count ? function->definition->body : definition->body);
}

/* A file has no place for the head count of a child, so it goes in as the count of a call target. */
static void store_heads(pm_arena *arena, pm_context *views) {
  PM_EACH (view, views->children)
    pm_record_add(arena, pm_records_add(arena, &views->records, (*view)->site), (*view)->name)->count =
        (*view)->head;
}

static int compare_definitions(const void *a, const void *b) {
  const pm_definition *left = a, *right = b;
  int by_name = PM_COMPARE(left->body->name->guid, right->body->name->guid);
  return by_name ? by_name : PM_COMPARE(left->symbol->guid, right->symbol->guid);
}

void pm_slicer_cut(const pm_slicer *slicer, const pm_scan *scan, pm_buffer *out) {
  pm_arena *scratch = pm_arena_new();
  pm_profile *slice = start_like(scratch, slicer->profile, slicer->views_name);
  pm_context *views = pm_profile_add(slice, slicer->views_name);
  PM_VECTOR(pm_definition) definitions = {0};
  PM_EACH (definition, scan->definitions)
    PM_PUSH(scratch, definitions, *definition);
  PM_SORT(definitions, compare_definitions);
  PM_EACH (definition, definitions)
    add_definition(slicer, slice, definition);
  /* Apart from the base views, so that both are added in their sorted order. */
  PM_EACH (definition, definitions) {
    const pm_context *all = slicer->entries[definition->body->name->index].all;
    if (all)
      *pm_context_add(scratch, views, all->site, all->name) = *all;
  }
  store_heads(scratch, views);
  pm_profile_write(slice, PM_FORMAT_EXTBINARY, out);
  pm_arena_free(scratch);
}

pm_key pm_slicer_digest(const pm_slicer *slicer, const pm_scan *scan) {
  pm_key digest = slicer->header;
  PM_EACH (definition, scan->definitions) {
    const pm_name *name = definition->body->name;
    const pm_function *function = pm_program_find(slicer->program, name);
    digest = pm_key_add_number(digest, pm_function_owns_name(function));
    digest = pm_key_join(digest, pm_digests_of_definition(slicer->digests, name));
  }
  PM_EACH (name, scan->declarations)
    digest = pm_key_join(digest, pm_digests_of_declaration(slicer->digests, *name));
  return digest;
}

/* The symbol list stays out: apply has already given cold functions their entry count. Every backend reads
 * the whole table of names, and would hash each that was not a GUID already. */
void pm_slicer_write_whole(const pm_slicer *slicer, pm_buffer *out) {
  pm_profile *whole = start_like(slicer->arena, slicer->profile, slicer->views_name);
  whole->kind.has_md5_names = true;
  PM_EACH (root, slicer->profile->roots)
    add_roots(slicer, whole, *root);
  pm_profile_write(whole, PM_FORMAT_EXTBINARY, out);
}

const pm_context *pm_slice_view(const pm_profile *slice, const pm_name *function, pm_view view) {
  const pm_context *views = pm_profile_find(slice, views_name(slice->names));
  pm_context *found = views ? pm_context_find(views, (pm_location){view, 0}, function) : NULL;
  const pm_record *heads = found ? pm_records_find(&views->records, found->site) : NULL;
  const pm_target *head = heads ? pm_record_find(heads, function) : NULL;
  if (head)
    found->head = head->count;
  return found;
}

bool pm_slice_is_large_callee(const pm_profile *slice, const pm_name *callee) {
  const pm_context *views = pm_profile_find(slice, views_name(slice->names));
  const pm_record *large =
      views ? pm_records_find(&views->records, (pm_location){PM_VIEW_LARGE_CALLEES, 0}) : NULL;
  return large && pm_record_find(large, callee);
}

bool pm_is_slice(const pm_profile *profile) {
  return pm_profile_find(profile, views_name(profile->names));
}

pm_profile *pm_slice_join(pm_profile *joined, const pm_profile *slice) {
  const pm_name *views = views_name(slice->names);
  if (!joined)
    joined = start_like(slice->arena, slice, views);
  PM_EACH (root, slice->roots)
    if ((*root)->name != views)
      *pm_profile_add(joined, (*root)->name) = **root;
  return joined;
}
