#include "shape/program.h"

#include "shape/merge.h"
#include "support/hash.h"

/* The modules' shapes for one name and checksum. */
typedef struct variant {
  pm_shape_list copies;
  bool prevails; /* A copy comes from the module that holds the prevailing definition. */
  bool is_dead;  /* It is that of a weak definition that the linker passed over. */
} variant;

static pm_function *add_function(pm_arena *arena, pm_program *program, const pm_name *name) {
  void **slot = pm_map_slot(arena, &program->functions_by_guid, name->guid);
  if (!*slot) {
    pm_function *added = *slot = PM_NEW(arena, pm_function, 1);
    added->name = name;
    PM_PUSH(arena, program->functions, added);
  }
  return *slot;
}

static bool is_clone(const pm_definition *definition) {
  return pm_symbol_canonical_length(definition->symbol->text, definition->symbol->length) !=
         definition->body->name->length;
}

static bool is_discarded(const pm_program_module *module, const pm_definition *definition) {
  return !definition->is_local && pm_map_get(&module->discarded, definition->symbol->guid);
}

/* Outside a linker nothing is discarded, and a strong definition wins over a weak one all the same. */
static int rank(const pm_program_module *module, const pm_definition *definition) {
  return 8 * !definition->is_copy + 4 * !is_clone(definition) + 2 * !is_discarded(module, definition) +
         !definition->is_weak;
}

static void choose_definitions(pm_arena *arena, pm_program *program, const pm_program_module *modules,
                               uint32_t index) {
  PM_EACH (definition, modules[index].scan->definitions) {
    pm_function *function = add_function(arena, program, definition->body->name);
    const pm_definition *rival = function->definition;
    if (!rival || rank(&modules[index], definition) > rank(&modules[function->module], rival)) {
      function->definition = definition;
      function->module = index;
    }
  }
}

static void add_clones(pm_arena *arena, pm_program *program, const pm_program_module *module,
                       uint32_t index) {
  PM_EACH (clone, module->scan->definitions) {
    pm_function *function = pm_program_find(program, clone->body->name);
    if (!function->definition || function->module != index || !is_clone(clone))
      continue;
    PM_PUSH(arena, function->clones, clone->symbol);
    if (function->definition == clone)
      continue;
    pm_definition *whole = pm_arena_copy(arena, function->definition, sizeof *whole);
    whole->body = pm_body_join(arena, whole->body, clone->body);
    whole->can_inline = false;
    function->definition = whole;
  }
}

/* A weak definition is never inlined, so all that its module shows of the function is that definition. */
static pm_map find_dead_definitions(pm_arena *arena, const pm_program *program, const pm_scan *scan,
                                    uint32_t index) {
  pm_map dead = {0};
  PM_EACH (definition, scan->definitions) {
    const pm_function *function = pm_program_find(program, definition->body->name);
    if (definition->is_weak && (!function->definition || function->module != index))
      *pm_map_slot(arena, &dead, function->name->guid) = (void *)function;
  }
  return dead;
}

static void add_variant(pm_arena *arena, pm_program *program, const variant *found) {
  const pm_shape_list *copies = &found->copies;
  pm_shape *shape = copies->count == 1 ? copies->items[0] : pm_shape_merge(arena, copies);
  pm_function *function = pm_program_find(program, shape->name);
  if (!found->is_dead && (!function->shape || found->prevails))
    function->shape = shape;
  function->copies += copies->count;
  PM_PUSH(arena, program->shapes.list, shape);
}

static void join_shapes(pm_arena *arena, pm_program *program, const pm_program_module *modules,
                        uint32_t count) {
  pm_arena *scratch = pm_arena_new();
  pm_map by_key = {0};
  PM_VECTOR(variant *) variants = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (modules[i].scan->shapes.has_probes != program->has_probes)
      continue;
    pm_map dead = find_dead_definitions(scratch, program, modules[i].scan, i);
    PM_EACH (each, modules[i].scan->shapes.list) {
      pm_shape *shape = *each;
      const pm_function *function = add_function(arena, program, shape->name);
      bool is_dead = pm_map_get(&dead, shape->name->guid);
      if (is_dead && !program->has_probes)
        continue;
      void **slot = pm_map_slot(scratch, &by_key, pm_hash_add(shape->name->guid + is_dead, shape->checksum));
      if (!*slot) {
        *slot = PM_NEW(scratch, variant, 1);
        PM_PUSH(scratch, variants, *slot);
      }
      variant *found = *slot;
      PM_PUSH(scratch, found->copies, shape);
      found->is_dead = is_dead;
      found->prevails |= function->definition && function->module == i;
    }
  }
  PM_EACH (each, variants)
    add_variant(arena, program, *each);
  PM_EACH (shape, program->shapes.list) {
    const pm_function *function = pm_program_find(program, (*shape)->name);
    (*shape)->is_overridden = function->shape != *shape;
    (*shape)->is_only_inlined = !function->definition;
  }
  pm_arena_free(scratch);
}

static void mark_code(const pm_program *program, const pm_body *body) {
  pm_function *function = pm_program_find(program, body->name);
  if (function && function->shape)
    function->has_code = true;
  PM_EACH (child, body->children)
    mark_code(program, *child);
}

static void mark_twins(const pm_program *program) {
  pm_arena *scratch = pm_arena_new();
  pm_map definers = {0};
  PM_EACH (each, program->functions) {
    pm_function *twin = *each,
                *global = twin->name->plain ? pm_program_find(program, twin->name->plain) : NULL;
    twin->is_twin |= twin->name->plain != NULL;
    if (global)
      global->is_twin = true;
    if (!twin->name->plain || !twin->definition)
      continue;
    void **slot = pm_map_slot(scratch, &definers, twin->name->plain->guid);
    pm_function *other = *slot ? *slot : global && global->definition ? global : NULL;
    if (other)
      twin->shares_symbol = other->shares_symbol = true;
    *slot = twin;
  }
  pm_arena_free(scratch);
}

pm_program *pm_program_join(pm_arena *arena, const pm_program_module *modules, size_t count,
                            bool has_probes) {
  pm_program *program = PM_NEW(arena, pm_program, 1);
  program->has_probes = program->shapes.has_probes = has_probes;
  PM_PUSH(arena, program->shapes.binaries, (pm_binary){.name = "", .has_identities = true});
  pm_map vtables = {0};
  for (uint32_t i = 0; i < count; i++) {
    choose_definitions(arena, program, modules, i);
    PM_EACH (name, modules[i].scan->declarations)
      add_function(arena, program, *name);
    PM_EACH (name, modules[i].scan->vtables) {
      void **slot = pm_map_slot(arena, &vtables, (*name)->guid);
      if (!*slot)
        PM_PUSH(arena, program->vtables, *name);
      *slot = program;
    }
  }
  /* Where a native object's definition won, the link holds no code for the function. */
  PM_EACH (each, program->functions)
    if ((*each)->definition && is_discarded(&modules[(*each)->module], (*each)->definition))
      (*each)->definition = NULL;
  for (uint32_t i = 0; i < count; i++)
    add_clones(arena, program, &modules[i], i);
  join_shapes(arena, program, modules, (uint32_t)count);
  for (uint32_t i = 0; i < count; i++)
    PM_EACH (definition, modules[i].scan->definitions) {
      const pm_function *function = pm_program_find(program, definition->body->name);
      bool is_live = definition->is_local || (function->definition && function->module == i);
      if (is_live && modules[i].scan->shapes.has_probes == has_probes)
        mark_code(program, definition->body);
    }
  mark_twins(program);
  return program;
}
