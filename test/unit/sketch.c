#include "sketch.h"

#include <string.h>

#include "shape/builder.h"

enum { DEPTH_LIMIT = 200 }; /* As in a real scan. */

static void add_record(pm_arena *arena, pm_scan *scan, pm_body *body, pm_draft *draft,
                       const pm_record *record) {
  pm_draft_site *site = pm_draft_add(arena, draft, record->location);
  pm_cost cost = {.location = record->location, .size = (uint16_t)record->count};
  site->site.fingerprint = cost.size;
  PM_EACH (target, record->targets) {
    bool is_indirect = target->name->text && !strcmp(target->name->text, "*");
    pm_draft_site_call(site, is_indirect ? PM_SITE_INDIRECT_CALL : PM_SITE_DIRECT_CALL,
                       is_indirect ? NULL : target->name);
    if (is_indirect)
      cost.call_type = (uint32_t)target->count;
    else
      PM_PUSH(arena, scan->declarations, target->name);
  }
  body->size += cost.size;
  PM_PUSH(arena, body->costs, cost);
}

static void link_blocks(pm_shape *shape, pm_arena *arena) {
  uint32_t leader = PM_NO_SITE;
  for (uint32_t i = 0; i < shape->sites.count; i++) {
    if (shape->sites.items[i].kind == PM_SITE_BLOCK) {
      if (leader != PM_NO_SITE)
        PM_PUSH(arena, shape->edges, (pm_edge){leader, i});
      leader = i;
    }
    shape->sites.items[i].leader = leader;
  }
}

static pm_body *add_body(pm_arena *arena, pm_scan *scan, const pm_context *context, unsigned depth) {
  pm_body *body = PM_NEW(arena, pm_body, 1);
  *body = (pm_body){.name = context->name, .site = context->site};
  pm_draft draft = {0};
  PM_EACH (record, context->records)
    add_record(arena, scan, body, &draft, record);
  PM_EACH (record, context->vtables)
    PM_EACH (vtable, record->targets)
      PM_PUSH(arena, scan->vtables, vtable->name);
  for (uint32_t i = 0; depth < DEPTH_LIMIT && i < context->children.count; i++) {
    pm_body *child = add_body(arena, scan, context->children.items[i], depth + 1);
    pm_draft_site_call(pm_draft_add(arena, &draft, child->site), PM_SITE_DIRECT_CALL, child->name);
    body->size += child->size;
    PM_PUSH(arena, body->children, child);
  }
  pm_shape *shape = pm_draft_finish(arena, &draft, context->name);
  shape->checksum = context->checksum;
  link_blocks(shape, arena);
  PM_PUSH(arena, scan->shapes.list, shape);
  return body;
}

pm_program *test_program_from_sketch(const pm_profile *sketch) {
  pm_arena *arena = sketch->arena;
  pm_scan *scan = PM_NEW(arena, pm_scan, 1);
  scan->shapes.has_probes = sketch->kind.has_probes;
  PM_EACH (root, sketch->roots) {
    pm_definition definition = {.symbol = (*root)->name,
                                .body = add_body(arena, scan, *root, 0),
                                .type = (uint32_t)(*root)->head,
                                .can_inline = !(*root)->attributes};
    PM_PUSH(arena, scan->definitions, definition);
  }
  return pm_program_join(arena, &(pm_program_module){.scan = scan}, 1, sketch->kind.has_probes);
}
