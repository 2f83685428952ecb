#include "elf/probes.h"

#include "shape/builder.h"

/* Every node of a function adds to its one shape. */
typedef struct function {
  pm_probe_descriptor descriptor;
  pm_draft draft;
} function;

typedef struct collector {
  pm_probe_visitor visitor;
  pm_arena *arena;
  pm_names *names;
  pm_map functions_by_guid;
  function undescribed;
} collector;

static void add_site(collector *self, function *owner, uint64_t id, pm_site_kind kind,
                     const pm_name *callee) {
  if (owner == &self->undescribed || id > UINT32_MAX)
    return;
  pm_draft_site *site = pm_draft_add(self->arena, &owner->draft, (pm_location){(uint32_t)id, 0});
  if (kind != PM_SITE_BLOCK)
    pm_draft_site_call(site, kind, callee);
}

static void *enter(pm_probe_visitor *visitor, void *caller, uint64_t call, uint64_t guid) {
  collector *self = (collector *)visitor;
  if (caller)
    add_site(self, caller, call, PM_SITE_DIRECT_CALL, pm_names_intern_guid(self->names, guid));
  function *owner = pm_map_get(&self->functions_by_guid, guid);
  return owner ? owner : &self->undescribed;
}

static void visit(pm_probe_visitor *visitor, void *body, const pm_stored_probe *probe) {
  add_site((collector *)visitor, body, probe->id, probe->kind, NULL);
}

bool pm_probes_read(pm_arena *arena, pm_names *names, pm_bytes descriptors, pm_bytes probes,
                    pm_shapes *shapes, pm_error *error) {
  pm_probe_descriptors described = {0};
  if (!pm_probe_descriptors_read(arena, names, descriptors, &described, error))
    return false;
  collector self = {{enter, visit}, arena, .names = names};
  function *functions = PM_NEW(arena, function, described.count);
  for (uint32_t i = 0; i < described.count; i++) {
    functions[i].descriptor = described.items[i];
    void **slot = pm_map_slot(arena, &self.functions_by_guid, described.items[i].name->guid);
    *slot = *slot ? *slot : &functions[i];
  }
  if (!pm_probe_section_walk(probes, &self.visitor, error))
    return false;
  shapes->has_probes = true;
  PM_PUSH(arena, shapes->binaries, (pm_binary){.name = ""});
  for (function *each = functions; each < functions + described.count; each++) {
    if (!each->draft.sites.count)
      continue;
    pm_shape *shape = pm_draft_finish(arena, &each->draft, each->descriptor.name);
    shape->checksum = each->descriptor.checksum;
    PM_PUSH(arena, shapes->list, shape);
  }
  return true;
}
