#include "shape/program.h"

#include "shape/merge.h"
#include "support/hash.h"

/* The modules' shapes for one name and checksum. */
typedef struct variant {
  pm_shape_list copies;
  bool prevails; /* A copy comes from the module that holds the prevailing definition. */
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

/* Clones such as `f.resume` share the name of `f`, and give way to it. */
static int rank(const pm_definition *definition, bool is_discarded) {
  return 4 * !definition->is_copy + 2 * !is_discarded + (definition->symbol == definition->body->name);
}

static bool is_discarded(const pm_program_module *module, const pm_definition *definition) {
  return !definition->is_local && pm_map_get(&module->discarded, definition->symbol->guid);
}

static void add_definitions(pm_arena *arena, pm_program *program, const pm_program_module *modules,
                            uint32_t index) {
  PM_EACH (definition, modules[index].scan->definitions) {
    pm_function *function = add_function(arena, program, definition->body->name);
    const pm_definition *rival = function->definition;
    if (!rival || rank(definition, is_discarded(&modules[index], definition)) >
                      rank(rival, is_discarded(&modules[function->module], rival))) {
      function->definition = definition;
      function->module = index;
    }
  }
}

static void join_shapes(pm_arena *arena, pm_program *program, const pm_program_module *modules,
                        size_t count) {
  pm_arena *scratch = pm_arena_new();
  pm_map by_key = {0};
  PM_VECTOR(variant *) variants = {0};
  for (size_t i = 0; i < count; i++) {
    if (modules[i].scan->shapes.has_probes != program->has_probes)
      continue;
    PM_EACH (each, modules[i].scan->shapes.list) {
      pm_shape *shape = *each;
      const pm_function *function = add_function(arena, program, shape->name);
      void **slot = pm_map_slot(scratch, &by_key, pm_hash_add(shape->name->guid, shape->checksum));
      if (!*slot) {
        *slot = PM_NEW(scratch, variant, 1);
        PM_PUSH(scratch, variants, *slot);
      }
      variant *found = *slot;
      PM_PUSH(scratch, found->copies, shape);
      found->prevails |= function->definition && function->module == i;
    }
  }
  PM_EACH (each, variants) {
    const pm_shape_list *copies = &(*each)->copies;
    pm_shape *shape = copies->count == 1 ? copies->items[0] : pm_shape_merge(arena, copies);
    pm_function *function = pm_program_find(program, shape->name);
    if (!function->shape || (*each)->prevails)
      function->shape = shape;
    PM_PUSH(arena, program->shapes.list, shape);
  }
  pm_arena_free(scratch);
}

pm_program *pm_program_join(pm_arena *arena, const pm_program_module *modules, size_t count,
                            bool has_probes) {
  pm_program *program = PM_NEW(arena, pm_program, 1);
  program->has_probes = program->shapes.has_probes = has_probes;
  pm_map vtables = {0};
  for (uint32_t i = 0; i < count; i++) {
    add_definitions(arena, program, modules, i);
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
  join_shapes(arena, program, modules, count);
  return program;
}
