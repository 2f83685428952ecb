/* Two files may each have a `static int helper()`. Without -funique-internal-linkage-names they have one name
 * in probes, debug info and profiles, and so they have with it when both files are called util.c. Such
 * functions are twins. The copies of a static function from a header are not: they are one function of the
 * source.
 *
 * A function's home is its module if it is written in the module's own source file, else its origin. All that
 * a module exports or declares has the global home. Functions of one name with different homes are twins. A
 * scope is made from the file's path alone, so that it stays the same when the file is edited. */
#include "shape/scopes.h"

#include "support/hash.h"

typedef struct home {
  const pm_shape *shape;
  const pm_name *scoped; /* NULL until it is known to be a twin's. */
} home;

/* The functions of one name. */
typedef struct namesakes {
  bool has_global;
  const pm_shape *global_shape;
  uint32_t global_module; /* The last module that exports or declares it, plus one. */
  uint32_t local_module;  /* The last that has a local definition, plus one. */
  uint32_t home_count;
} namesakes;

typedef struct scoper {
  pm_arena *arena;
  pm_names *names;
  namesakes *by_name;
  pm_map homes, scopes_taken;
} scoper;

typedef PM_VECTOR(home *) homes;

/* Notes how one module names functions, in place of what the module before it did. */
static void enter_module(scoper *self, const pm_scan *scan, uint32_t index) {
  PM_EACH (name, scan->declarations)
    self->by_name[(*name)->index].global_module = index + 1;
  PM_EACH (definition, scan->definitions) {
    namesakes *all = &self->by_name[definition->body->name->index];
    *(definition->is_local ? &all->local_module : &all->global_module) = index + 1;
  }
}

static void find_globals(scoper *self, const pm_scan *scan, uint32_t index) {
  enter_module(self, scan, index);
  PM_EACH (shape, scan->shapes.list) {
    namesakes *all = &self->by_name[(*shape)->name->index];
    if (all->global_module == index + 1 && !all->global_shape && (*shape)->file)
      all->global_shape = *shape;
  }
}

/* NULL for the global home. */
static home *home_of(scoper *self, const pm_scan *scan, uint32_t index, const pm_shape *shape) {
  namesakes *all = &self->by_name[shape->name->index];
  bool is_local = all->local_module == index + 1;
  const pm_shape *global = all->global_shape;
  if (all->global_module == index + 1 || (!is_local && !shape->file))
    return NULL;
  bool is_private =
      !shape->file || (scan->source && !strcmp(pm_shape_file_name(shape), basename(scan->source->text)));
  /* An inline function leaves no definition where all its calls were inlined. */
  if (!is_private && global && global->line == shape->line &&
      !strcmp(pm_shape_file_name(global), pm_shape_file_name(shape)))
    return NULL;
  uint64_t key = pm_hash_add(shape->name->guid, is_private ? index : pm_shape_origin(shape));
  void **slot = pm_map_slot(self->arena, &self->homes, key);
  if (!*slot) {
    *slot = pm_arena_copy(self->arena, &(home){shape, NULL}, sizeof(home));
    all->home_count++;
  }
  return *slot;
}

static const pm_name *scoped_name(scoper *self, home *twin) {
  const pm_shape *shape = twin->shape;
  for (uint64_t number = 0; !twin->scoped; number++) {
    uint64_t scope = pm_hash_add(shape->file ? shape->file->guid : 0, number);
    void **slot = pm_map_slot(self->arena, &self->scopes_taken, pm_hash_add(shape->name->guid, scope));
    if (!*slot)
      twin->scoped = pm_names_intern_scoped(self->names, shape->name, scope);
    *slot = twin;
  }
  return twin->scoped;
}

static void replace(const pm_map *scoped, const pm_name **name) {
  const pm_name *found = *name ? pm_map_get(scoped, (*name)->guid) : NULL;
  if (found)
    *name = found;
}

static void rename_body(const pm_map *scoped, pm_body *body) {
  replace(scoped, &body->name);
  PM_EACH (child, body->children)
    rename_body(scoped, *child);
  pm_body_sort_children(body);
}

static void rename_module(const pm_map *scoped, pm_scan *scan) {
  PM_EACH (shape, scan->shapes.list) {
    replace(scoped, &(*shape)->name);
    PM_EACH (site, (*shape)->sites)
      replace(scoped, &site->callee);
    PM_EACH (call, (*shape)->other_calls)
      replace(scoped, &call->callee);
  }
  PM_EACH (definition, scan->definitions)
    rename_body(scoped, definition->body);
}

void pm_scans_scope_twins(pm_names *names, pm_scans scans) {
  scoper self = {.arena = pm_arena_new(), .names = names};
  uint32_t name_count = names->count;
  self.by_name = PM_NEW(self.arena, namesakes, name_count);
  for (uint32_t i = 0; i < scans.count; i++)
    find_globals(&self, scans.items[i], i);
  for (uint32_t i = 0; i < name_count; i++)
    self.by_name[i].has_global = self.by_name[i].global_module;
  homes *by_module = PM_NEW(self.arena, homes, scans.count);
  for (uint32_t i = 0; i < scans.count; i++) {
    enter_module(&self, scans.items[i], i);
    PM_EACH (shape, scans.items[i]->shapes.list) {
      home *found = home_of(&self, scans.items[i], i, *shape);
      if (found)
        PM_PUSH(self.arena, by_module[i], found);
    }
  }
  /* Every name is settled before any shape is renamed, since a home may be that of several modules. */
  pm_map *scoped = PM_NEW(self.arena, pm_map, scans.count);
  for (uint32_t i = 0; i < scans.count; i++)
    PM_EACH (each, by_module[i]) {
      const pm_name *name = (*each)->shape->name;
      if (self.by_name[name->index].home_count + self.by_name[name->index].has_global > 1)
        *pm_map_slot(self.arena, &scoped[i], name->guid) = (void *)scoped_name(&self, *each);
    }
  for (uint32_t i = 0; i < scans.count; i++)
    if (scoped[i].count)
      rename_module(&scoped[i], scans.items[i]);
  pm_arena_free(self.arena);
}
